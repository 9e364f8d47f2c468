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
	p, legend, description := plotLines(y, lines)
	if len(legend) == 0 {
		return Chart{}
	}
	x.linear(&p.X, p.X.Max)
	return Chart{svg(p, 220, description, ""), legend}
}

// plotLines leaves the x axis to its caller. The legend has only the lines that have points.
func plotLines(y Axis, lines []Line) (p *plot.Plot, legend []Key, description string) {
	p = newPlot()
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Horizontal.Width, grid.Vertical.Color = Grid, 1, nil
	p.Add(grid)
	description = y.Title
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
	y.linear(&p.Y, p.Y.Max)
	return p, legend, description
}
