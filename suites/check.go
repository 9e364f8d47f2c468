// Package suites holds the checks, one file an area, and the runner.
package suites

import (
	"slices"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// Check is one thing that is proved of a cluster's storage.
type Check struct {
	// ID is stable: filters, expected failures and comparisons use it.
	ID string
	// Proves is one sentence that is true when the check passes.
	Proves string
	// Surprise says what really happens, where the common belief is wrong.
	Surprise string
	Subject  reports.Subject
	// Profile defaults to that of the check's area.
	Profile reports.Profile
	// Needs are the features without which the check is unsupported.
	Needs []fixtures.Feature
	// NeedsOneOf, when set, are features of which any one will do.
	NeedsOneOf []fixtures.Feature
	Holds      fixtures.Holding
	// Touches is the cluster-wide thing that the check changes, if any.
	Touches Shared
	// Takes is how long the check may wait on Kubernetes' own timers, where that
	// is over ten seconds. Slow checks start first, and get that much more time.
	Takes time.Duration
	Run   func(*T)
}

// Shared is something cluster-wide. Checks that touch the same one never overlap.
type Shared string

// The shared things.
const (
	// TheDefaultClass matters only to checks that leave a claim's class out.
	TheDefaultClass Shared = "the default class"
	// TheDefaultSnapshotClass matters only to checks that leave a snapshot's class out.
	TheDefaultSnapshotClass Shared = "the default snapshot class"
	// NodeLabels are labels of the check's own on nodes, which no other pod selects.
	NodeLabels Shared = "node labels"
	// TheWholeCluster is for a check that disturbs any other: it runs alone.
	TheWholeCluster Shared = "the whole cluster"
)

// Short names for what every check's definition uses.
type (
	// T is a check's hold on the cluster.
	T     = fixtures.T
	needs = []fixtures.Feature
	holds = fixtures.Holding
)

const (
	kubernetes = reports.Kubernetes
	driver     = reports.Driver
)

// area gives checks their default profile and the needs that they all share.
func area(profile reports.Profile, shared needs, checks []Check) []Check {
	for i := range checks {
		c := &checks[i]
		if c.Profile == "" {
			c.Profile = profile
		}
		c.Needs = slices.Concat(shared, c.Needs)
		if c.Holds.Claims > 0 && !slices.Contains(c.Needs, fixtures.Volumes) {
			c.Needs = append(c.Needs, fixtures.Volumes)
		}
	}
	return checks
}
