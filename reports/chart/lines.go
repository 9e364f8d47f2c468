package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/plimsoll/plimsoll/reports/stats"
)

const maxPoints = 400

// Point is a place on a chart.
type Point = plotter.XY

// Line is a curve. Points that are not finite are left out.
type Line struct {
	Key
	Points []Point
	// Steps holds each value until the next point.
	Steps  bool
	Dashed bool
}

// Curves draws lines over two linear axes.
func Curves(x, y Axis, lines []Line) Chart {
	return drawLines(y, lines, 220, func(axis *plot.Axis) { x.linear(axis, axis.Max) })
}

// Trend draws lines over a series of runs. X is any rising number, and label names it.
func Trend(y Axis, lines []Line, first, last float64, label func(x float64) string) Chart {
	return drawLines(y, lines, 170, func(axis *plot.Axis) {
		axis.Min, axis.Max = first, max(last, first+1)
		ticks := plot.ConstantTicks{{Value: first, Label: label(first)}, {Value: axis.Max, Label: label(last)}}
		for _, share := range []float64{1.0 / 3, 2.0 / 3} {
			v := first + share*(last-first)
			if !slices.ContainsFunc(ticks, func(t plot.Tick) bool { return t.Label == label(v) }) {
				ticks = append(ticks, plot.Tick{Value: v, Label: label(v)})
			}
		}
		axis.Tick.Marker = ticks
	})
}

func drawLines(y Axis, lines []Line, height vg.Length, setX func(*plot.Axis)) Chart {
	p := newPlot()
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Horizontal.Width, grid.Vertical.Color = Grid, 1, nil
	p.Add(grid)
	var legend []Key
	description := y.Title
	for _, l := range lines {
		points := slices.DeleteFunc(slices.Clone(l.Points), func(p Point) bool { return !stats.Finite(p.X) || !stats.Finite(p.Y) })
		if len(points) == 0 {
			continue
		}
		line := &plotter.Line{XYs: points}
		line.Color, line.Width = l.Colour, 1.6
		if l.Steps {
			// Only a distribution is thinned: a trend would lose its spikes.
			line.XYs, line.StepStyle = thin(points, maxPoints), plotter.PostStep
		}
		if l.Dashed {
			line.Dashes = []vg.Length{5, 3}
		}
		p.Add(line)
		if len(points) <= 40 && !l.Dashed {
			marked := points
			if l.Steps {
				marked = points[1:]
			}
			p.Add(&plotter.Scatter{XYs: marked, GlyphStyle: dot(l.Colour, 2.4)})
		}
		legend, description = append(legend, l.Key), description+". "+l.Name
	}
	if len(legend) == 0 {
		return Chart{}
	}
	setX(&p.X)
	y.linear(&p.Y, p.Y.Max)
	return Chart{svg(p, height, description), legend}
}
