package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/plimsoll/plimsoll/reports/chart"
)

func (r *Results) oomFigures() []figure {
	killed, outlives := r.series(benchOOM, "oom-killed"), r.series(benchOOM, "outlives")
	var held []chart.Row
	for _, s := range r.series(benchOOM, "shmem", "page-cache") {
		colour := chart.First
		if s.Metric != "shmem" {
			colour = chart.Reference
		}
		held = append(held, bar(s, joinSet(": ", around("", s.Labels[LabelMedium], " emptyDir"), words(s)), colour, 1))
	}
	return []figure{{
		Title: "What follows a write past the memory limit", Chart: timeline(r.series(benchOOM, "state")),
		Meaning: sentences("Files in a Memory emptyDir count as the pod's memory.",
			around("After the kill, ", r.series(benchOOM, "charged").typical(), " was still charged to the pod."),
			"A restart does not empty the volume, so the new container can fail too."),
	}, {
		Title: "How each write ends", Map: newOutcomeMap(r.series(benchOOM, "sweep")),
		Meaning: "Each cell says how much was written before the end. Set sizeLimit well below the memory limit. A full volume then gives the program an error (ENOSPC) that it can handle, and not a kill.",
	}, {
		Title: "Where the written bytes are counted", Chart: chart.Rows(chart.Axis{Title: axisTitle("Memory", MiB)}, held),
		Meaning: "Both kinds of volume raise a container's memory use. The kernel can drop a disk volume's cache when it needs room, " +
			"but without swap it cannot drop shmem. That is the counter to watch.",
	}, {
		Title: "From the write to OOMKilled", headlines: killed, Chart: strips("Time", killed, func(Series) string { return "OOMKilled is reported" }),
		Meaning: sentences(around("The pod's status shows the kill ", killed.typical(), " after the write starts."), stripKey),
	}, {
		Title: "How long an emptyDir outlives its pod", Chart: strips("Time", outlives, func(s Series) string { return cmp.Or(s.Labels[LabelMedium], "Until it is gone") }),
		Meaning: sentences(around("The volume stays on the node for ", outlives.typical(), " after the containers stop."), stripKey),
	}}
}

// timeline draws the states that each trial's container went through.
func timeline(list seriesList) chart.Chart {
	const maxTrialsDrawn = 5
	if len(list) == 0 || len(list[0].Samples) == 0 || len(list[0].Outcomes) != len(list[0].Samples) {
		return chart.Chart{}
	}
	s := list[0]
	var legend []chart.Key
	known := map[string]chart.Colour{"Running": chart.First, "OOMKilled": chart.Bad, "CrashLoopBackOff": chart.Reference}
	spare := []chart.Colour{chart.Second, chart.Fourth, chart.Fifth, chart.Sixth}
	colour := func(state string) chart.Colour {
		state = brief(state)
		i := slices.IndexFunc(legend, func(k chart.Key) bool { return k.Name == state })
		if i < 0 {
			key := chart.Key{Name: state, Colour: known[state]}
			if key.Colour == chart.Ink {
				key.Colour, spare = spare[0], append(spare[1:], spare[0])
			}
			i, legend = len(legend), append(legend, key)
		}
		return legend[i].Colour
	}
	trials := map[int][]int{}
	for i := range s.Samples {
		trial := 0
		if i < len(s.Groups) {
			trial = s.Groups[i]
		}
		trials[trial] = append(trials[trial], i)
	}
	end := 1.12 * slices.Max(s.Samples)
	var rows []chart.Row
	for n, trial := range slices.Sorted(maps.Keys(trials))[:min(len(trials), maxTrialsDrawn)] {
		events := trials[trial]
		slices.SortStableFunc(events, func(a, b int) int { return cmp.Compare(s.Samples[a], s.Samples[b]) })
		row := chart.Row{Label: fmt.Sprintf("Trial %d of %d", n+1, len(trials))}
		// Each state is drawn to the end, and the next one covers it.
		for _, i := range events {
			row.Spans = append(row.Spans, chart.Span{From: s.Samples[i], To: end, Colour: colour(s.Outcomes[i])})
			row.Text = brief(s.Outcomes[i]) + " from " + s.Unit.format(s.Samples[i])
		}
		rows = append(rows, row)
	}
	return chart.Rows(chart.Axis{Title: axisTitle("Time since the write began", s.Unit), Max: end}, rows, legend...)
}

// outcomeMap is a table, since each cell needs words more than a shade.
type outcomeMap struct {
	Written []string
	Rows    []outcomeRow
}

type outcomeRow struct {
	Limit, SizeLimit string
	Cells            []outcomeCell
}

type outcomeCell struct {
	Outcome, Written, Trials string
	Tone                     Verdict
}

func newOutcomeMap(sweep seriesList) *outcomeMap {
	const maxSide = 24
	written, limits, sizeLimits := sweep.sizes(LabelWritten), sweep.sizes(LabelLimit), sweep.sizes(LabelSizeLimit)
	if len(sweep) == 0 || max(len(written), len(limits), len(sizeLimits)) > maxSide {
		return nil
	}
	m := &outcomeMap{Written: written}
	for _, limit := range limits {
		for _, sizeLimit := range sizeLimits {
			cells := sweep.where(LabelLimit, limit).where(LabelSizeLimit, sizeLimit)
			if len(cells) == 0 {
				continue
			}
			row := outcomeRow{Limit: limit, SizeLimit: sizeLimit}
			for _, size := range written {
				row.Cells = append(row.Cells, newOutcomeCell(cells.where(LabelWritten, size)))
			}
			m.Rows = append(m.Rows, row)
		}
	}
	return m
}

func newOutcomeCell(list seriesList) outcomeCell {
	if len(list) == 0 {
		return outcomeCell{Outcome: absent}
	}
	s := list[0]
	outcomes := slices.Compact(slices.Sorted(slices.Values(s.Outcomes)))
	if s.Timeouts > 0 {
		outcomes = append(outcomes, "timed out")
	}
	cell := outcomeCell{Outcome: brief(joinSet(", ", outcomes...)), Written: s.typical(), Trials: "n = " + s.count(), Tone: VerdictFailed}
	switch cell.Outcome {
	case "fine":
		cell.Tone = VerdictPassed
	case "ENOSPC":
		cell.Tone = VerdictPartial
	}
	return cell
}

func (r *Results) evictFigures() []figure {
	var figures []figure
	for _, s := range r.evictions() {
		period := s.Labels[LabelPeriod]
		figures = append(figures, figure{
			Title: brief("From the write to eviction" + around(", with a stats period of ", period, "")), headlines: seriesList{s},
			Chart: chart.Curves(chart.Axis{Title: axisTitle("Time since the write", s.Unit)}, chart.Axis{Title: "Evicted, in %", Max: 100}, distribution(s)),
			Meaning: sentences("A disk sizeLimit is not a quota: the write succeeds, and the kubelet evicts the pod once it has noticed.",
				"The median wait was "+s.typical()+around(", where the model predicts a mean of ", predicted(s), "")+".",
				around("The pod was marked Failed at ", r.series(benchEvict, "failed").where(LabelPeriod, period).typical(), ".")),
		})
	}
	return append(figures, figure{
		Title: "How far a steady writer gets past its limit",
		Chart: strips("Past the limit", r.series(benchEvict, "overshoot"), func(s Series) string {
			return cmp.Or(around("Stats period ", s.Labels[LabelPeriod], ""), s.Metric)
		}),
		Meaning: "Until the eviction nothing stops the writer, so the node needs this much spare disk, and more for a faster one. " +
			"A shorter volumeStatsAggPeriod narrows the gap, down to the 10 s of the eviction loop.",
	})
}

func predicted(s Series) string {
	if s.Predicted == nil {
		return ""
	}
	return s.Unit.format(*s.Predicted)
}

// distribution is the model's curve and the measured one, which timeouts keep below 100%.
func distribution(s Series) []chart.Line {
	model := chart.Line{Name: "Predicted", Colour: chart.Reference, Dashed: true}
	for i, v := range s.Model {
		model.Points = append(model.Points, chart.Point{X: v, Y: 100 * float64(i) / float64(len(s.Model)-1)})
	}
	measured := chart.Line{Name: "Measured, n = " + s.count(), Colour: chart.First, Steps: true, Points: []chart.Point{{}}}
	for i, v := range slices.Sorted(slices.Values(s.Samples)) {
		measured.Points = append(measured.Points, chart.Point{X: v, Y: 100 * float64(i+1) / float64(s.trials())})
	}
	return []chart.Line{model, measured}
}
