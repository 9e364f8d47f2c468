package reports

import (
	"math"
	"slices"

	"github.com/plimsoll/plimsoll/reports/stats"
)

// alpha bounds the chance that sampling noise alone raises an alarm in a comparison.
const alpha = 0.05

// Comparison is what changed between two runs.
type Comparison struct {
	before, after *Results
	checks        []checkChange
	series        []seriesChange
	// shared counts the checks and series that both runs have an answer for.
	shared int
}

// checkChange has a zero Check for a run that lacks it.
type checkChange struct {
	id            string
	before, after Check
}

func (c checkChange) newFailure() bool { return c.after.failsRun() && !c.before.failsRun() }

// finding is the conclusion on one series.
type finding string

const (
	regressed    finding = "REGRESSED"
	moreTimeouts finding = "MORE TIMEOUTS"
	improved     finding = "improved"
	withinNoise  finding = "within noise"
	tooFew       finding = "too few samples"
	notJudged    finding = "not judged"
	untrusted    finding = "invalid"
	onlyBefore   finding = "not in the new run"
	onlyAfter    finding = "not in the old run"
)

func (f finding) alarm() bool { return f == regressed || f == moreTimeouts }

func (f finding) judged() bool { return f.alarm() || f == improved || f == withinNoise }

// seriesChange has a zero Series for a run that lacks it.
type seriesChange struct {
	name          string
	before, after Series
	finding       finding
	// p is the significance of the move, in the direction that it took. It is NaN if there was no test.
	p float64
}

// Compare sets a run beside an earlier one, or one driver beside another.
func Compare(before, after *Results) *Comparison {
	c := &Comparison{before: before.settled(), after: after.settled()}
	ran := func(c Check) bool { return c.Status == Passed || c.Status == Failed }
	pair(c.before.Checks, c.after.Checks, func(c Check) string { return c.ID }, func(either, before, after Check) {
		if ran(before) && ran(after) {
			c.shared++
		}
		if before.Status != after.Status || before.failsRun() != after.failsRun() {
			c.checks = append(c.checks, checkChange{either.ID, before, after})
		}
	})
	pair(c.before.Benchmarks, c.after.Benchmarks, Series.key, func(either, before, after Series) {
		if before.trials() > 0 && after.trials() > 0 {
			c.shared++
		}
		if before.trials()+after.trials() > 0 {
			c.series = append(c.series, seriesChange{name: either.name(), before: before, after: after, p: math.NaN()})
		}
	})
	judge(c.series)
	return c
}

// pair visits the items of two lists that share a key, and those that have no match.
func pair[T any](before, after []T, key func(T) string, visit func(either, before, after T)) {
	unmatched := map[string]T{}
	for _, item := range before {
		unmatched[key(item)] = item
	}
	for _, item := range after {
		visit(item, unmatched[key(item)], item)
		delete(unmatched, key(item))
	}
	var none T
	for _, item := range before {
		if _, ok := unmatched[key(item)]; ok {
			visit(item, item, none)
		}
	}
}

// Regressed reports a new failure, more timeouts or a series that is really worse.
func (c *Comparison) Regressed() bool {
	return slices.ContainsFunc(c.checks, checkChange.newFailure) ||
		slices.ContainsFunc(c.series, func(s seriesChange) bool { return s.finding.alarm() })
}

// ExitCode is 1 for a regression. Otherwise it is 2 if the new run is unfinished
// or shares nothing with the old, since a gate must not pass on no evidence.
func (c *Comparison) ExitCode() int {
	switch {
	case c.Regressed():
		return 1
	case c.inconclusive() != "":
		return 2
	}
	return 0
}

func (c *Comparison) inconclusive() string {
	switch {
	case c.after.Error != "" || checks(c.after.Checks).Count(Interrupted) > 0:
		return "the new run did not finish"
	case c.shared == 0:
		return "no check or series ran in both"
	}
	return ""
}

// judge gives each series its finding. They are one family of tests.
func judge(series []seriesChange) {
	var judged []*seriesChange
	var least []float64
	for i := range series {
		s := &series[i]
		if s.test(); s.finding == tooFew {
			judged, least = append(judged, s), append(least, stats.SmallestP(len(s.before.draws()), len(s.after.draws())))
		}
	}
	family := stats.Testable(least, alpha)
	ps := make([]float64, len(family))
	for n, i := range family {
		ps[n] = judged[i].p
	}
	for n, p := range stats.Holm(ps) {
		judged[family[n]].p, judged[family[n]].finding = p, withinNoise
	}
	for _, s := range judged {
		significant := s.finding == withinNoise && s.p <= alpha
		if s.beyondAllowance() && (significant || s.gross()) {
			s.finding = s.direction()
		}
	}
}

// test finds the raw p-value, and leaves tooFew on the series that judge has to decide.
func (s *seriesChange) test() {
	switch {
	case s.after.trials() == 0:
		s.finding = onlyBefore
		return
	case s.before.trials() == 0:
		s.finding = onlyAfter
		return
	}
	g := s.after.gate()
	high, low := s.draws()
	if s.after.Unit == Ratio {
		s.p = stats.RateExceeds(high, low)
	} else {
		// Half the allowance: a test against all of it would miss a real slowdown just beyond it.
		s.p = stats.Exceeds(high, low, math.Sqrt(max(1, g.factor))*s.drift())
	}
	switch {
	case !g.descriptive && s.timesOutMore():
		s.finding = moreTimeouts
	case s.before.Invalid != "" || s.after.Invalid != "":
		s.finding = untrusted
	case g.factor == 0:
		s.finding = notJudged
	default:
		s.finding = tooFew
	}
}

// draws gives first those of the run whose figure is higher.
func (s *seriesChange) draws() (high, low []float64) {
	if s.rose() {
		return s.after.draws(), s.before.draws()
	}
	return s.before.draws(), s.after.draws()
}

// gross reports that the runs' draws are apart by the allowance twice over. A rank
// test of a few draws cannot tell ten times slower from a little slower.
func (s *seriesChange) gross() bool {
	g := s.after.gate()
	high, low := s.draws()
	return !g.random && min(len(high), len(low)) >= 3 && slices.Min(high) > slices.Max(low)*g.factor*g.factor*s.drift()
}

// timesOutMore compares shares, because a longer run has more chances to time out.
func (s *seriesChange) timesOutMore() bool {
	return s.after.Timeouts > s.before.Timeouts && s.after.Timeouts*s.before.trials() > s.before.Timeouts*s.after.trials()
}

func (s *seriesChange) rose() bool { return s.after.estimate().Value > s.before.estimate().Value }

// direction is the finding on a change that is real.
func (s *seriesChange) direction() finding {
	if s.rose() == s.after.Unit.higherIsBetter() {
		return improved
	}
	return regressed
}

func (s *seriesChange) beyondAllowance() bool {
	g, before, after := s.after.gate(), s.before.estimate().Value, s.after.estimate().Value
	high, low := max(before, after), min(before, after)
	if model := s.after.Model; len(model) > 0 && high <= model[len(model)*9/10] {
		return false // Both are where the model puts most samples, so the gap is the luck of timing.
	}
	return high > low*g.factor*s.drift() && high-low > g.floor
}

// notable reports whether a series that was not judged should still be seen. One with no allowance must have doubled or halved.
func (s *seriesChange) notable() bool {
	before, after := s.before.estimate().Value, s.after.estimate().Value
	switch {
	case s.finding == onlyBefore || s.finding == onlyAfter:
		return false
	case s.finding == untrusted || s.before.Timeouts != s.after.Timeouts:
		return true
	case s.finding == tooFew:
		return s.beyondAllowance()
	}
	return max(before, after) > 2*min(before, after)
}
