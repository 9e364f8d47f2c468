package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/reports/chart"
)

// measurement is one benchmark's part of the page.
type measurement struct {
	ID, Title     string
	Figures       []figure
	Doubts, Notes []string
	Table         table
}

// figure is a chart or a map of outcomes, with what it means for the reader.
type figure struct {
	// ID is set where the page links to the figure.
	ID, Title, Meaning string
	chart.Chart
	Map *outcomeMap
	// Wide figures fill a row of the page, with their meaning beside them.
	Wide bool
	// headlines are the series in it that may be a headline.
	headlines seriesList
}

// measurements has an entry for every benchmark with series, known or not.
func (r *Results) measurements() []measurement {
	all := []measurement{
		{ID: benchBind, Title: "Binding", Figures: r.bindFigures()},
		{ID: benchIO, Title: "Reading and writing"},
		{ID: benchFailover, Title: "Failover"},
		{ID: benchZone, Title: "Zone conflicts", Figures: r.zoneFigures()},
		{ID: benchOOM, Title: "Memory emptyDir", Figures: r.oomFigures()},
		{ID: benchEvict, Title: "Eviction", Figures: r.evictFigures()},
		{ID: benchWipe, Title: "Wiping", Figures: r.wipeFigures()},
		{ID: benchBurst, Title: "Many claims at once", Figures: r.burstFigures()},
		{ID: benchLifecycle, Title: "A volume's life", Figures: r.lifecycleFigures()},
	}
	for _, s := range r.Benchmarks {
		i := slices.IndexFunc(all, func(m measurement) bool { return m.ID == s.ID })
		if i < 0 {
			i, all = len(all), append(all, measurement{ID: s.ID, Title: "Other measurement"})
		}
		if s.Invalid != "" {
			all[i].Doubts = append(all[i].Doubts, brief(s.name()+" is invalid: "+s.Invalid))
		}
	}
	headlines := r.headlines()
	for i := range all {
		m := &all[i]
		m.Table = r.seriesTable(m.ID)
		if c, ok := r.check(m.ID); ok {
			m.Notes = c.Notes
			if c.Status != Passed && len(m.Doubts) == 0 {
				m.Doubts = []string{brief(joinSet(": ", string(c.Status), c.Reason))}
			}
		}
		m.Figures = slices.DeleteFunc(m.Figures, func(f figure) bool { return f.SVG == "" && f.Map == nil })
		if len(m.Figures) == 0 {
			m.Figures = r.plainFigures(m.ID)
		}
		m.anchor(headlines)
		if n := len(m.Figures); n%2 == 1 && m.ID == benchEvict {
			m.Figures[n-1].Wide = true // The two curves belong side by side.
		} else if n%2 == 1 {
			m.Figures[0].Wide = true
		}
	}
	return slices.DeleteFunc(all, func(m measurement) bool { return len(m.Table.Rows) == 0 })
}

// anchor gives the figure that draws a headline's series the id that the headline links to.
func (m *measurement) anchor(headlines []headline) {
	for _, h := range headlines {
		for i, f := range m.Figures {
			if h.Series != nil && slices.ContainsFunc(f.headlines, func(s Series) bool { return s.key() == h.Series.key() }) {
				m.Figures[i].ID = h.Target()
			}
		}
	}
}

// plainFigures draws series that have no figure of their own, a chart for each unit.
func (r *Results) plainFigures(id string) []figure {
	var units []Unit
	byUnit := map[Unit]seriesList{}
	for _, s := range r.Benchmarks {
		if s.ID == id && s.trials() > 0 {
			if byUnit[s.Unit] == nil {
				units = append(units, s.Unit)
			}
			byUnit[s.Unit] = append(byUnit[s.Unit], s)
		}
	}
	var figures []figure
	for _, unit := range units {
		figures = append(figures, figure{Title: "Samples", Meaning: stripKey, headlines: byUnit[unit], Chart: strips("", byUnit[unit], Series.variant)})
	}
	return figures
}

const stripKey = "Each dot is a sample, and the upright stroke is the median."

// variant tells apart the series of one benchmark.
func (s Series) variant() string { return cmp.Or(joinSet(" ", s.Metric, s.Labels.join(" ")), s.ID) }

func labelled(label Label) func(Series) string {
	return func(s Series) string { return cmp.Or(s.Labels[label], s.Metric) }
}

func (s Series) caption() string { return s.typical() + " · n = " + s.count() }

func axisTitle(what string, unit Unit) string { return joinSet(", in ", what, brief(string(unit))) }

// strips shows every sample, a row for each series.
func strips(what string, list seriesList, label func(Series) string) chart.Chart {
	if len(list) == 0 {
		return chart.Chart{}
	}
	var rows []chart.Row
	for _, s := range list {
		rows = append(rows, chart.Row{
			Label: brief(label(s)), Text: s.caption(), Dots: s.Samples, Colour: chart.First, Marks: []float64{s.estimate().Value},
		})
	}
	return chart.Rows(chart.Axis{Title: axisTitle(what, list[0].Unit)}, rows)
}

// bar is a series' typical figure, with its confidence interval as a whisker.
func bar(s Series, label string, colour chart.Colour, factor float64) chart.Row {
	e := s.estimate()
	return chart.Row{
		Label: brief(label), Text: s.caption(), Low: e.Low * factor, High: e.High * factor,
		Spans: []chart.Span{{To: e.Value * factor, Colour: colour}},
	}
}

// sentences joins those that could be written.
func sentences(parts ...string) string { return oneLine(joinSet(" ", parts...)) }

// words turns a metric such as "node-selected" into a label.
func words(s Series) string { return strings.ReplaceAll(s.Metric, "-", " ") }
