// Package cli is the plimsoll command: flags in, exit code out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/plimsoll/plimsoll/internal/version"
	"github.com/plimsoll/plimsoll/progress"
)

// app is what every command shares. Results go to out; progress and errors go to display's stream.
type app struct {
	out     io.Writer
	display *progress.Display
	// code is the exit code of a command that ran to its end.
	code int
}

// couldNotRun is the exit code of any error.
const couldNotRun = 2

// Main runs the command and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	a := &app{out: stdout, display: progress.New(stderr)}
	root := &cobra.Command{
		Use:   "plimsoll",
		Short: "Check and time Kubernetes storage",
		Long: `Plimsoll checks how Kubernetes storage behaves, times it, and writes a report.

Exit codes: 0, all that ran passed; 1, a check failed, a benchmark was invalid
or a comparison found a regression; 2, it could not run.

Environment:
  PLIMSOLL_IMAGES  auto, pull or build: where images come from
  PLIMSOLL_ENGINE  docker or podman, in place of the first that works
  PLIMSOLL_CACHE   the folder for images and the state of clusters`,
		Example: `  plimsoll doctor     # can this host run it?
  plimsoll run        # make a cluster, test the bundled driver, write out/report.html
  plimsoll run --kubeconfig ~/.kube/config --storage-class fast --dry-run`,
		Version: version.String(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.AddCommand(a.run(), a.list(), a.up(), a.down(), a.clean(), a.images(), a.doctor(), a.report(), a.compare(), a.export())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		// Cobra checks the arguments only of a command that can run, and an unknown shell must be an error.
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath())
	})
	root.SetArgs(args)

	ctx, stop := Interruptible(context.Background())
	defer stop()
	err := root.ExecuteContext(ctx)
	a.display.Close()
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "plimsoll:", err) // The exit code says it too.
		return couldNotRun
	}
	return a.code
}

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
