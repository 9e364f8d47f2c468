package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plimsoll/plimsoll/reports/chart"
)

// maxTrendFigures keeps the page usable however many series the runs have had.
const maxTrendFigures = 60

// trend is the history of several runs, oldest first.
type trend struct {
	Span     string
	Events   []event
	Leads    []lead
	Runs     []trendRun
	Figures  []figure
	Note     string
	Failures table
	Table    table
	// Earlier counts the events that are left out.
	Earlier int
}

type trendRun struct {
	Title string
	Tone  Verdict
}

// timeLine is the runs of a trend, and what they are called.
type timeLine struct {
	runs            []*Results
	names, lineages []string
}

func newTimeLine(runs []*Results) timeLine {
	l := timeLine{runs: runs}
	for i, r := range runs {
		l.names = append(l.names, cmp.Or(date(r.Started), "run "+strconv.Itoa(i+1)))
		if lineage := r.Environment.lineage(); !slices.Contains(l.lineages, lineage) {
			l.lineages = append(l.lineages, lineage)
		}
	}
	return l
}

// label is a run's name, with its lineage if there are several.
func (l timeLine) label(run int) string {
	if len(l.lineages) == 1 {
		return l.names[run]
	}
	return l.names[run] + ", " + l.runs[run].Environment.lineage()
}

// axis places the runs by date, or evenly if they cannot all be dated.
func (l timeLine) axis() []chart.Run {
	span, layout := l.runs[len(l.runs)-1].Started.Sub(l.runs[0].Started), time.DateOnly
	if span < 72*time.Hour {
		layout = "Jan 2 15:04"
	}
	dated := allDated(l.runs) && span > 0
	places := make([]chart.Run, len(l.runs))
	for i, r := range l.runs {
		places[i] = chart.Run{Value: float64(i + 1), Label: "run " + strconv.Itoa(i+1)}
		if dated {
			places[i] = chart.Run{Value: float64(r.Started.Unix()), Label: r.Started.UTC().Format(layout)}
		}
	}
	return places
}

func newTrend(runs []*Results) *trend {
	if len(runs) < 2 {
		return nil
	}
	l := newTimeLine(runs)
	t := &trend{Table: table{Head: []string{"Run", "Target", "Outcome", "Checks"}}}
	for i, r := range runs {
		o := r.outcome()
		t.Runs = append(t.Runs, trendRun{l.label(i) + ": " + o.Word, o.Verdict})
		t.Table.add(o.Verdict, l.names[i], r.Environment.target(), o.Word, checks(r.Checks).Tally())
	}
	slices.Reverse(t.Table.Rows)
	t.Span = fmt.Sprintf("%d runs, from %s to %s", len(runs), l.names[0], l.names[len(runs)-1])
	t.Failures = failureHistory(runs, l.names)

	histories := collectHistories(runs)
	if len(histories) > maxTrendFigures {
		t.Note = fmt.Sprintf("Only the first %d of %d series are followed.", maxTrendFigures, len(histories))
		histories = histories[:maxTrendFigures]
	}
	axis := l.axis()
	for _, h := range histories {
		if f := l.figure(h, axis); f.SVG != "" {
			t.Figures = append(t.Figures, f)
		}
	}
	events := l.events(histories)
	t.Events, t.Earlier = events[:min(len(events), maxEvents)], max(0, len(events)-maxEvents)
	t.Leads = firstLeads(eventLeads(events), "earlier change", "changes")
	return t
}

// lineage names the runs that belong on one line: a nightly matrix has several.
func (e Environment) lineage() string {
	version := strings.Split(e.Kubernetes, ".")
	return brief(cmp.Or(joinSet(", ", e.Driver, strings.Join(version[:min(2, len(version))], "."), e.Engine), "unknown"))
}

// history is one series across the runs, with a line for each lineage.
type history struct {
	id       string
	newest   Series
	readings map[string][]reading
	shifts   map[string][]shift
}

func (l timeLine) figure(h *history, axis []chart.Run) figure {
	unit := h.newest.Unit
	var lines []chart.History
	for i, lineage := range l.lineages {
		line := chart.History{Name: lineage, Colour: chart.Nth(i)}
		for _, r := range h.readings[lineage] {
			line.Readings = append(line.Readings, chart.Reading{
				X: axis[r.run].Value, Y: r.value, Text: l.label(r.run) + ": " + unit.format(r.value),
				Changed: slices.ContainsFunc(h.shifts[lineage], func(s shift) bool { return s.run == r.run }),
			})
		}
		lines = append(lines, line)
	}
	y := chart.Axis{Title: axisTitle("Median", unit)}
	if unit == Ratio {
		y = chart.Axis{Title: "Rate", Max: 1}
	}
	return figure{ID: h.id, Title: h.newest.title(), Chart: chart.Trend(y, lines, axis)}
}

// collectHistories follows the series that are headlines or that compare judges, the newest run's first.
func collectHistories(runs []*Results) (histories []*history) {
	byKey := map[string]*history{}
	for _, r := range slices.Backward(runs) {
		followed := slices.DeleteFunc(slices.Clone(r.Benchmarks), func(s Series) bool { return s.gate().factor == 0 })
		for _, h := range slices.Backward(r.headlines()) {
			if h.Series != nil {
				followed = slices.Insert(followed, 0, *h.Series)
			}
		}
		for _, s := range followed {
			if key := s.key(); byKey[key] == nil {
				byKey[key] = &history{fmt.Sprintf("history-%d", len(histories)+1), s, map[string][]reading{}, map[string][]shift{}}
				histories = append(histories, byKey[key])
			}
		}
	}
	for i, r := range runs {
		lineage := r.Environment.lineage()
		for _, s := range r.Benchmarks {
			if h := byKey[s.key()]; h != nil && s.flaw() == "" && s.trials() > 0 {
				h.readings[lineage] = append(h.readings[lineage], reading{s, i, s.estimate().Value})
			}
		}
	}
	for _, h := range histories {
		for lineage, readings := range h.readings {
			if h.newest.gate().factor > 0 {
				h.shifts[lineage] = shifts(readings)
			}
		}
	}
	return histories
}

// failureHistory lists the checks that ever failed, most often first.
func failureHistory(runs []*Results, names []string) table {
	type record struct {
		id, last, latest string
		failed, ran      int
	}
	var records []*record
	byID := map[string]*record{}
	for i, r := range runs {
		for _, c := range r.Checks {
			if byID[c.ID] == nil {
				byID[c.ID] = &record{id: c.ID}
				records = append(records, byID[c.ID])
			}
			rec := byID[c.ID]
			rec.latest = c.standing()
			if c.Status == Failed {
				rec.failed, rec.last = rec.failed+1, names[i]
			}
			if c.Status == Failed || c.Status == Passed {
				rec.ran++
			}
		}
	}
	slices.SortStableFunc(records, func(a, b *record) int { return cmp.Compare(b.failed, a.failed) })
	t := table{Title: "Checks that have failed", Head: []string{"Check", "Failed in", "Last failed", "Latest status"}}
	for _, rec := range records {
		if rec.failed > 0 {
			t.add("", rec.id, fmt.Sprintf("%d of %s", rec.failed, plural(rec.ran, "run")), rec.last, rec.latest)
		}
	}
	return t
}
