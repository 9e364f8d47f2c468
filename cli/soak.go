package cli

import (
	"github.com/spf13/cobra"

	"github.com/plimsoll/plimsoll"
)

func (a *app) soak() *cobra.Command {
	o, so := a.options, plimsoll.SoakOptions{}
	cmd := &cobra.Command{
		Use:   "soak",
		Short: "Run random operations under faults, and cut a failure down to a few",
		Example: `  plimsoll soak --for 30m --driver my-driver.yaml
  plimsoll soak --driver my-driver.yaml --replay out/replay.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			results, err := plimsoll.Soak(cmd.Context(), o, so)
			return a.conclude(o, results, err)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.DurationVar(&so.For, "for", 0, "how long to start new rounds (default 30m)")
	f.Uint64Var(&so.Seed, "seed", 0, "`number` that chooses the rounds (default: a new one)")
	f.StringSliceVar(&so.Without, "without", nil, "draw no `action` or fault of this name, such as one that the driver is known to fail")
	f.StringVar(&so.Replay, "replay", "", "run the round in this `file`, as a failed soak wrote it")
	clusterFlags(cmd, &o)
	keptClusterFlag(cmd, &o)
	return cmd
}
