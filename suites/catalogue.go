package suites

import (
	"slices"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/csi"
	"github.com/plimsoll/plimsoll/reports"
)

//go:generate go run ./gendocs ../docs/checks.md

// Portable is the suite that runs on any driver, in the order in which reports show it.
func Portable() Suite {
	volumes := features{feature.Volumes}
	return Suite{Benchmarks: bench.Portable(), Checks: slices.Concat(
		Group(reports.Core, volumes, bindingChecks(), staticChecks(), accessChecks(), reclaimChecks(), volumeChecks()),
		Group(reports.Topology, volumes, topologyChecks(), allowedTopologyChecks()),
		Group(reports.Expansion, volumes, expansionChecks()),
		Group(reports.Snapshot, volumes, snapshotChecks()),
		Group(reports.Ephemeral, volumes, ephemeralChecks()),
		Group(reports.Ephemeral, features{feature.Volumes, feature.InlineVolumes}, inlineChecks()),
		Group(reports.Core, volumes, driverChecks()),
		Group(reports.Ephemeral, nil, emptyDirChecks()),
		// These come after driver-no-restarts, which would take their faults for the driver's own.
		Group(reports.CSI, append(csi.Features(), feature.Volumes), csiChecks()),
		Group(reports.Resilience, volumes, resilienceChecks()),
	)}
}
