package main

import (
	"slices"
	"testing"

	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/suites/lvm"
	"github.com/plimsoll/plimsoll/test/lab"
)

// The mutants run only at night, so this is what tells a change to the driver that it outdated one.
func TestMutantsFitTheSource(t *testing.T) {
	for _, m := range mutants {
		if _, err := lab.Apply("../..", m.edits); err != nil {
			t.Errorf("%s: %v", m.name, err)
		}
		if !slices.ContainsFunc(append(suites.Portable().Checks, lvm.Suite().Checks...), func(c suites.Check) bool { return c.ID == m.caughtBy }) {
			t.Errorf("%s: there is no check %s", m.name, m.caughtBy)
		}
	}
}
