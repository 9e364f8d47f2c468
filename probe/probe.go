// Package probe finds out what a driver can do by trying it, and writes that as a driver file.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/target"
)

// trial is a capability, and the check that shows it.
type trial struct {
	capability feature.Feature
	check      string
}

// rounds lists the trials. Those of the second round do different things according to what the first found.
var rounds = [][]trial{{
	{feature.ImmediateBinding, "binding-immediate"},
	{feature.Block, "volume-block"},
	{feature.Snapshots, "snapshot-restore"},
	{feature.Clone, "volume-clone"},
	{feature.ReadWriteOncePod, "access-rwop"},
	{feature.ReadWriteMany, "access-rwx"},
	{feature.MultiplePods, "access-rwo-same-node"},
	{feature.Topology, "topology-wffc"},
	{feature.MountOptions, "binding-mount-options"},
	{feature.FSGroup, "volume-fsgroup"},
	{feature.SizedFilesystem, "volume-filesystem-size"},
	{feature.StrictParameters, "binding-bad-parameter"},
	{feature.Exec, "volume-exec"},
	{feature.Ext3, "volume-fstype-ext3"},
	{feature.Ext4, "volume-fstype-ext4"},
	{feature.XFS, "volume-fstype-xfs"},
	{feature.VolumeStats, "volume-stats"},
	{feature.SharedHandle, "access-same-handle"},
}, {
	{feature.ReadOnlyMany, "access-rox"},
	{feature.OfflineExpansion, "expansion-grow"},
	{feature.OnlineExpansion, "volume-expand-online"},
	{feature.NodeExpansion, "expansion-filesystem"},
	largerRestore,
}}

// Either of these shows ResizeFromSource.
var (
	largerRestore = trial{feature.ResizeFromSource, "snapshot-restore-larger"}
	largerClone   = trial{feature.ResizeFromSource, "volume-clone-larger"}
)

// adapt returns a round as it suits what has been found so far.
func (f Findings) adapt(round []trial) []trial {
	round = slices.Clone(round)
	if i := slices.Index(round, largerRestore); i >= 0 && !f.found(feature.Snapshots) {
		round[i] = largerClone
	}
	return round
}

// DeclareAll has discovery offer all that Run tries. What a driver file declares stays, as checks heed traits such as SingleNodeVolume.
func DeclareAll(d *target.Driver) {
	d.Declared, d.MountOption = sets.New(feature.Expansion).Union(d.Declared), cmp.Or(d.MountOption, "noatime")
	for _, t := range slices.Concat(rounds...) {
		d.Declared.Insert(t.capability)
	}
}

// Findings are what a probe saw.
type Findings struct {
	driver target.Driver
	// minSize is the smallest request that worked.
	minSize resource.Quantity
	// outcomes has the outcome of each capability's check.
	outcomes map[feature.Feature]reports.Check
}

// Run tries each capability, with checks from items. It fails if not even a plain volume works.
func Run(ctx context.Context, r *runner.Runner, items []runner.Item) (Findings, error) {
	r.Run.StopAtRefusal = true
	f := Findings{driver: r.Run.Cluster.Driver, outcomes: map[feature.Feature]reports.Check{}}
	var err error
	if f.minSize, err = findMinSize(ctx, r); err != nil {
		return f, err
	}
	for _, round := range rounds {
		round = f.adapt(round)
		outcomes, err := runAll(ctx, r, slices.DeleteFunc(slices.Clone(items), func(item runner.Item) bool {
			return !slices.ContainsFunc(round, func(t trial) bool { return t.check == item.ID })
		}))
		if err != nil {
			return f, err
		}
		for _, t := range round {
			outcome := outcomes[t.check]
			f.outcomes[t.capability] = outcome
			if r.Display.Printf("%s: %s", t.capability, answer(outcome)); outcome.Status != reports.Passed {
				r.Run.Cluster.Features.MarkUnsupported("the probe did not find "+string(t.capability), t.capability)
			}
		}
	}
	return f, nil
}

// runAll returns the items' outcomes by id, or an error if any was cut off.
func runAll(ctx context.Context, r *runner.Runner, items []runner.Item) (map[string]reports.Check, error) {
	var mu sync.Mutex
	outcomes := map[string]reports.Check{}
	r.Report = func(outcome runner.Outcome) {
		mu.Lock()
		defer mu.Unlock()
		outcomes[outcome.ID] = outcome.Check
	}
	if err := cmp.Or(r.RunAll(ctx, items), context.Cause(ctx)); err != nil {
		return nil, err
	}
	for _, outcome := range outcomes {
		if outcome.Status == reports.Interrupted {
			return nil, errors.New(outcome.Reason)
		}
	}
	return outcomes, nil
}

func answer(outcome reports.Check) string {
	switch outcome.Status {
	case reports.Passed:
		return "yes"
	case reports.Failed:
		return fmt.Sprintf("no, as %s %s", outcome.ID, outcome.Reason)
	}
	return "not shown, as " + outcome.Reason
}
