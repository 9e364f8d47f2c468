package reports

import (
	"cmp"
	"fmt"
	"math"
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
	Runs     []trendRun
	Figures  []figure
	Note     string
	Failures table
	Table    table
}

type trendRun struct {
	Title string
	Tone  Verdict
}

func newTrend(runs []*Results) *trend {
	if len(runs) < 2 {
		return nil
	}
	names := make([]string, len(runs))
	t := &trend{Table: table{Head: []string{"Run", "Target", "Outcome", "Checks"}}}
	for i, r := range runs {
		names[i] = cmp.Or(date(r.Started), "run "+strconv.Itoa(i+1))
		o := r.outcome()
		t.Runs = append(t.Runs, trendRun{names[i] + ", " + r.Environment.lineage() + ": " + o.Word, o.Verdict})
		t.Table.add(o.Verdict, names[i], r.Environment.target(), o.Word, checks(r.Checks).Tally())
	}
	slices.Reverse(t.Table.Rows)
	t.Span = fmt.Sprintf("%d runs, from %s to %s", len(runs), names[0], names[len(runs)-1])
	t.Failures = failureHistory(runs, names)
	t.draw(runs)
	return t
}

// lineage names the runs that belong on one line: a nightly matrix has several.
func (e Environment) lineage() string {
	version := strings.Split(e.Kubernetes, ".")
	return brief(cmp.Or(joinSet(", ", e.Driver, strings.Join(version[:min(2, len(version))], "."), e.Engine), "unknown"))
}

// history is one series across the runs, with a line for each lineage.
type history struct {
	name   string
	unit   Unit
	points map[string][]chart.Point
}

func (t *trend) draw(runs []*Results) {
	x, label := func(i int) float64 { return float64(i + 1) }, func(x float64) string { return fmt.Sprintf("run %.0f", x) }
	if first, last := runs[0].Started, runs[len(runs)-1].Started; allDated(runs) && last.After(first) {
		layout := time.DateOnly
		if last.Sub(first) < 72*time.Hour {
			layout = "Jan 2 15:04"
		}
		x = func(i int) float64 { return float64(runs[i].Started.Unix()) }
		label = func(x float64) string { return time.Unix(int64(x), 0).UTC().Format(layout) }
	}
	histories, lineages := collectHistories(runs, x)
	if len(histories) > maxTrendFigures {
		t.Note = fmt.Sprintf("Only the first %d of %d series are drawn.", maxTrendFigures, len(histories))
	}
	for _, h := range histories[:min(len(histories), maxTrendFigures)] {
		var lines []chart.Line
		for i, name := range lineages {
			lines = append(lines, chart.Line{Name: name, Colour: chart.Nth(i), Points: h.points[name]})
		}
		axis := chart.Axis{Title: axisTitle("Median", h.unit)}
		if h.unit == Ratio {
			axis = chart.Axis{Title: "Rate", Max: 1}
		}
		if c := chart.Trend(axis, lines, x(0), x(len(runs)-1), label); c.SVG != "" {
			t.Figures = append(t.Figures, figure{Title: brief(h.name), Chart: c})
		}
	}
}

// collectHistories follows the series that are headlines or that compare judges, the newest run's first.
func collectHistories(runs []*Results, x func(run int) float64) (histories []*history, lineages []string) {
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
				byKey[key] = &history{s.name(), s.Unit, map[string][]chart.Point{}}
				histories = append(histories, byKey[key])
			}
		}
	}
	for i, r := range runs {
		lineage := r.Environment.lineage()
		if !slices.Contains(lineages, lineage) {
			lineages = append(lineages, lineage)
		}
		for _, s := range r.Benchmarks {
			if h := byKey[s.key()]; h != nil {
				point := chart.Point{X: x(i), Y: math.NaN()}
				if s.flaw() == "" {
					point.Y = s.estimate().Value
				}
				h.points[lineage] = append(h.points[lineage], point)
			}
		}
	}
	return histories, lineages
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
