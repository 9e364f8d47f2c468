package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
)

func (a *app) run() *cobra.Command {
	o, dryRun := a.options, false
	var classes []string
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the checks and benchmarks, and write the reports",
		Example: `  plimsoll run
  plimsoll run --focus '^reclaim-' --keep
  plimsoll run --driver hostpath --require snapshot
  plimsoll run --driver my-driver.yaml --full --out nightly
  plimsoll run --kubeconfig ~/.kube/config --storage-class fast --storage-class cheap`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(classes) > 1 && !dryRun {
				return a.runClasses(cmd.Context(), o, classes)
			}
			if err := oneClass(&o, classes, "--dry-run"); err != nil {
				return err
			}
			if dryRun {
				return plimsoll.DryRun(cmd.Context(), o, a.out)
			}
			results, err := plimsoll.Run(cmd.Context(), o)
			return a.conclude(o, results, err)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.Focus, "focus", "", "run only the ids that match this `regexp`")
	f.StringVar(&o.Skip, "skip", "", "leave out the ids that match this `regexp`")
	f.StringSliceVar(&o.Require, "require", nil, fmt.Sprintf("fail unless the driver is tested in this `profile`: %v", reports.Profiles()))
	f.BoolVar(&o.Full, "full", false, "take enough samples for figures to quote")
	clusterFlags(cmd, &o)
	f.StringVar(&o.Name, "name", "", "`name` of the cluster to make (default: a new one each run)")
	f.BoolVar(&o.Keep, "keep", false, "leave the cluster running, and write its kubeconfig")
	targetFlags(cmd, &o, &classes)
	f.StringSliceVar(&o.Allow, "allow", nil, fmt.Sprintf("run checks that need this `feature` on the existing cluster: %v", plimsoll.Allowable()))
	f.BoolVar(&o.Benchmarks, "benchmarks", false, "run the benchmarks on the existing cluster too")
	f.BoolVar(&dryRun, "dry-run", false, "print what would be created on the existing cluster")
	complete(cmd, "require", reports.Profiles())
	complete(cmd, "allow", plimsoll.Allowable())
	return cmd
}

// conclude prints a run's summary, and takes its exit code.
func (a *app) conclude(o plimsoll.Options, results *reports.Results, err error) error {
	if results == nil {
		return err
	}
	a.display.Close()
	a.code = results.ExitCode()
	if err = errors.Join(err, reports.PrintSummary(a.out, results)); err == nil {
		_, err = fmt.Fprintln(a.out, "Report:", filepath.Join(o.Out, "report.html"))
	}
	return err
}

func keptClusterFlag(cmd *cobra.Command, o *plimsoll.Options) {
	cmd.Flags().StringVar(&o.Cluster, "cluster", "", "use the cluster of this `name` that up left running")
	cmd.Flags().BoolVar(&o.Reload, "reload", false, "first give that cluster the driver's present images and manifests")
}

func clusterFlags(cmd *cobra.Command, o *plimsoll.Options) {
	cmd.Flags().StringVar(&o.Out, "out", "out", "`directory` to write to")
	cmd.Flags().StringVar(&o.Config, "config", "", "configuration `file`")
	driverFlag(cmd, o)
}

func driverFlag(cmd *cobra.Command, o *plimsoll.Options) {
	cmd.Flags().StringVar(&o.Driver, "driver", "", "lvm (the default), hostpath, or a driver `file`")
}

// targetFlags name a cluster that exists, and the class to test there.
func targetFlags(cmd *cobra.Command, o *plimsoll.Options, classes *[]string) {
	f := cmd.Flags()
	keptClusterFlag(cmd, o)
	kubeconfigFlags(cmd, o)
	f.StringArrayVar(classes, "storage-class", nil, "`name` of the existing cluster's class to test (default: its default class); run takes several")
	f.StringVar(&o.Image, "image", "", "busybox `image` for the existing cluster")
}

func kubeconfigFlags(cmd *cobra.Command, o *plimsoll.Options) {
	cmd.Flags().StringVar(&o.Kubeconfig, "kubeconfig", "", "kubeconfig `file` of an existing cluster, several joined as in KUBECONFIG, or "+kube.InCluster+" in a pod")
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
	o := a.options
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the checks and benchmarks that a driver gets",
		Example: "  plimsoll list | grep snapshot\n  plimsoll list --driver my-driver.yaml",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			items, err := plimsoll.List(o)
			if err != nil {
				return err
			}
			var text strings.Builder
			for _, item := range items {
				fmt.Fprintf(&text, "%-34s %-9s %s\n", item.ID, cmp.Or(string(item.Profile), "benchmark"), item.Description)
			}
			_, err = fmt.Fprint(a.out, text.String())
			return err
		},
	}
	driverFlag(cmd, &o)
	return cmd
}

func (a *app) probe() *cobra.Command {
	o := a.options
	var classes []string
	cmd := &cobra.Command{
		Use:   "probe",
		Short: "Try each capability on a class, and write its driver file",
		Example: `  plimsoll probe --kubeconfig ~/.kube/config --storage-class fast
  plimsoll run --kubeconfig ~/.kube/config --driver out/driver.yaml
  plimsoll probe --driver my-driver.yaml   # on a new cluster`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := oneClass(&o, classes, "probe"); err != nil {
				return err
			}
			file, err := plimsoll.Probe(cmd.Context(), o)
			if file == nil {
				return err
			}
			if err := renameio.WriteFile(o.ProbePath(), file, 0o644); err != nil {
				return err
			}
			a.display.Close()
			_, failed := fmt.Fprintf(a.out, "%s# Saved as %s\n", file, o.ProbePath())
			return errors.Join(err, failed)
		},
	}
	cmd.Flags().SortFlags = false
	clusterFlags(cmd, &o)
	targetFlags(cmd, &o, &classes)
	return cmd
}
