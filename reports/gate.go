package reports

import "math"

// gate says what it takes for a series to count as worse. The samples of one
// run cannot show how much runs differ, so that allowance is stated here.
type gate struct {
	// factor is how many times worse the median must be. Zero means that only
	// timeouts count.
	factor float64
	// floor is the least change that matters, in the series' unit.
	floor float64
	// random series vary many times over by chance, so no gap between a few samples is telling.
	random bool
	// paced series slow down with the host, as does their watch lag, in which an idle driver has no part.
	paced bool
	// descriptive series raise no alarm at all.
	descriptive bool
}

func (s Series) gate() gate {
	if s.reference() {
		return gate{descriptive: true}
	}
	switch s.ID + " " + s.Metric {
	case benchBind + " bound":
		return gate{factor: 1.33, floor: 5, paced: true}
	case benchBind + " pod-running": // The scheduler and kubelet move in steps of a second.
		return gate{factor: 1.5, floor: 1000}
	case benchBurst + " all-bound":
		return gate{factor: 1.5, floor: 100}
	case benchLifecycle + " expand", benchLifecycle + " snapshot", benchLifecycle + " restore", benchLifecycle + " delete":
		return gate{factor: 1.5, floor: 100, paced: true}
	case "bench-csi-calls call": // A call of a few ms is mostly the host's noise.
		return gate{factor: 2, floor: 50}
	case benchIO + " fdatasync":
		return gate{factor: 2, floor: 1}
	case benchIO + " random-read", benchIO + " random-write", benchIO + " sequential-read", benchIO + " sequential-write":
		return gate{factor: 2}
	case benchFailover + " readable":
		return gate{factor: 2, floor: 2000}
	case benchZone + " conflict":
		if s.Labels[LabelMode] == modeLate { // Any other mode's rate is chance.
			return gate{factor: 1, floor: 0.1, random: true}
		}
	case benchEvict + " event": // The eviction loop's own period is 10 s.
		return gate{factor: 2, floor: 10, random: true}
	case benchWipe + " fill":
		if s.Labels[LabelMethod] != methodDiscard { // A discard writes nothing, so it has no steady rate.
			return gate{factor: 2}
		}
	case benchWipe + " reclaim":
		return gate{factor: 2, floor: 500}
	case benchWipe + " memory":
		return gate{factor: 1.5, floor: 16}
	case benchOOM + " state", benchOOM + " sweep", benchOOM + " charged", benchOOM + " shmem", benchOOM + " page-cache", benchEvict + " overshoot":
		return gate{descriptive: true}
	}
	return gate{}
}

// mostDrift caps what is put down to the host, so that a lagging watch cannot hide a large slowdown.
const mostDrift = 1.5

// drift is how many times slower the host was in the run whose figure is higher. A faster host takes away at most half
// of the allowance, since a driver that mostly waits on its backend gains nothing from one.
func (s *seriesChange) drift() float64 {
	high, low := s.after.WatchLag, s.before.WatchLag
	if !s.rose() {
		high, low = low, high
	}
	g := s.after.gate()
	if !g.paced || min(high, low) <= 0 {
		return 1
	}
	return min(max(high/low, 1/math.Sqrt(g.factor)), mostDrift)
}
