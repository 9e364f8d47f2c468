package reports

import (
	"cmp"

	"github.com/plimsoll/plimsoll/reports/chart"
)

func (r *Results) bindFigures() []figure {
	bound := r.series(benchBind, "bound")
	return append([]figure{{
		Title: "From a new claim to Bound", headlines: bound,
		Chart: strips("Time", bound, labelled(LabelMode)),
		Meaning: sentences(
			around("On an idle cluster, half of Immediate claims have their volume within ", bound.where(LabelMode, modeImmediate).typical(), "."),
			around("A claim that waits for its pod takes ", bound.where(LabelMode, modeLate).typical(), ", since the scheduler must choose a node first."),
			stripKey),
	}}, r.waterfalls()...)
}

func (r *Results) burstFigures() []figure {
	claims := func(s Series) string { return cmp.Or(around("", s.Labels[LabelClaims], " claims"), s.Metric) }
	return []figure{{
		Title: "Until the whole burst is Bound", Chart: strips("Time", r.series(benchBurst, "all-bound"), claims),
		Meaning: "This is the wait when a large workload asks for all its volumes together. The API rate limit of the provisioner " +
			"is usually the first to bite, and that of the controller manager the next. Each dot is a burst.",
	}, {
		Title: "Each claim in a burst", Chart: strips("Time", r.series(benchBurst, "bound"), claims),
		Meaning: "An even spread is a queue: the last claim waits for all before it. The claims of one burst count as one draw in the confidence interval.",
	}}
}

func (r *Results) lifecycleFigures() []figure {
	return []figure{{
		Title:   "Expand, snapshot, restore and delete",
		Chart:   strips("Time", r.series(benchLifecycle, "expand", "snapshot", "restore", "delete"), words),
		Meaning: "Allow at least this long for each step in a backup or a resize; larger and fuller volumes can take longer. " + stripKey,
	}}
}

func (r *Results) zoneFigures() []figure {
	conflicts := r.series(benchZone, "conflict")
	var rows []chart.Row
	legend := []chart.Key{{Name: "Measured, with its 95% interval", Colour: chart.First}}
	for _, s := range conflicts {
		row := bar(s, labelled(LabelMode)(s), chart.First, 100)
		if s.Predicted != nil {
			row.Marks, row.Text = []float64{100 * *s.Predicted}, row.Text+" · predicted "+Ratio.format(*s.Predicted)
			legend = append(legend[:1], chart.Key{Name: "Predicted (upright stroke)", Colour: chart.Ink})
		}
		rows = append(rows, row)
	}
	reported := r.series(benchZone, "reported")
	return []figure{{
		Title: "Pods stuck in another zone than their volume", headlines: conflicts,
		Chart: chart.Rows(chart.Axis{Title: "Share of pods, in %", Max: 100}, rows, legend...),
		Meaning: sentences(
			around("Immediate binding places the volume before the pod's zone is known, which stranded ", conflicts.where(LabelMode, modeImmediate).typical(), " of pods."),
			around("WaitForFirstConsumer stranded ", conflicts.where(LabelMode, modeLate).typical(), "."),
			"Storage that is tied to a zone should use WaitForFirstConsumer."),
	}, {
		Title: "Until the scheduler reports the conflict", Chart: strips("Time", reported, labelled(LabelMode)),
		Meaning: sentences(around("The pod's condition names the cause after ", reported.typical(), "."),
			"Waiting longer does not help: the pod stays Pending until it or the volume is replaced."),
	}}
}
