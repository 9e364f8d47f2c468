package reports

import (
	"cmp"
	"math"
	"slices"
)

// reading is a series as one run measured it.
type reading struct {
	Series
	run   int
	value float64
}

// shift is a change in a series, dated to the first run that shows it.
type shift struct {
	run int
	seriesChange
}

// lastingRuns is how many runs in a row stand in for the samples that one run lacks.
const lastingRuns = 3

// shifts finds where a series changed. Each run is set beside the median run since the last change,
// since its neighbour alone would hide a slow drift and pass on its own noise.
func shifts(readings []reading) (found []shift) {
	start := 0
	var level []reading // Those from start on, by value.
	for i, now := range readings {
		if len(level) > 0 {
			usual := level[len(level)/2]
			if f := departure(usual, len(level), readings[i:]); f != "" {
				first := i
				if f != moreTimeouts {
					first = start + onset(readings[start:i], usual.value, now.value)
				}
				found = append(found, shift{readings[first].run, seriesChange{before: usual.Series, after: readings[first].Series, finding: f}})
				start, level = first, slices.SortedFunc(slices.Values(readings[first:i]), byValue)
			}
		}
		at, _ := slices.BinarySearchFunc(level, now, byValue)
		level = slices.Insert(level, at, now)
	}
	return found
}

func byValue(a, b reading) int { return cmp.Compare(a.value, b.value) }

// onset is where readings best divide between two levels, since a change near the allowance can take a few runs to be proved.
func onset(readings []reading, from, to float64) int {
	first, gain, best := len(readings), 0.0, 0.0
	for i := len(readings) - 1; i > 0; i-- {
		if gain += math.Abs(readings[i].value-from) - math.Abs(readings[i].value-to); gain > best {
			first, best = i, gain
		}
	}
	return first
}

// departure says how the first of next differs from the median of some runs before it, if it does.
func departure(usual reading, runs int, next []reading) finding {
	beside := func(r reading) *seriesChange { return &seriesChange{before: usual.Series, after: r.Series} }
	now := beside(next[0])
	if !now.beyondAllowance() && !now.timesOutMore() {
		return ""
	}
	ahead := next[:min(len(next), lastingRuns)]
	// So few runs may themselves have been the odd ones, which those ahead can show.
	if runs < lastingRuns && !now.timesOutMore() && !beside(slices.SortedFunc(slices.Values(ahead), byValue)[len(ahead)/2]).beyondAllowance() {
		return ""
	}
	alone := []seriesChange{*now}
	if judge(alone); alone[0].finding.alarm() || alone[0].finding == improved {
		return alone[0].finding
	}
	if min(runs, len(next)) < lastingRuns || slices.ContainsFunc(ahead, func(r reading) bool {
		return !beside(r).beyondAllowance() || beside(r).rose() != now.rose()
	}) {
		return ""
	}
	return now.direction()
}
