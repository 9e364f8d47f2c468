package command

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// Interruptible ends ctx at Ctrl-C, a hang-up or a request to end. Later
// signals and a closed pipe are ignored, since dying then would leave a cluster behind.
func Interruptible(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Caught rather than ignored, which the programs that we start would inherit.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	go func() {
		select {
		case <-signals:
			cancel(errors.New("interrupted"))
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		cancel(nil)
		signal.Stop(signals)
		signal.Stop(pipes)
	}
}
