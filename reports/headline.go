package reports

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/plimsoll/plimsoll/reports/stats"
)

// headline is one of the five figures that open a report.
type headline struct {
	Bench, Metric, Title string
	// Series is nil when the run did not measure it.
	Series *Series
	// Context sets the figure beside its counterpart, or says why there is none.
	Context string
}

func (h headline) Value() string {
	switch {
	case h.Series == nil:
		return "not measured"
	case h.Series.flaw() != "":
		return "invalid"
	}
	return h.Series.typical()
}

// Target is the id of the headline's own chart.
func (h headline) Target() string { return "headline-" + h.Bench + "-" + h.Metric }

// Support gives n and the confidence interval.
func (h headline) Support() []string {
	if h.Series == nil {
		return nil
	}
	parts := []string{"n = " + h.Series.count()}
	if e := h.Series.estimate(); e.Confidence > 0 {
		parts = append(parts, "CI "+h.Series.Unit.interval(e))
	}
	return parts
}

func (r *Results) headlines() []headline {
	bound, conflict := r.series(benchBind, "bound"), r.series(benchZone, "conflict")
	byMode := func(all seriesList) func(Series) string {
		return func(s Series) string {
			if s.Labels[LabelMode] != modeImmediate {
				return s.Labels[LabelMode]
			}
			return modeImmediate + around("; ", all.where(LabelMode, modeLate).typical(), " with "+modeLate)
		}
	}
	binding := r.headline(benchBind, "bound", bound.prefer(LabelMode, modeImmediate), byMode(bound))
	if e := r.Environment; e.StorageClass != "" && e.Driver != bundledDriver {
		return append([]headline{binding}, r.classHeadlines()...)
	}
	return []headline{
		binding,
		r.headline(benchZone, "conflict", conflict.prefer(LabelMode, modeImmediate), byMode(conflict)),
		r.headline(benchOOM, "oom-killed", r.series(benchOOM, "oom-killed"), func(Series) string {
			return "Memory emptyDir" + around("; ", r.series(benchOOM, "charged").typical(), " stays charged")
		}),
		r.headline(benchEvict, "event", r.evictions(), func(s Series) string {
			return "Disk emptyDir" + around("; kubelet stats period ", s.Labels[LabelPeriod], "")
		}),
		r.headline(benchWipe, "fill", r.largestFill(), func(s Series) string {
			return "One random pass" + around(" over ", s.Labels[LabelSize], "") + around("; ", r.fillRatios(s), "")
		}),
	}
}

const bundledDriver = "lvm"

// classHeadlines take the place of the figures that are about Kubernetes, or about the bundled driver.
func (r *Results) classHeadlines() []headline {
	io := func(metric string) headline {
		all := r.series(benchIO, metric)
		return r.headline(benchIO, metric, all.where(LabelVolume, "filesystem"), func(s Series) string {
			tail := ""
			if p99 := s.Summarize().P99; p99 != nil && !s.Unit.higherIsBetter() {
				tail = "p99 " + s.Unit.format(*p99)
			}
			return joinSet("; ", "Filesystem", tail, around("", all.where(LabelVolume, NodeDisk).typical(), " on the node's disk"))
		})
	}
	return []headline{
		io("fdatasync"), io("random-write"), io("sequential-read"),
		r.headline(benchFailover, "readable", r.series(benchFailover, "readable").prefer(LabelCause, "drain"), func(s Series) string {
			return around("After a ", s.Labels[LabelCause], "")
		}),
	}
}

func (r *Results) headline(bench, metric string, found seriesList, context func(Series) string) headline {
	h := headline{Bench: bench, Metric: metric, Title: seriesTitles[bench+" "+metric]}
	if len(found) > 0 {
		h.Series, h.Context = &found[0], brief(cmp.Or(found[0].flaw(), context(found[0])))
	} else if c, ok := r.check(bench); ok && c.Status != Passed {
		h.Context = brief(joinSet(": ", string(c.Status), c.Reason))
	}
	return h
}

// evictions lists the eviction times, longest period first: that is the one most clusters have.
func (r *Results) evictions() seriesList {
	period := func(s Series) time.Duration {
		d, _ := time.ParseDuration(s.Labels[LabelPeriod]) // An unreadable period sorts last.
		return d
	}
	events := r.series(benchEvict, "event")
	slices.SortStableFunc(events, func(a, b Series) int { return cmp.Compare(period(b), period(a)) })
	return events
}

func (r *Results) largestFill() seriesList {
	fills := r.series(benchWipe, "fill").where(LabelMethod, methodOnePass).prefer(LabelType, "Thick")
	if len(fills) == 0 {
		return nil
	}
	sizes := fills.sizes(LabelSize)
	return fills.where(LabelSize, sizes[len(sizes)-1])
}

// fillRatios sets a fill beside the references taken on the same type and size of volume.
func (r *Results) fillRatios(fill Series) string {
	peers := r.series(benchWipe, "fill").where(LabelType, fill.Labels[LabelType]).where(LabelSize, fill.Labels[LabelSize])
	ratio := func(method, format string, factor float64) string {
		for _, peer := range peers.where(LabelMethod, method) {
			if v := fill.estimate().Value / peer.estimate().Value; stats.Finite(v) && v > 0 && peer.flaw() == "" {
				return fmt.Sprintf(format, v*factor)
			}
		}
		return ""
	}
	return joinSet(" and ", ratio(methodShred, "%.1f× shred", 1), ratio(methodCeiling, "%.0f%% of the ceiling", 100))
}

// caveat warns against reading too much into a default run.
func (r *Results) caveat() string {
	if r.Full || len(r.Benchmarks) == 0 {
		return ""
	}
	return "This run took few samples, so its intervals are wide. Use --full for figures to quote."
}
