package reports

import (
	"math"
	"slices"

	"github.com/plimsoll/plimsoll/reports/stats"
)

// Summarize describes the series from its samples, whatever its Summary holds. It gives no figure that they cannot
// support, ranks timeouts as worse than any sample, and counts a group of correlated samples as one draw.
func (s Series) Summarize() Summary {
	values := s.values()
	summary := Summary{N: len(values)}
	if len(values) == 0 {
		return summary
	}
	typical := s.estimate()
	if typical.Confidence > 0 {
		summary.CI = &Interval{Low: typical.Low, High: typical.High, Confidence: typical.Confidence}
	}
	summary.Mean = known(stats.Mean(values))
	if s.Unit == Ratio {
		return summary
	}
	summary.Min, summary.Max = known(slices.Min(values)), known(slices.Max(values))
	summary.P50 = known(typical.Value)
	summary.P90 = known(stats.Percentile(values, 90))
	summary.P95 = known(stats.Percentile(values, 95))
	summary.P99 = known(stats.Percentile(values, 99))
	return summary
}

func known(v float64) *float64 {
	if !stats.Finite(v) {
		return nil
	}
	return &v
}

func (u Unit) higherIsBetter() bool { return u == MiBPerSecond || u == IOPS }

func (s Series) trials() int { return len(s.Samples) + s.Timeouts }

// values is the samples, followed by the worst possible value for each timeout.
func (s Series) values() []float64 {
	worst := math.Inf(1)
	switch {
	case s.Unit == Ratio:
		worst = 1
	case s.Unit.higherIsBetter():
		worst = math.Inf(-1)
	}
	return slices.Concat(s.Samples, slices.Repeat([]float64{worst}, max(0, s.Timeouts)))
}

// draws is one value for each independent trial or group.
func (s Series) draws() []float64 {
	reduce := stats.Median
	if s.Unit == Ratio {
		reduce = stats.Mean
	}
	return stats.Draws(s.values(), s.Groups, reduce)
}

// estimate is the typical figure: the rate of a Ratio, and the median otherwise.
func (s Series) estimate() stats.Estimate {
	values, draws := s.values(), s.draws()
	if s.Unit != Ratio {
		return stats.EstimateMedian(values, draws)
	}
	rate := stats.Wilson(stats.Mean(values), len(draws))
	if s.Timeouts > 0 {
		// A timeout could have gone either way, so the interval covers both.
		least := stats.Mean(slices.Concat(s.Samples, make([]float64, s.Timeouts)))
		rate.Low = stats.Wilson(least, len(draws)).Low
	}
	return rate
}

// flaw says why the series cannot be trusted, if it cannot.
func (s Series) flaw() string {
	if s.Invalid == "" && slices.ContainsFunc(s.Samples, notFinite) {
		return "a sample was not a finite number"
	}
	return s.Invalid
}

func notFinite(v float64) bool { return !stats.Finite(v) }

// settled is the series as it is saved and shown. JSON has no NaN or infinity,
// and one such sample must not cost the whole run its results.
func (s Series) settled() Series {
	s.Invalid = s.flaw()
	if len(s.Samples) == 0 || slices.ContainsFunc(s.Samples, notFinite) {
		s.Samples = append([]float64{}, slices.DeleteFunc(slices.Clone(s.Samples), notFinite)...)
		s.Groups, s.Outcomes = nil, nil
	}
	if s.Labels == nil {
		s.Labels = Labels{}
	}
	if s.Predicted != nil {
		s.Predicted = known(*s.Predicted)
	}
	s.Summary = s.Summarize()
	return s
}

// settled is a copy of the results with everything derived filled in.
func (r *Results) settled() *Results {
	out := *r
	out.FormatVersion = FormatVersion
	out.Checks = append([]Check{}, r.Checks...)
	out.Benchmarks = make([]Series, len(r.Benchmarks))
	for i, s := range r.Benchmarks {
		out.Benchmarks[i] = s.settled()
	}
	out.Verdicts = out.Judge()
	return &out
}
