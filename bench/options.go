package bench

import (
	"cmp"
	"math"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
)

// Options says how much to measure, and how much storage may be held meanwhile.
type Options struct {
	// Full takes enough samples for figures to quote.
	Full    bool
	Samples Samples
	// Bursts lists how many claims to make at once: by default 10 and 100.
	Bursts []int
	// MaxClaims and MaxUnits cap what is held at once, and 0 is no cap.
	// Benchmarks work in batches to keep to them, and leave out what cannot.
	MaxClaims, MaxUnits int
	// MaxPods caps the pods that start together, and 0 is no cap.
	MaxPods int
	// Judged lists the benchmarks that have thresholds.
	Judged []string
	// TimeBudget is how long one part of a benchmark may go on starting trials, and 0 is no limit.
	TimeBudget time.Duration
}

// Samples is how many trials each benchmark makes. 0 is the default, which depends on Options.Full.
type Samples struct{ Bind, Burst, Zone, OOM, Evict, Wipe, Lifecycle, IO, Failover int }

// Count is a number of trials: the one asked for if that is above 0, or else the default for this kind of run.
func (o Options) Count(asked, quick, full int) int {
	switch {
	case asked > 0:
		return asked
	case o.Full:
		return full
	}
	return quick
}

// room is how many claims of the given units fit under the caps.
func (o Options) room(units int) int {
	room := math.MaxInt
	if o.MaxClaims > 0 {
		room = o.MaxClaims
	}
	if o.MaxUnits > 0 {
		room = min(room, o.MaxUnits/units)
	}
	return room
}

// podBatch is how many pods run together.
func (o Options) podBatch() int { return min(cmp.Or(o.MaxPods, 10), 10) }

func claimsOfOneUnit(n int) fixtures.StorageBudget {
	return fixtures.StorageBudget{Claims: n, Units: n}
}

// rounds is how many batches n trials make.
func rounds(n, size int) int { return (n + size - 1) / size }
