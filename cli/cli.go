// Package cli is the plimsoll command: flags in, exit code out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/internal/version"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/suites"
)

// app is what every command shares. Results go to out; progress and errors go to display's stream.
type app struct {
	out     io.Writer
	display *progress.Display
	// options are what each command's flags add to.
	options plimsoll.Options
	// code is the exit code of a command that ran to its end.
	code int
}

// couldNotRun is the exit code of any error.
const couldNotRun = 2

// Main runs the command and returns its exit code. Another module's main may give it more suites, which then run with Plimsoll's own.
func Main(args []string, stdout, stderr io.Writer, more ...suites.Suite) int {
	a := &app{out: readerMayLeave{stdout}, display: progress.New(stderr)}
	if a.options = (plimsoll.Options{Suites: more, Progress: a.display}); len(more) > 0 {
		a.options.Program = filepath.Base(os.Args[0])
	}
	root := &cobra.Command{
		Use:   "plimsoll",
		Short: "Check and time Kubernetes storage",
		Long: `Plimsoll checks how Kubernetes storage behaves, times it, and writes a report.

Exit codes: 0, all that ran passed; 1, a check failed, a benchmark was invalid
or a comparison found a regression; 2, it could not run.

Environment:
  PLIMSOLL_IMAGES  auto, pull or build: where images come from
  PLIMSOLL_NODE    slim or kind: the recipe of a node image that is built
  PLIMSOLL_ENGINE  docker or podman, in place of the first that works
  PLIMSOLL_CACHE   the directory for images and the state of clusters`,
		Example: `  plimsoll doctor     # can this host run it?
  plimsoll run        # make a cluster, test the bundled driver, write out/report.html
  plimsoll run --kubeconfig ~/.kube/config --storage-class fast --dry-run`,
		Version: version.String(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.AddCommand(a.run(), a.soak(), a.probe(), a.list(), a.up(), a.down(), a.clean(), a.images(), a.doctor(), a.report(), a.compare(), a.export(), a.schema())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		// Cobra checks the arguments only of a command that can run, and an unknown shell must be an error.
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath())
	})
	root.SetArgs(args)

	ctx, stop := command.Interruptible(context.Background())
	defer stop()
	err := root.ExecuteContext(ctx)
	a.display.Close()
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "plimsoll:", err) // The exit code says it too.
		return couldNotRun
	}
	return a.code
}

// readerMayLeave drops what is written once the reader, such as head, has had enough. That must not turn a pass into an error.
type readerMayLeave struct{ io.Writer }

func (w readerMayLeave) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		return len(p), nil
	}
	return n, err
}
