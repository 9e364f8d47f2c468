// Package engine finds and drives the container engine: Docker or Podman.
package engine

import (
	"context"
	"io"
	"strings"

	"github.com/plimsoll/plimsoll/internal/command"
)

// Engine is the name of an engine's command.
type Engine string

// The engines, in the order in which they are tried.
const (
	Docker Engine = "docker"
	Podman Engine = "podman"
)

// Run runs one of the engine's subcommands and returns its output.
func (e Engine) Run(ctx context.Context, args ...string) (string, error) {
	return e.Feed(ctx, nil, args...)
}

// Feed is Run with standard input.
func (e Engine) Feed(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	cmd := command.New(ctx, string(e), args...)
	cmd.Stdin = stdin
	out, err := command.Output(cmd)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return strings.TrimSpace(out), err
}

// ImageID returns the id of an image that the engine holds, or "".
func (e Engine) ImageID(ctx context.Context, name string) string {
	id, err := e.Run(ctx, "image", "inspect", "--format", "{{.Id}}", name)
	if err != nil {
		return ""
	}
	return id
}
