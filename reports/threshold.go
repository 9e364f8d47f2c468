package reports

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plimsoll/plimsoll/reports/stats"
)

// Threshold is a bound that a benchmark's figure must keep, such as "bench-io fdatasync p99 under 10ms".
type Threshold struct {
	// Text is the threshold as it was written.
	Text      string
	Benchmark string

	metric string
	// labels narrow the metric's series. All that are left must keep the bound.
	labels    Labels
	statistic string
	over      bool
	bound     float64
	unit      Unit
}

// ThresholdResult is how one series stood against a threshold.
type ThresholdResult struct {
	Threshold string `json:"threshold"`
	// Series is "" if the benchmark gave none that the threshold names.
	Series string `json:"series,omitempty"`
	Seen   string `json:"seen"`
	Met    bool   `json:"met"`
}

// ThresholdForm says how a threshold is written.
const ThresholdForm = `BENCHMARK METRIC [LABEL=VALUE...] min|median|mean|p90|p95|p99|max under|over NUMBER UNIT, such as "bench-io fdatasync p99 under 10ms"`

var thresholdWords = regexp.MustCompile(
	`(?i)^(bench-\S+) (\S+)((?: [^\s=]+=\S+)*) (min|median|mean|p50|p90|p95|p99|max) (under|over) (\d{1,12}(?:\.\d+)?) ?(ms|s|MiB|MiB/s|IOPS|%)$`)

// ParseThreshold reads ThresholdForm, in any letter case.
func ParseThreshold(text string) (Threshold, error) {
	text = strings.Join(strings.Fields(text), " ")
	words := thresholdWords.FindStringSubmatch(strings.ToLower(text))
	if words == nil {
		return Threshold{}, errors.New("want " + ThresholdForm)
	}
	t := Threshold{Text: text, Benchmark: words[1], metric: words[2], labels: Labels{}, statistic: words[4], over: words[5] == "over"}
	for pair := range strings.FieldsSeq(words[3]) {
		label, value, _ := strings.Cut(pair, "=")
		t.labels[Label(label)] = value
	}
	t.unit = map[string]Unit{"ms": Milliseconds, "s": Seconds, "mib": MiB, "mib/s": MiBPerSecond, "iops": IOPS, "%": Ratio}[words[7]]
	var err error
	t.bound, err = strconv.ParseFloat(words[6], 64)
	return t, err
}

// Judge holds a benchmark's series to the threshold. It gives at least one result.
func (t Threshold) Judge(all []Series) (results []ThresholdResult) {
	var others []string
	for _, s := range all {
		if !t.names(s) {
			others = append(others, s.variant())
			continue
		}
		seen, met := t.weigh(s)
		results = append(results, ThresholdResult{t.Text, s.variant(), seen, met})
	}
	if len(results) == 0 {
		return []ThresholdResult{{Threshold: t.Text, Seen: "no such series was measured" + around("; there are ", strings.Join(others, ", "), "")}}
	}
	return results
}

func (t Threshold) names(s Series) bool {
	var has []string
	for label, value := range s.Labels {
		has = append(has, strings.ToLower(string(label)+"="+value))
	}
	for label, value := range t.labels {
		if !slices.Contains(has, string(label)+"="+value) {
			return false
		}
	}
	return s.ID == t.Benchmark && strings.EqualFold(s.Metric, t.metric) && !s.reference()
}

func (t Threshold) weigh(s Series) (seen string, met bool) {
	bound := t.bound
	switch {
	case t.unit == Seconds && s.Unit == Milliseconds:
		bound *= 1000
	case t.unit == Milliseconds && s.Unit == Seconds:
		bound /= 1000
	case t.unit != s.Unit:
		return fmt.Sprintf("the series is in %s, and the threshold in %s", s.Unit, t.unit), false
	case t.unit == Ratio:
		bound /= 100
	}
	// A percentile needs a sample beyond it.
	if least := cmp.Or(map[string]int{"p90": 10, "p95": 20, "p99": 100}[t.statistic], 3); s.trials() < least {
		return fmt.Sprintf("too few samples: %d of the %d that %s needs; use --full, or raise samples in the configuration", s.trials(), least, t.statistic), false
	}
	if s.flaw() != "" {
		return "invalid: " + s.flaw(), false
	}
	value := t.figure(s)
	return fmt.Sprintf("%s (n = %s)", s.Unit.format(value), s.count()), stats.Finite(value) && (t.over && value > bound || !t.over && value < bound)
}

func (t Threshold) figure(s Series) float64 {
	switch values := s.values(); t.statistic {
	case "min":
		return slices.Min(values)
	case "max":
		return slices.Max(values)
	case "mean":
		return stats.Mean(values)
	case "median", "p50":
		return s.estimate().Value
	default:
		percent, _ := strconv.Atoi(t.statistic[1:]) // The form allows only digits.
		return stats.Percentile(values, percent)
	}
}

func (r *Results) thresholdTable() table {
	t := table{Title: "Thresholds", Head: []string{"Threshold", "Series", "Verdict", "Seen"}}
	for _, result := range r.Thresholds {
		t.add(result.verdict(), result.Threshold, result.Series, string(result.verdict()), result.Seen)
	}
	return t
}

func (r ThresholdResult) verdict() Verdict {
	if r.Met {
		return VerdictPassed
	}
	return VerdictFailed
}
