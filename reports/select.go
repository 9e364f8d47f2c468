package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// The benchmarks and label values that have renderings of their own.
const (
	benchBind      = "bench-bind-idle"
	benchBurst     = "bench-bind-burst"
	benchLifecycle = "bench-lifecycle"
	benchZone      = "bench-zone-conflict"
	benchOOM       = "bench-emptydir-oom"
	benchEvict     = "bench-evict"
	benchWipe      = "bench-wipe"
	benchIO        = "bench-io"
	benchFailover  = "bench-failover"

	modeImmediate = "Immediate"
	modeLate      = "WaitForFirstConsumer"

	methodOnePass = "RandomFillSinglePass"
	methodDiscard = "Discard"
	methodShred   = "shred"
	methodCeiling = "ceiling"
)

// key identifies a series across runs.
func (s Series) key() string { return fmt.Sprintf("%q %q %q %q", s.ID, s.Metric, s.Labels, s.Unit) }

// name reads "bench-bind-idle bound mode=Immediate".
func (s Series) name() string { return oneLine(joinSet(" ", s.ID, s.Metric, s.Labels.join(" "))) }

func (l Labels) join(separator string) string {
	var pairs []string
	for _, label := range slices.Sorted(maps.Keys(l)) {
		pairs = append(pairs, string(label)+"="+l[label])
	}
	return joinSet(separator, pairs...)
}

// reference reports whether the series measures the host, as a yardstick for the driver.
func (s Series) reference() bool {
	return s.Labels[LabelMethod] == methodShred || s.Labels[LabelMethod] == methodCeiling || s.Labels[LabelVolume] == NodeDisk
}

func (r *Results) check(id string) (Check, bool) {
	if i := slices.IndexFunc(r.Checks, func(c Check) bool { return c.ID == id }); i >= 0 {
		return r.Checks[i], true
	}
	return Check{}, false
}

type seriesList []Series

// series finds the series of a benchmark that have trials, in the order of the metrics.
func (r *Results) series(id string, metrics ...string) seriesList {
	var found seriesList
	for _, metric := range metrics {
		for _, s := range r.Benchmarks {
			if s.ID == id && s.Metric == metric && s.trials() > 0 {
				found = append(found, s)
			}
		}
	}
	return found
}

func (l seriesList) where(label Label, value string) seriesList {
	return slices.DeleteFunc(slices.Clone(l), func(s Series) bool { return s.Labels[label] != value })
}

// prefer narrows the list to a label's value, unless that would leave nothing.
func (l seriesList) prefer(label Label, value string) seriesList {
	if narrowed := l.where(label, value); len(narrowed) > 0 {
		return narrowed
	}
	return l
}

// distinct lists a label's values as they first appear.
func (l seriesList) distinct(label Label) []string {
	var values []string
	for _, s := range l {
		if !slices.Contains(values, s.Labels[label]) {
			values = append(values, s.Labels[label])
		}
	}
	return values
}

// sizes lists the values of a label such as "64Mi", smallest first and "none" last.
func (l seriesList) sizes(label Label) []string {
	parse := func(size string) uint64 {
		n, err := humanize.ParseBytes(size)
		if err != nil {
			return math.MaxUint64
		}
		return n
	}
	values := l.distinct(label)
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(parse(a), parse(b)) })
	return values
}

func (l seriesList) typical() string {
	if len(l) == 0 {
		return ""
	}
	return l[0].typical()
}
