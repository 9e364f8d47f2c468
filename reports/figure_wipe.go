package reports

import (
	"slices"

	"github.com/plimsoll/plimsoll/reports/chart"
)

func (r *Results) wipeFigures() []figure {
	var figures []figure
	fills := r.series(benchWipe, "fill")
	for _, kind := range fills.distinct(LabelType) {
		ofKind := fills.where(LabelType, kind)
		for _, size := range slices.Backward(ofKind.sizes(LabelSize)) {
			figures = append(figures, r.fillFigure(joinSet(" ", size, kind), ofKind.where(LabelSize, size)))
		}
	}
	volume := func(s Series) string {
		return joinSet(" ", s.Labels[LabelMethod], s.Labels[LabelSize], s.Labels[LabelType])
	}
	during := r.series(benchWipe, "bound-during-wipe")
	if len(during) > 0 {
		during = append(during, r.series(benchBind, "bound").where(LabelMode, modeImmediate)...)
	}
	return append(figures, figure{
		Title: "From deleting the claim to free space", Chart: strips("Time", r.series(benchWipe, "reclaim"), volume),
		Meaning: "No other claim can have the space until the wipe ends. " + stripKey,
	}, figure{
		Title: "Binding while a wipe runs",
		Chart: strips("Claim to Bound", during, func(s Series) string {
			if s.ID == benchBind {
				return "Idle"
			}
			return "During a wipe"
		}),
		Meaning: "This is what one tenant's deletion costs another who asks for a volume at that moment.",
	})
}

func (r *Results) fillFigure(volume string, fills seriesList) figure {
	var rows []chart.Row
	// A discard writes nothing, and on its scale the other bars would vanish.
	axis := chart.Axis{Title: axisTitle("Volume size over time", fills[0].Unit)}
	for _, s := range fills {
		if e := s.estimate(); s.Labels[LabelMethod] != methodDiscard && !notFinite(e.Value) {
			axis.Max = max(axis.Max, 1.05*e.Value, 1.05*e.High)
		}
	}
	for _, s := range fills {
		colour := chart.First
		if s.reference() {
			colour = chart.Reference
		}
		row := bar(s, labelled(LabelMethod)(s), colour, 1)
		if axis.Max > 0 && s.estimate().Value > axis.Max {
			row.Label, row.Low, row.High = row.Label+" (off the scale)", 0, 0
		}
		rows = append(rows, row)
	}
	ratios := ""
	if onePass := fills.where(LabelMethod, methodOnePass); len(onePass) > 0 {
		ratios = r.fillRatios(onePass[0])
	}
	return figure{
		Title: brief("Wipe speed" + around(": ", volume, " volume")), headlines: fills,
		Chart: chart.Rows(axis, rows, chart.Key{Name: "The driver", Colour: chart.First}, chart.Key{Name: "Reference", Colour: chart.Reference}),
		Meaning: sentences(around("One random pass runs at ", ratios, "."),
			"The ceiling is the speed at which the device takes plain writes. Divide a volume's size by a bar to estimate its wipe."),
	}
}
