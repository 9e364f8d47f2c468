package runner

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/target"
)

// onExistingCluster has a complete driver, a user with every permission, no --allow and the default caps.
func onExistingCluster() *Runner {
	c := &target.Cluster{Driver: target.Driver{Nodes: []target.Node{{Name: "worker"}}}}
	c.Features.Add(slices.Concat(target.Permitted(), feature.Capabilities())...)
	c.Features.Add(feature.CSI, feature.DriverOnTwoNodes, feature.TwoNodes)
	return &Runner{Run: &fixtures.Run{Cluster: c, ClaimSize: resource.MustParse("1Gi")}, Limits: Limits{Claims: 10, Units: 20}}
}

func onOwnCluster() *Runner {
	r := onExistingCluster()
	r.Limits = Limits{}
	r.Run.Cluster.Features.Add(feature.TwoZones, feature.Pressure, feature.HostPath, feature.NodeChanges, feature.DefaultClass,
		feature.NodeExec, feature.NodeRestart, feature.SharedDirectory, feature.QuickEviction)
	return r
}

func TestRequiredProfiles(t *testing.T) {
	type change = func(*Runner)
	lacks := func(features ...feature.Feature) change {
		return func(r *Runner) { r.Run.Cluster.Features.MarkUnsupported("it is absent", features...) }
	}
	denied := func(features ...feature.Feature) change {
		return func(r *Runner) { r.Run.Cluster.Features.MarkUntestable("it is denied", features...) }
	}
	type profiles = []reports.Profile
	all := profiles{reports.Core, reports.Ephemeral, reports.Snapshot, reports.Expansion, reports.Topology}
	items := Items(bench.Options{}, suites.Portable())
	for name, c := range map[string]struct {
		change change
		unmet  profiles
	}{
		"a complete driver":         {lacks(), nil},
		"no optional capability":    {lacks(feature.Block, feature.ReadWriteMany, feature.ReadOnlyMany, feature.Attach, feature.OnlineExpansion), nil},
		"no snapshots":              {lacks(feature.Snapshots), profiles{reports.Snapshot}},
		"no expansion":              {lacks(feature.Expansion, feature.OnlineExpansion, feature.OfflineExpansion, feature.NodeExpansion), profiles{reports.Expansion}},
		"no topology":               {lacks(feature.Topology), profiles{reports.Topology}},
		"no permission to resize":   {denied(feature.PodResize), profiles{reports.Ephemeral}},
		"no permission for volumes": {denied(feature.Volumes), all},
		"a cap below any claim":     {func(r *Runner) { r.Limits.Units = -1 }, all},
	} {
		for cluster, r := range map[string]*Runner{"our cluster": onOwnCluster(), "an existing cluster": onExistingCluster()} {
			c.change(r)
			for _, profile := range all {
				r.Required = profiles{profile}
				var failed []string
				for _, item := range items {
					if r.UnsupportedReason(item) != "" && r.required(item, items) {
						failed = append(failed, item.ID)
					}
				}
				if (len(failed) > 0) != slices.Contains(c.unmet, profile) {
					t.Errorf("%s, on %s: --require %s fails %q", name, cluster, profile, failed)
				}
			}
		}
	}
}

func TestACapFailsARequiredProfileThoughOtherChecksRun(t *testing.T) {
	r, items := onExistingCluster(), Items(bench.Options{}, suites.Portable())
	r.Limits.Claims, r.Required = 1, []reports.Profile{reports.Core}
	if !slices.ContainsFunc(items, func(item Item) bool { return r.UnsupportedReason(item) != "" && r.required(item, items) }) {
		t.Error("core was met with a cap of one claim")
	}
}
