package reports

import "strings"

func (r *Results) verdictTable() table {
	t := table{Title: "Verdicts", Head: []string{"Of", "Verdict", "Checks"}}
	add := func(suffix string, groups []group) {
		for _, g := range groups {
			t.add(g.Checks.Verdict(), g.Name+suffix, string(g.Checks.Verdict()), g.Checks.Tally())
		}
	}
	add("", r.bySubject())
	add(" profile", r.byProfile())
	return t
}

// headlineTable is empty for a run that measured none of the five.
func (r *Results) headlineTable() table {
	t := table{Title: "Headline figures", Head: []string{"Figure", "Median or rate", "Samples", "Context"}}
	measured := false
	for _, h := range r.headlines() {
		t.add("", h.Title, h.Value(), strings.Join(h.Support(), "; "), h.Context)
		measured = measured || h.Series != nil
	}
	if !measured {
		return table{}
	}
	return t
}

// doubtTable lists the series with timeouts or a flaw, which a headline could otherwise hide.
func (r *Results) doubtTable() table {
	t := table{Title: "Series with timeouts or invalid figures", Head: []string{"Series", "n", "Invalid because"}}
	for _, s := range r.Benchmarks {
		if s.Timeouts > 0 || s.flaw() != "" {
			t.add("", s.name(), s.count(), s.flaw())
		}
	}
	return t
}

func (r *Results) unsupportedTable() table {
	t := table{Title: "Unsupported, by cause", Head: []string{"Checks", "Cause"}}
	for _, g := range r.byReason(Unsupported) {
		t.add("", plural(len(g.Checks), "check"), g.Name)
	}
	return t
}

func (r *Results) capabilityTable() table {
	t := table{Title: "Capabilities", Head: []string{"Capability", "Declared", "Observed", "Why"}}
	for _, c := range r.Capabilities {
		t.add(c.Observed.tone(), c.Name, yesNo(c.Declared), string(c.Observed), c.whyUntested())
	}
	return t
}

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

func (r *Results) environmentTable() table {
	t := table{Title: "Environment", Head: []string{"Setting", "Value"}}
	for _, f := range r.Environment.facts() {
		if f.Value != "" {
			t.add("", f.Name, f.Value)
		}
	}
	return t
}

func (r *Results) seriesTable(id string) table {
	t := table{Head: []string{"Series", "n", "Median or rate", "95% CI", "Min", "p90", "p95", "p99", "Max", "Watch lag"}}
	for _, s := range r.Benchmarks {
		if s.ID != id {
			continue
		}
		u, sum, lag, tone := s.Unit, s.Summary, absent, Verdict("")
		if s.WatchLag > 0 {
			lag = Milliseconds.format(s.WatchLag)
		}
		if s.Invalid != "" {
			tone = VerdictFailed
		}
		t.add(tone, s.variant(), s.count(), s.typical(), u.interval(s.estimate()),
			u.optional(sum.Min), u.optional(sum.P90), u.optional(sum.P95), u.optional(sum.P99), u.optional(sum.Max), lag)
	}
	return t
}
