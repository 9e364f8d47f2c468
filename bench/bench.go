// Package bench holds the benchmarks, one file each, and the stopwatch that
// they share. docs/method.md says what each one times.
package bench

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// Benchmark is one measurement. It must have the cluster to itself.
type Benchmark struct {
	ID string
	// Measures says in a sentence what it measures.
	Measures string
	Needs    []fixtures.Feature
	// Holds is the most storage that it holds at once.
	Holds func(Options) fixtures.Holding
	// Takes is its timeout before scaling: enough for a slow cluster, and far more than is usual.
	Takes func(Options) time.Duration
	Run   func(*B)
}

// All lists the benchmarks in the order in which they run.
func All() []Benchmark {
	return []Benchmark{bindIdle(), lifecycle(), zoneConflict(), emptyDirOOM(), evict(), wipe(), bindBurst()}
}

// B is a benchmark's hold on the cluster, and the series that it has filled so far.
type B struct {
	*fixtures.T
	Options Options

	id string
	// lag is what new series are judged by, and what trials add to.
	lag *lag
	mu  sync.Mutex
	all []*series
}

// Measure runs the benchmark. It returns the samples taken even after a
// failure, and an error if the benchmark failed or one of its series is invalid.
func (bm Benchmark) Measure(t *fixtures.T, o Options) ([]reports.Series, error) {
	b := &B{Options: o, id: bm.ID, lag: &lag{}}
	return b.results(t.Perform(func(t *fixtures.T) {
		b.T = t
		bm.Run(b)
	}))
}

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
