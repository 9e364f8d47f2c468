package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/images"
)

func (a *app) up() *cobra.Command {
	o := a.options
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Make a cluster with the driver, and leave it running",
		Example: `  plimsoll up && kubectl --kubeconfig out/kubeconfig get lvg
  plimsoll run --cluster plimsoll --focus '^snapshot-'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := clusters.CheckName(o.Name); err != nil {
				return err
			}
			cluster, err := plimsoll.Up(cmd.Context(), o)
			if err == nil {
				cluster.Release()
				a.display.Close()
				_, err = fmt.Fprintf(a.out, "Cluster %s is ready. Its kubeconfig is %s\n", o.Name, o.KubeconfigPath())
			}
			return err
		},
	}
	cmd.Flags().StringVar(&o.Name, "name", clusters.DefaultName, "the cluster's `name`")
	clusterFlags(cmd, &o)
	return cmd
}

func (a *app) down() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "down",
		Short: "Remove a cluster and all that it made",
		Long: `Remove a cluster and all that it made. It is safe to repeat.

With no --name it removes the cluster "plimsoll", and those left by runs that were killed or had --keep.`,
		Example: "  plimsoll down\n  plimsoll down --name demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cache, err := images.CacheDir()
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("name") {
				err = clusters.RemoveAbandoned(cmd.Context(), cache, a.display)
			}
			return errors.Join(err, clusters.Remove(cmd.Context(), cache, name, a.display))
		},
	}
	cmd.Flags().StringVar(&name, "name", clusters.DefaultName, "the cluster's `name`")
	return cmd
}

func (a *app) clean() *cobra.Command {
	o := a.options
	run, dryRun := "", false
	cmd := &cobra.Command{
		Use:   "clean --kubeconfig FILE",
		Short: "Remove what a killed run left on an existing cluster",
		Long: `Remove what a killed run left on an existing cluster.

With no --run it removes the objects of every run, even one that is still going.`,
		Example: "  plimsoll clean --kubeconfig ~/.kube/config --dry-run\n  plimsoll clean --kubeconfig ~/.kube/config --run x7kq2m9d",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return plimsoll.Clean(cmd.Context(), o, run, dryRun)
		},
	}
	kubeconfigFlags(cmd, &o)
	cmd.Flags().StringVar(&run, "run", "", "remove only the run with this `id`")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list the runs that have objects")
	return cmd
}

func (a *app) images() *cobra.Command {
	var file, export, fio string
	cmd := &cobra.Command{
		Use:     "images",
		Short:   "Pull or build the images ahead of a run",
		Example: "  plimsoll images\n  plimsoll images --export /media/usb/plimsoll-cache\n  plimsoll images --push-fio registry.example.com/tools/fio:1",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := plimsoll.LoadConfig(file)
			if err != nil {
				return err
			}
			host, err := clusters.OpenHost(cmd.Context(), clusters.ImageOptions(config), a.display)
			if err != nil {
				return err
			}
			if fio != "" {
				return host.Images.PushFio(cmd.Context(), fio)
			}
			set, err := host.Images.Get(cmd.Context())
			if err != nil {
				return err
			}
			if export != "" {
				return host.Images.Export(cmd.Context(), set, export)
			}
			return host.LoadNode(cmd.Context(), set)
		},
	}
	cmd.Flags().StringVar(&file, "config", "", "configuration `file`")
	cmd.Flags().StringVar(&export, "export", "", "also copy them into this `directory`, to be another host's PLIMSOLL_CACHE")
	cmd.Flags().StringVar(&fio, "push-fio", "", "only make the image with fio, and push it under this `name`, for images.fio")
	return cmd
}

func (a *app) doctor() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Say what this host can and cannot run, and the remedy for each lack",
		Example: "  plimsoll doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := plimsoll.LoadConfig(file)
			if err != nil {
				return err
			}
			_, findings := clusters.Examine(cmd.Context(), clusters.ImageOptions(config), a.display)
			const indent = "\n                          "
			var text strings.Builder
			for _, f := range findings {
				mark := "ok"
				if f.Fatal {
					mark, a.code = "FAILS", couldNotRun
				} else if f.Remedy != "" {
					mark = "limit"
				}
				fmt.Fprintf(&text, "%-6s %-18s %s", mark, f.Topic, strings.ReplaceAll(f.Seen, "\n", indent))
				if f.Remedy != "" {
					text.WriteString(indent + f.Remedy)
				}
				text.WriteString("\n")
			}
			_, err = fmt.Fprint(a.out, text.String())
			return err
		},
	}
	cmd.Flags().StringVar(&file, "config", "", "configuration `file`")
	return cmd
}
