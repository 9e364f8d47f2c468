package suites

import (
	"slices"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

//go:generate go run ./gendocs ../docs/checks.md

// Catalogue lists every check, in the order in which reports show them.
func Catalogue() []Check {
	volumes := needs{fixtures.Volumes}
	bundled := needs{fixtures.Bundled}
	return slices.Concat(
		area(reports.Core, volumes, bindingChecks()),
		area(reports.Core, volumes, staticChecks()),
		area(reports.Core, volumes, accessChecks()),
		area(reports.Core, volumes, reclaimChecks()),
		area(reports.Core, volumes, volumeChecks()),
		area(reports.Topology, volumes, topologyChecks()),
		area(reports.Expansion, volumes, expansionChecks()),
		area(reports.Snapshot, volumes, snapshotChecks()),
		area(reports.Ephemeral, volumes, ephemeralChecks()),
		area(reports.Ephemeral, nil, emptyDirChecks()),
		area(reports.LVM, bundled, lscChecks()),
		area(reports.LVM, bundled, lvmChecks()),
		area(reports.LVM, bundled, wipeChecks()),
	)
}
