// Package bench is the stopwatch for benchmarks, and holds those that run on any driver, one file each.
// docs/method.md says what each one times.
package bench

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// Benchmark is one measurement. It has the cluster to itself.
type Benchmark struct {
	// ID starts with "bench-".
	ID string
	// Description says in a sentence what it measures.
	Description string
	Features    []feature.Feature
	// OptionalFeatures is as for a check.
	OptionalFeatures []feature.Feature
	// StorageBudget, if set, is the most storage that it holds at once.
	StorageBudget func(Options) fixtures.StorageBudget
	// ExtraTimeout, if set, is added to a check's timeout: enough for a slow cluster, and far more than is usual.
	ExtraTimeout func(Options) time.Duration
	// Extended is as for a check.
	Extended bool
	Run      func(*B)
}

// Portable lists the benchmarks for any driver, in the order in which they run.
func Portable() []Benchmark {
	return []Benchmark{bindIdle(), lifecycle(), zoneConflict(), emptyDirOOM(), evict(), bindBurst(), readWrite(), failover(), csiCalls()}
}

// B is a benchmark's T, and the series that it has filled so far.
type B struct {
	*fixtures.T
	Options Options

	id string
	// lag is what new series are judged by, and what trials add to.
	lag *lag
	mu  sync.Mutex
	all []*Series
	// plans are the parts under way, which show tells the user of.
	plans []*plan
	show  func(string)
}

// Measure runs the benchmark. It returns the samples taken even after a
// failure, and an error if the benchmark failed or one of its series is invalid.
func (bm Benchmark) Measure(ctx context.Context, scope *fixtures.Scope, o Options, show func(progress string)) ([]reports.Series, error) {
	b := &B{Options: o, id: bm.ID, lag: &lag{}, show: show}
	return b.results(scope.Run(ctx, func(t *fixtures.T) {
		b.T = t
		bm.Run(b)
	}))
}

// ResetLag has the series that follow judged by the watch's lag from now on, for a part that loads the cluster differently.
func (b *B) ResetLag() { b.lag = &lag{} }

func (b *B) results(failure error) ([]reports.Series, error) {
	var (
		all     []reports.Series
		invalid []error
	)
	for _, s := range b.all {
		// A series that the run never reached is no news beside the failure.
		if len(s.Samples)+s.Timeouts == 0 && (s.optional || failure != nil) {
			continue
		}
		result := s.result()
		all = append(all, result)
		if result.Invalid != "" {
			invalid = append(invalid, fmt.Errorf("%s is invalid: %s", s.name(), result.Invalid))
		}
	}
	switch {
	case failure != nil:
		return all, failure
	case len(all) == 0:
		return nil, errors.New("nothing was measured: the notes say what was left out")
	}
	return all, errors.Join(invalid...)
}
