// Package chart draws inline SVG with gonum/plot. Its colours are CSS variables,
// so one drawing serves light, dark and print, and needs no script.
package chart

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"math"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// width is narrow enough for the text to stay legible when scaled to a phone.
const width vg.Length = 440

// Colour is a role that the page's style sheet gives a value, as --c0, --c1 and so on.
type Colour uint8

// The colours. Those from First on tell series apart.
const (
	Ink Colour = iota
	Muted
	Grid
	Reference
	Bad
	First
	Second
	Third
	Fourth
	Fifth
	Sixth
)

// Nth is the colour of the nth series.
func Nth(n int) Colour { return First + Colour(n%int(Sixth-First+1)) }

// RGBA makes the role a placeholder colour, which svg later swaps for its variable.
func (c Colour) RGBA() (r, g, b, a uint32) { return color.Gray{Y: uint8(c) + 1}.RGBA() }

// Chart is a drawing, and the legend that the page sets beside it.
type Chart struct {
	SVG    template.HTML
	Legend []Key
}

// Key is an entry of a legend.
type Key struct {
	Name   string
	Colour Colour
}

// Axis says how values are laid along one side of a chart.
type Axis struct {
	Title string
	// Max, when set, fixes the end of the axis.
	Max float64
}

func typeface(colour Colour, x text.XAlignment) text.Style {
	return text.Style{
		Color: colour, XAlign: x, Handler: plot.DefaultTextHandler,
		Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: 12},
	}
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		face := typeface(Muted, 0).Font
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = face, Muted, 4
		axis.Tick.Label.Font, axis.Tick.Label.Color = face, Muted
		axis.Color, axis.Tick.Color = Grid, Grid
		axis.Width, axis.Tick.Length, axis.Padding = 1, 4, 0
	}
	return p
}

// linear runs from zero, so that lengths can be compared.
func (a Axis) linear(axis *plot.Axis, highest float64) {
	axis.Label.Text, axis.Min, axis.Max = a.Title, 0, a.Max
	if a.Max <= 0 {
		axis.Max = max(1.05*highest, 0.001)
	}
	axis.Tick.Marker = plot.TickerFunc(roundTicks)
}

// roundTicks steps by 1, 2 or 5 times a power of ten, without minor ticks.
func roundTicks(low, high float64) []plot.Tick {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 6 {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for i := range 7 {
		if v := low + float64(i)*step; v <= high {
			ticks = append(ticks, plot.Tick{Value: v, Label: tickLabel(v)})
		}
	}
	return ticks
}

func tickLabel(v float64) string {
	if v >= 1000 && v < 1e7 {
		return humanize.Commaf(math.Round(v))
	}
	return fmt.Sprintf("%.4g", v)
}

var (
	// Quotes in text are escaped, so this matches only real attributes.
	styleAttribute = regexp.MustCompile(`style="[^"]*"`)
	themed         = func() *strings.Replacer {
		pairs := []string{"font-family:Liberation Sans;", "", "font-variant:normal;", "", "font-weight:normal;", "", "font-style:normal;", ""}
		for c := range Sixth + 1 {
			pairs = append(pairs, "#"+strings.Repeat(fmt.Sprintf("%02X", int(c)+1), 3), fmt.Sprintf("var(--c%d)", c))
		}
		return strings.NewReplacer(pairs...)
	}()
)

// frame leaves room for the labels at the ends of the axes.
func frame(c draw.Canvas) draw.Canvas { return draw.Crop(c, 4, -8, 0, -4) }

// svg draws the plot, and over it the markup in overlay.
func svg(p *plot.Plot, height vg.Length, description, overlay string) template.HTML {
	canvas := vgsvg.New(width, height)
	p.Draw(frame(draw.New(canvas)))
	var document strings.Builder
	_, _ = canvas.WriteTo(&document) // A Builder cannot fail.
	_, body, _ := strings.Cut(document.String(), "<g ")
	body, _, _ = strings.CutLast(body, "</svg>")
	return template.HTML(fmt.Sprintf(`<svg viewBox="0 0 %g %g" role="img" aria-label="%s"><g %s%s</svg>`,
		width.Points(), height.Points(), html.EscapeString(description), styleAttribute.ReplaceAllStringFunc(body, themed.Replace), overlay))
}

// thin keeps at most n evenly spaced items, and both ends.
func thin[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(n-1)]
	}
	return kept
}
