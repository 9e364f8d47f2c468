package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/internal/job"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

func (a *app) run() *cobra.Command {
	var o job.Options
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the checks and benchmarks, and write the reports",
		Example: `  plimsoll run
  plimsoll run --focus '^reclaim-' --keep
  plimsoll run --driver hostpath --require snapshot
  plimsoll run --driver my-driver.yaml --full --out nightly
  plimsoll run --kubeconfig ~/.kube/config --storage-class fast`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.DryRun {
				return job.DryRun(cmd.Context(), o, a.out, a.display)
			}
			results, err := job.Run(cmd.Context(), o, a.display)
			if results == nil {
				return err
			}
			a.display.Close()
			a.code = results.ExitCode()
			if err = errors.Join(err, reports.PrintSummary(a.out, results)); err == nil {
				_, err = fmt.Fprintln(a.out, "Report:", filepath.Join(o.Out, "report.html"))
			}
			return err
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.Focus, "focus", "", "run only the ids that match this `regexp`")
	f.StringVar(&o.Skip, "skip", "", "leave out the ids that match this `regexp`")
	f.StringSliceVar(&o.Require, "require", nil, fmt.Sprintf("fail an unsupported check in this `profile`: %v", reports.Profiles()))
	f.BoolVar(&o.Full, "full", false, "take enough samples for figures to quote")
	clusterFlags(cmd, &o)
	f.StringVar(&o.Name, "name", "", "`name` of the cluster to make (default: a new one each run)")
	f.BoolVar(&o.Keep, "keep", false, "leave the cluster running, and write its kubeconfig")
	f.StringVar(&o.Cluster, "cluster", "", "use the cluster of this `name` that up left running")
	kubeconfigFlags(cmd, &o)
	f.StringVar(&o.StorageClass, "storage-class", "", "`name` of the existing cluster's class to test (default: its default class)")
	f.StringVar(&o.Image, "image", "", "busybox `image` for the existing cluster")
	f.StringSliceVar(&o.Allow, "allow", nil, fmt.Sprintf("run checks that need this `feature` on the existing cluster: %v", job.Allowable()))
	f.BoolVar(&o.Benchmarks, "benchmarks", false, "run the benchmarks on the existing cluster too")
	f.BoolVar(&o.DryRun, "dry-run", false, "print what would be made on the existing cluster")
	complete(cmd, "require", reports.Profiles())
	complete(cmd, "allow", job.Allowable())
	return cmd
}

func clusterFlags(cmd *cobra.Command, o *job.Options) {
	cmd.Flags().StringVar(&o.Out, "out", "out", "`folder` to write to")
	cmd.Flags().StringVar(&o.Config, "config", "", "configuration `file`")
	cmd.Flags().StringVar(&o.Driver, "driver", "", "lvm (the default), hostpath, or a driver `file`")
}

func kubeconfigFlags(cmd *cobra.Command, o *job.Options) {
	cmd.Flags().StringVar(&o.Kubeconfig, "kubeconfig", "", "kubeconfig `file` of an existing cluster")
	cmd.Flags().StringVar(&o.Context, "context", "", "`name` of the context in that file (default: its current one)")
}

func complete[S ~string](cmd *cobra.Command, flag string, values []S) {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func (a *app) list() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List every check and benchmark",
		Example: "  plimsoll list | grep snapshot",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var text strings.Builder
			for _, item := range suites.Items(suites.Catalogue(), bench.Options{}) {
				fmt.Fprintf(&text, "%-34s %-9s %s\n", item.ID, cmp.Or(string(item.Profile), "benchmark"), item.Proves)
			}
			_, err := fmt.Fprint(a.out, text.String())
			if errors.Is(err, syscall.EPIPE) {
				return nil // The reader, such as head, has had enough.
			}
			return err
		},
	}
}
