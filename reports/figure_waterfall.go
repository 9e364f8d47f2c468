package reports

import (
	"slices"

	"github.com/plimsoll/plimsoll/reports/chart"
)

// party is who spends the time of a phase.
type party struct {
	chart.Key
	// spent ends a sentence on a wait.
	spent string
}

var (
	byDriver     = party{chart.Key{Name: "driver", Colour: chart.First}, "which the driver's provisioner spent"}
	byKubernetes = party{chart.Key{Name: "Kubernetes", Colour: chart.Second}, "which Kubernetes spent"}
	byBoth       = party{chart.Key{Name: "both", Colour: chart.Reference}, "which the driver and Kubernetes share"}
)

type phase struct {
	metric string
	party  party
}

// phasesOf gives a mode's phases in the order in which each leads to the next. Their medians cannot give
// that order: they come from several watches, and two that changed places would swap their time.
func phasesOf(mode string) []phase {
	if mode == modeLate {
		return []phase{
			{"node-selected", byKubernetes}, {"provisioner-annotated", byKubernetes}, {"volume-created", byDriver},
			{"bound", byKubernetes}, {"pod-scheduled", byKubernetes}, {"pod-running", byBoth},
		}
	}
	// No scheduler sees an Immediate claim, so it is the provisioner that selects a node.
	// The pod is timed in trials of its own, in which it waits for a provisioning that is not timed.
	return []phase{
		{"provisioner-annotated", byKubernetes}, {"node-selected", byDriver}, {"volume-created", byDriver},
		{"bound", byKubernetes}, {"pod-scheduled", byBoth}, {"pod-running", byBoth},
	}
}

func (r *Results) waterfalls() (figures []figure) {
	for _, mode := range slices.Sorted(slices.Values(r.series(benchBind, "bound", "pod-running").distinct(LabelMode))) {
		figures = append(figures, r.waterfall(mode))
	}
	return figures
}

// waterfall has no chart if fewer than two phases were timed.
func (r *Results) waterfall(mode string) figure {
	var rows []chart.Row
	var reached, longest float64
	var slowest string
	var unit Unit
	for _, p := range phasesOf(mode) {
		found := r.series(benchBind, p.metric).where(LabelMode, mode)
		if len(found) == 0 {
			continue
		}
		s := found[0]
		at := s.estimate().Value
		rows, unit = append(rows, chart.Row{
			Label: words(s) + " (" + p.party.Name + ")", Text: s.caption(),
			Spans: []chart.Span{{From: min(reached, at), To: at, Colour: p.party.Colour}},
		}), s.Unit
		if at-reached > longest && !notFinite(at) {
			longest, slowest = at-reached, "“"+words(s)+"”: "+s.Unit.format(at-reached)+", "+p.party.spent
		}
		if reached = max(reached, at); p.metric == "pod-scheduled" {
			reached = at // The pod's trials may have been quicker than the claim's.
		}
	}
	if len(rows) < 2 {
		return figure{}
	}
	aside := "The pod comes from other trials, so its wait to be scheduled may include the provisioner's."
	if mode == modeLate {
		aside = "The scheduler looks for the finished binding once a second, so a faster driver may not start the pod any sooner."
	}
	return figure{
		Title: brief(joinSet(": ", "Where the time goes", mode)),
		Meaning: sentences("Each bar ends at the median time from the claim's creation.", around("The longest wait is the one for ", slowest, "."),
			aside, "A pod's start includes the driver's attach and mount."),
		Chart: chart.Rows(chart.Axis{Title: axisTitle("Time since the claim was created", unit)}, rows, byDriver.Key, byKubernetes.Key, byBoth.Key),
	}
}
