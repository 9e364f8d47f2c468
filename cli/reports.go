package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/plimsoll/plimsoll/reports"
)

func load(paths []string) ([]*reports.Results, error) {
	runs := make([]*reports.Results, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for i, path := range paths {
		group.Go(func() (err error) {
			runs[i], err = reports.Load(path)
			return err
		})
	}
	return runs, group.Wait()
}

func (a *app) report() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "report RESULTS...",
		Short:   "Render saved results again; several make a trend",
		Example: "  plimsoll report out/results.json\n  plimsoll report history/*.json --out site",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			runs, err := load(paths)
			if err != nil {
				return err
			}
			if err := reports.Render(out, runs); err != nil {
				return err
			}
			_, err = fmt.Fprintln(a.out, "Report:", filepath.Join(out, "report.html"))
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "out", "`directory` to write to")
	return cmd
}

func (a *app) compare() *cobra.Command {
	var out, format string
	cmd := &cobra.Command{
		Use:     "compare OLD NEW",
		Short:   "Say what changed between two runs, and whether it is more than noise",
		Example: "  plimsoll compare last-night/results.json out/results.json\n  plimsoll compare out-lvm out-hostpath --out comparison",
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, paths []string) error {
			runs, err := load(paths)
			if err != nil {
				return err
			}
			c := reports.Compare(runs[0], runs[1])
			a.code = c.ExitCode()
			render := map[string]func(io.Writer) error{"text": c.Text, "markdown": c.Markdown, "html": c.HTML}[format]
			if render == nil {
				return fmt.Errorf("--format %q is not text, markdown or html", format)
			}
			if out != "" {
				if err := c.Write(out); err != nil {
					return err
				}
			}
			return render(a.out)
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "what to print: text, markdown or html")
	cmd.Flags().StringVar(&out, "out", "", "also write compare.md and compare.html to this `directory`")
	complete(cmd, "format", []string{"text", "markdown", "html"})
	return cmd
}

func (a *app) export() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "export RESULTS...",
		Short:   "Print the samples as CSV, or in Go's benchmark format",
		Example: "  plimsoll export out > samples.csv\n  plimsoll export --format benchfmt out > new.txt && benchstat old.txt new.txt",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			write := map[string]func(io.Writer, ...*reports.Results) error{"csv": reports.WriteCSV, "benchfmt": reports.WriteBenchfmt}[format]
			if write == nil {
				return fmt.Errorf("--format %q is not csv or benchfmt", format)
			}
			runs, err := load(paths)
			if err != nil {
				return err
			}
			return write(a.out, runs...)
		},
	}
	cmd.Flags().StringVar(&format, "format", "csv", "csv or benchfmt")
	complete(cmd, "format", []string{"csv", "benchfmt"})
	return cmd
}
