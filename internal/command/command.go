// Package command runs programs so that a failure can be read and repeated.
package command

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"al.essio.dev/pkg/shellescape"
)

// New prepares a program in a process group of its own. Ctrl-C then reaches
// only Plimsoll, which stops the whole group or lets a clean-up finish.
func New(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// Output runs cmd and returns its standard output. An error holds the command,
// ready to paste, and the end of what it printed.
func Output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &stderr
	}
	if err := cmd.Run(); err != nil {
		lines := strings.Split(strings.TrimSpace(stdout.String()+stderr.String()), "\n")
		return stdout.String(), fmt.Errorf("%s: %w\n%s", shellescape.QuoteCommand(cmd.Args), err, strings.Join(lines[max(0, len(lines)-20):], "\n"))
	}
	return stdout.String(), nil
}

// Run is Output of New.
func Run(ctx context.Context, name string, args ...string) (string, error) {
	return Output(New(ctx, name, args...))
}
