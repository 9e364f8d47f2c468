// Package suites defines a check and a suite, and holds the checks that run on any driver, one file an area.
package suites

import (
	"cmp"
	"slices"
	"time"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/target"
)

// Check is one thing that is proved of a cluster's storage.
type Check struct {
	// ID is stable: filters, expected failures and comparisons use it. It is lower-case words joined by hyphens.
	ID string
	// Description is one sentence that is true when the check passes.
	Description string
	// Note says what really happens, where the common belief is wrong.
	Note string
	// Subject is whose fault a failure is. Left out, it is the driver's.
	Subject reports.Subject
	// Profile is the group whose verdict the check counts toward. Left out, it is core.
	Profile reports.Profile
	// Features are those without which the check is unsupported. They also choose its Pod Security level.
	Features []feature.Feature
	// OptionalFeatures are used where they are offered.
	OptionalFeatures []feature.Feature
	// Patterns are the kinds of volume that the check runs on, each as a check of its own. Left out, it is fixtures.Filesystem.
	Patterns      []fixtures.Pattern
	StorageBudget fixtures.StorageBudget
	// SizeBudget, if set, gives the StorageBudget of a check whose size depends on the run.
	SizeBudget func(*fixtures.Run) fixtures.StorageBudget
	// Owns is the operation whose faults this check reports. Other checks that meet such a fault name this one.
	Owns fixtures.Operation
	// Exclusive is the cluster-wide thing that the check changes, if any.
	Exclusive Resource
	// ExtraTimeout is how long the check may wait on Kubernetes' own timers, where that
	// is over ten seconds. Slow checks start first, and get that much more time.
	ExtraTimeout time.Duration
	// Extended leaves the check out of a `go test` that has too short a -timeout for all, unless a filter chooses it.
	Extended bool
	Run      func(*fixtures.T)
}

// Resource is something cluster-wide. Checks that change the same one never overlap.
type Resource string

// The resources that Plimsoll's own checks change.
const (
	// DefaultClass matters only to checks that leave a claim's class out.
	DefaultClass Resource = "the default class"
	// DefaultSnapshotClass matters only to checks that leave a snapshot's class out.
	DefaultSnapshotClass Resource = "the default snapshot class"
	// NodeLabels are labels of the check's own on nodes, which no other pod selects.
	NodeLabels Resource = "node labels"
	// WholeCluster is for a check that disturbs any other: it runs alone.
	WholeCluster Resource = "the whole cluster"
)

// Suite is checks and benchmarks that belong together.
type Suite struct {
	Checks     []Check
	Benchmarks []bench.Benchmark
	// Discover, if set, adds the features, kinds and driver hooks that only this suite knows of.
	Discover target.Hook
}

// Short names for what every check's definition uses.
type (
	// T runs one check's steps, and deletes the objects that they create.
	T        = fixtures.T
	features = []feature.Feature
	budget   = fixtures.StorageBudget
	patterns = []fixtures.Pattern
)

const (
	kubernetes = reports.Kubernetes
	driver     = reports.Driver
)

// extended marks the checks as Extended.
func extended(lists ...[]Check) []Check {
	checks := slices.Concat(lists...)
	for i := range checks {
		checks[i].Extended = true
	}
	return checks
}

// alone is for extended checks of the driver that break something which others use.
func alone(extraTimeout time.Duration, checks ...Check) []Check {
	for i := range checks {
		checks[i].Subject, checks[i].Exclusive, checks[i].ExtraTimeout = driver, WholeCluster, extraTimeout
	}
	return extended(checks)
}

// Group gives checks a profile, unless they have one, and the features that they all need.
func Group(profile reports.Profile, shared []feature.Feature, lists ...[]Check) []Check {
	checks := Expand(slices.Concat(lists...))
	for i, c := range checks {
		checks[i].Profile, checks[i].Features = cmp.Or(c.Profile, profile), slices.Concat(shared, c.Features)
	}
	return checks
}
