//go:build linux

// Package command runs the programs that the driver relies on.
package command

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// New prepares a program. Cancelling ctx does not stop it: these rewrite metadata, and are best left to finish.
func New(ctx context.Context, env []string, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(ctx), name, args...)
	cmd.Env = append([]string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}, env...)
	// An orphan would race with the driver's successor.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Run returns the standard output of a New program. A failure wraps *exec.ExitError, and quotes the command and what it said.
func Run(ctx context.Context, env []string, name string, args ...string) ([]byte, error) {
	cmd := New(ctx, env, name, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		said := strings.Join(strings.Fields(stderr.String()+" "+stdout.String()), " ")
		return nil, fmt.Errorf("%s %s: %w: %.2000s", name, strings.Join(args, " "), err, said)
	}
	return stdout.Bytes(), nil
}
