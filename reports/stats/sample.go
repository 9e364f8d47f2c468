// Package stats draws conclusions from samples without assuming a distribution.
// A trial that timed out is an infinite value, so that it is ranked and not dropped.
package stats

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"
	"golang.org/x/perf/benchmath"
)

// Confidence is the level that intervals aim for.
const Confidence = 0.95

// Estimate is a figure with its confidence interval. A Confidence of 0 means that it has none.
type Estimate struct {
	Value, Low, High, Confidence float64
}

// Finite reports whether v is a number that was measured.
func Finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Median is not finite when there are no values, or when it falls among the timeouts.
func Median(values []float64) float64 {
	median, err := stats.Median(values)
	if err != nil {
		return math.NaN()
	}
	return median
}

// Mean is not finite when there are no values, or any timeouts.
func Mean(values []float64) float64 {
	mean, err := stats.Mean(values)
	if err != nil {
		return math.NaN()
	}
	return mean
}

// Percentile is the value of nearest rank. It is NaN unless a value lies beyond
// that rank, since it would otherwise be only the maximum under another name.
func Percentile(values []float64, percent int) float64 {
	if len(values)*(100-percent) < 100 {
		return math.NaN()
	}
	value, err := stats.PercentileNearestRank(values, float64(percent))
	if err != nil {
		return math.NaN()
	}
	return value
}

// Draws reduces correlated values to independent ones: a single figure for each
// group. Values beyond the end of groups stand alone.
func Draws(values []float64, groups []int, reduce func([]float64) float64) []float64 {
	var draws []float64
	members := map[int][]float64{}
	for i, v := range values {
		if i < len(groups) {
			members[groups[i]] = append(members[groups[i]], v)
		} else {
			draws = append(draws, v)
		}
	}
	for _, group := range members {
		draws = append(draws, reduce(group))
	}
	slices.Sort(draws)
	return draws
}

// EstimateMedian gives the median of values, with an interval from the order
// statistics of their independent draws.
func EstimateMedian(values, draws []float64) Estimate {
	median, n := Median(values), len(draws)
	if n < 2 {
		return Estimate{Value: median}
	}
	// The range misses the median only if every draw falls on one side of it.
	low, high, confidence := slices.Min(draws), slices.Max(draws), 1-math.Pow(2, float64(1-n))
	if confidence >= Confidence {
		sample := benchmath.NewSample(slices.Clone(draws), &benchmath.DefaultThresholds)
		ci := benchmath.AssumeNothing.Summary(sample, Confidence)
		low, high, confidence = ci.Lo, ci.Hi, Confidence
	}
	if !Finite(low) || !Finite(high) || !Finite(median) {
		return Estimate{Value: median}
	}
	return Estimate{median, min(low, median), max(high, median), confidence}
}

// Wilson gives the score interval of a rate seen over n independent draws.
func Wilson(rate float64, n int) Estimate {
	if n == 0 || !(rate >= 0 && rate <= 1) {
		return Estimate{Value: rate}
	}
	z := stats.NormPpf((1+Confidence)/2, 0, 1)
	k := z * z / float64(n)
	centre := (rate + k/2) / (1 + k)
	half := math.Sqrt(k*rate*(1-rate)+k*k/4) / (1 + k)
	return Estimate{rate, min(rate, max(0, centre-half)), max(rate, min(1, centre+half)), Confidence}
}
