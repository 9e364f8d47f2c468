package chart

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/plimsoll/plimsoll/reports/stats"
)

const trendHeight vg.Length = 170

// Run is a place along a trend. Its Value is any number that rises from run to run.
type Run = plot.Tick

// Reading is a point of a trend, with the words that the page shows for it.
type Reading struct {
	Point
	Text string
	// Changed readings are ringed.
	Changed bool
}

// History is one line of a trend. Readings that are not finite are left out.
type History struct {
	Key
	Readings []Reading
}

// Trend draws histories over a series of runs.
func Trend(y Axis, histories []History, runs []Run) Chart {
	var lines []Line
	for _, h := range histories {
		line := Line{Key: h.Key}
		for _, r := range h.Readings {
			line.Points = append(line.Points, r.Point)
		}
		lines = append(lines, line)
	}
	p, legend, description := plotLines(y, lines)
	if len(legend) == 0 {
		return Chart{}
	}
	p.X.Min, p.X.Max = runs[0].Value, max(runs[len(runs)-1].Value, runs[0].Value+1)
	p.X.Tick.Marker, p.X.Tick.Color = runTicks(runs), Muted
	x, height := p.Transforms(new(p.DataCanvas(frame(draw.NewCanvas(nil, width, trendHeight)))))
	// gonum cannot give a shape a title, so these go over its drawing.
	var marks strings.Builder
	for _, h := range histories {
		for _, r := range h.Readings {
			if !stats.Finite(r.Y) {
				continue
			}
			class := ""
			if r.Changed {
				class = ` class="changed"`
			}
			fmt.Fprintf(&marks, `<circle%s cx="%.1f" cy="%.1f" r="6"><title>%s</title></circle>`,
				class, x(r.X).Points(), (trendHeight - height(r.Y)).Points(), html.EscapeString(r.Text))
		}
	}
	return Chart{svg(p, trendHeight, description, `<g class="readings">`+marks.String()+`</g>`), legend}
}

// runTicks labels the ends, and the runs nearest the thirds if they have room. A tick between two runs would give one the other's date.
func runTicks(runs []Run) plot.ConstantTicks {
	first, last := runs[0], runs[len(runs)-1]
	span, ticks := last.Value-first.Value, plot.ConstantTicks{first, last}
	for _, third := range []float64{first.Value + span/3, last.Value - span/3} {
		near := slices.MinFunc(runs, func(a, b Run) int { return cmp.Compare(math.Abs(a.Value-third), math.Abs(b.Value-third)) })
		if !slices.ContainsFunc(ticks, func(t Run) bool { return math.Abs(t.Value-near.Value) < span/4.5 }) {
			ticks = append(ticks, near)
		}
	}
	return ticks
}
