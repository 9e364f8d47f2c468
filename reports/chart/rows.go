package chart

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/plimsoll/plimsoll/reports/stats"
)

const rowHeight vg.Length = 44

const (
	maxDots = 150
	maxRows = 24
)

// Row is one labelled line of a chart. Whatever is not finite is left out.
type Row struct {
	Label, Text string
	Spans       []Span
	// Dots are single samples, drawn in Colour.
	Dots   []float64
	Colour Colour
	// Low and High are the ends of a whisker, when they differ.
	Low, High float64
	// Marks are upright strokes, for a median or a prediction.
	Marks []float64
}

// Span is a bar.
type Span struct {
	From, To float64
	Colour   Colour
}

func (r Row) values() []float64 {
	values := slices.Concat(r.Dots, r.Marks, []float64{r.High})
	for _, s := range r.Spans {
		values = append(values, s.To)
	}
	return slices.DeleteFunc(values, func(v float64) bool { return !stats.Finite(v) })
}

// Rows draws bars, timelines or strips of samples along one axis. Strips whose
// values span orders of magnitude get a logarithmic one.
func Rows(axis Axis, rows []Row, legend ...Key) Chart {
	if len(rows) == 0 {
		return Chart{}
	}
	if len(rows) > maxRows {
		rows, axis.Title = rows[:maxRows], axis.Title+" (first rows only)"
	}
	least, highest, bars := math.Inf(1), 0.0, false
	var described []string
	for _, r := range rows {
		for _, v := range r.values() {
			if highest = max(highest, v); v > 0 {
				least = min(least, v)
			}
		}
		bars = bars || len(r.Spans) > 0
		described = append(described, r.Label+": "+r.Text)
	}
	p := newPlot()
	axis.linear(&p.X, highest)
	if least = max(least, 0.001); !bars && highest > 30*least {
		p.X.Label.Text += ", logarithmic"
		p.X.Min, p.X.Max = math.Pow(10, math.Floor(math.Log10(least))), 1.2*highest
		p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decades)
	}
	p.Y.Min, p.Y.Max = 0, 1
	p.HideY()
	p.Add(rowPlotter(rows))
	return Chart{svg(p, vg.Length(len(rows))*rowHeight+44, axis.Title+". "+strings.Join(described, ". "), ""), legend}
}

func decades(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	for v := low; v <= high; v *= 10 {
		ticks = append(ticks, plot.Tick{Value: v, Label: tickLabel(v)})
	}
	return ticks
}

// rowPlotter writes each label above its row, which leaves the data the full width of a phone.
type rowPlotter []Row

// Plot implements plot.Plotter.
func (rows rowPlotter) Plot(c draw.Canvas, p *plot.Plot) {
	x := func(v float64) vg.Length { return c.X(p.X.Norm(min(max(v, p.X.Min), p.X.Max))) }
	ink := draw.LineStyle{Color: Ink, Width: 1.25}
	for i, r := range rows {
		top := c.Max.Y - vg.Length(i)*rowHeight
		y := top - 27
		left, right := typeface(Ink, text.XLeft), typeface(Muted, text.XRight)
		note := fit(right, r.Text, 0.6*c.Size().X)
		c.FillText(right, vg.Point{X: c.Max.X, Y: top - 14}, note)
		c.FillText(left, vg.Point{X: c.Min.X, Y: top - 14}, fit(left, r.Label, c.Size().X-right.Width(note)-10))

		bar := func(colour Colour, from, to vg.Length) {
			c.FillPolygon(colour, []vg.Point{{X: from, Y: y - 8}, {X: to, Y: y - 8}, {X: to, Y: y + 8}, {X: from, Y: y + 8}})
		}
		bar(Grid, c.Min.X, c.Max.X)
		for _, s := range r.Spans {
			if stats.Finite(s.From) && stats.Finite(s.To) {
				bar(s.Colour, x(s.From), max(x(s.To), x(s.From)+1.5))
			}
		}
		for n, v := range thin(slices.Sorted(slices.Values(r.Dots)), maxDots) {
			// The golden ratio spreads neighbours evenly, and the same way every time.
			_, spread := math.Modf(0.5 + float64(n)*math.Phi)
			if stats.Finite(v) {
				c.DrawGlyphNoClip(dot(r.Colour, 2.4), vg.Point{X: x(v), Y: y + vg.Length(11*(spread-0.5))})
			}
		}
		if r.High > r.Low && stats.Finite(r.High-r.Low) {
			c.StrokeLine2(ink, x(r.Low), y, x(r.High), y)
			c.StrokeLine2(ink, x(r.Low), y-3, x(r.Low), y+3)
			c.StrokeLine2(ink, x(r.High), y-3, x(r.High), y+3)
		}
		for _, v := range r.Marks {
			if stats.Finite(v) {
				c.StrokeLine2(draw.LineStyle{Color: Ink, Width: 2}, x(v), y-10, x(v), y+10)
			}
		}
	}
}

func dot(colour Colour, radius vg.Length) draw.GlyphStyle {
	style := plotter.DefaultGlyphStyle
	style.Color, style.Radius, style.Shape = colour, radius, draw.CircleGlyph{}
	return style
}

// fit shortens a label to a width.
func fit(style text.Style, label string, room vg.Length) string {
	const longest = 100
	runes := []rune(label)
	for n := min(len(runes), longest); n > 0 && (len(label) > 4*longest || style.Width(label) > room); n-- {
		label = string(runes[:n]) + "…"
	}
	return label
}
