package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/reports/stats"
)

// Series is a reports.Series while it is being filled.
type Series struct {
	mu sync.Mutex
	reports.Series
	// lag is set when the samples are times read from a watch.
	lag                       *lag
	grouped, optional, prompt bool
	// noted keeps the notes to the first timeout.
	noted sync.Once
}

// Trait says how a series is to be read.
type Trait func(*Series)

// Grouped marks a series whose samples are correlated within a trial's group.
func Grouped(s *Series) { s.grouped = true }

// Optional marks a series of something that need not happen. With no trials it is left out.
func Optional(s *Series) { s.optional = true }

// Prompt marks a step that can follow our own write by a single write, whose
// time is mostly a round trip on even the best cluster.
func Prompt(s *Series) { s.prompt = true }

// NewSeries starts a series.
func (b *B) NewSeries(metric string, unit reports.Unit, labels reports.Labels, traits ...Trait) *Series {
	s := &Series{ID: b.id, Metric: metric, Unit: unit, Labels: labels}
	for _, apply := range traits {
		apply(s)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.all = append(b.all, s)
	return s
}

// NewTimedSeries starts a series of times that end at a watch event.
func (b *B) NewTimedSeries(metric string, unit reports.Unit, labels reports.Labels, traits ...Trait) *Series {
	s := b.NewSeries(metric, unit, labels, traits...)
	s.lag = b.lag
	return s
}

func (s *Series) name() string {
	words := []string{s.Metric}
	for _, label := range slices.Sorted(maps.Keys(s.Labels)) {
		words = append(words, string(label)+"="+s.Labels[label])
	}
	return strings.Join(words, " ")
}

// Add records a sample outside any Trial. The outcome, if not "", is a word for how it ended.
func (s *Series) Add(value float64, group int, outcome string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Samples = append(s.Samples, value)
	if s.grouped {
		s.Groups = append(s.Groups, group)
	}
	if outcome != "" {
		s.Outcomes = append(s.Outcomes, outcome)
	}
}

func (s *Series) timeOut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Timeouts++
}

// tick is the length of one of the series' units of time.
func (s *Series) tick() time.Duration {
	if s.Unit == reports.Seconds {
		return time.Second
	}
	return time.Millisecond
}

func (s *Series) result() reports.Series {
	result := s.Series
	switch {
	case len(s.Samples) == 0 && s.Timeouts > 0:
		result.Invalid = "every trial timed out"
	case len(s.Samples) == 0:
		result.Invalid = "it has no samples"
	case s.lag != nil:
		result.WatchLag, result.Invalid = s.lag.judge(stats.Median(s.Samples)*millis(s.tick()), s.prompt)
	}
	result.Summary = result.Summarize()
	return result
}

// lag collects how late our own writes come back on a watch, in ms.
type lag struct {
	mu sync.Mutex
	// roundTrip runs from the request to its event, and trailing from the answer to the event.
	roundTrip, trailing []float64
}

func (l *lag) add(sent, answered, seen time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.roundTrip = append(l.roundTrip, millis(seen.Sub(sent)))
	l.trailing = append(l.trailing, millis(seen.Sub(answered)))
}

// judge returns the median round trip, and why it spoils a result of the given ms, if it does.
func (l *lag) judge(result float64, prompt bool) (roundTrip float64, invalid string) {
	if len(l.roundTrip) == 0 {
		return 0, "the watch's lag was not measured"
	}
	roundTrip = stats.Median(l.roundTrip)
	late := roundTrip
	if prompt {
		late = stats.Median(l.trailing)
	}
	if late > result/2 {
		invalid = fmt.Sprintf("the watch lagged by %.1f ms, which is over half of the result, %.1f ms", late, result)
	}
	return roundTrip, invalid
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

const mebibyte = 1 << 20

func mebibytes(bytes int64) float64 { return float64(bytes) / mebibyte }
