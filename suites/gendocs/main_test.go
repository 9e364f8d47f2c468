package main

import (
	"os"
	"testing"
)

func TestPageIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../docs/checks.md")
	if err != nil || string(committed) != page() {
		t.Fatalf("docs/checks.md does not match the checks (%v): run `make generate`", err)
	}
}
