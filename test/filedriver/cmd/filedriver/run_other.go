//go:build !linux

package main

import (
	"context"
	"errors"
)

func run(context.Context, []string) error {
	return errors.New("the driver runs on Linux only")
}
