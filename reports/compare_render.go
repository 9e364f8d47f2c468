package reports

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plimsoll/plimsoll/reports/stats"
)

// comparisonView is the content that all three renderings share.
type comparisonView struct {
	Word    string
	Verdict Verdict
	Why     string
	Leads   []lead
	Runs    []fact
	Notes   []string
	Tables  []table
	// Rest is the series that only a page has room for.
	Rest   table
	Method string
}

// Text writes the comparison for a terminal.
func (c *Comparison) Text(w io.Writer) error {
	v := c.view()
	var b strings.Builder
	for _, run := range v.Runs {
		fmt.Fprintf(&b, "%s: %s\n", run.Name, run.Value)
	}
	if len(v.Leads) > 0 {
		b.WriteString("\n")
	}
	for _, l := range v.Leads {
		b.WriteString(around("[", l.Badge, "] ") + l.Text + "\n")
	}
	for _, t := range v.Tables {
		b.WriteString(t.text())
	}
	b.WriteString(around("\n", v.Method, "\n") + around("\n", strings.Join(v.Notes, "\n"), "\n"))
	fmt.Fprintf(&b, "\n%s: %s.\n", v.Word, v.Why)
	_, err := io.WriteString(w, b.String())
	return err
}

// Markdown writes the comparison for a pull request or a job summary.
func (c *Comparison) Markdown(w io.Writer) error {
	v := c.view()
	var b strings.Builder
	fmt.Fprintf(&b, "## Plimsoll comparison\n\n**%s:** %s.\n\n", v.Word, v.Why)
	for _, l := range v.Leads {
		b.WriteString("- " + around("**", escapeMarkdown(l.Badge), ":** ") + escapeMarkdown(l.Text) + "\n")
	}
	for _, run := range v.Runs {
		fmt.Fprintf(&b, "- **%s:** %s\n", run.Name, escapeMarkdown(run.Value))
	}
	for _, note := range v.Notes {
		fmt.Fprintf(&b, "\n> %s\n", escapeMarkdown(note))
	}
	for _, t := range v.Tables {
		b.WriteString(t.markdown())
	}
	b.WriteString(around("\n", v.Method, "\n"))
	_, err := io.WriteString(w, b.String())
	return err
}

// HTML writes the comparison as one self-contained page.
func (c *Comparison) HTML(w io.Writer) error { return writePage(w, "compare.html", c.view()) }

func (c *Comparison) view() comparisonView {
	describe := func(r *Results) string {
		return joinSet(", ", r.Environment.target(), date(r.Started), checks(r.Checks).Tally())
	}
	v := comparisonView{Runs: []fact{{"Old", describe(c.before)}, {"New", describe(c.after)}}}
	v.Word, v.Verdict, v.Why = c.conclusion()
	v.Leads = c.leads()
	if line := c.coverage(); line != "" {
		v.Notes = append(v.Notes, line)
	}
	environment := c.environmentTable()
	if len(environment.Rows) > 0 {
		v.Notes = append(v.Notes, "The two environments differ, and that alone may explain a change.")
	}
	if n := c.count(onlyBefore); n > 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("The new run did not measure %d of the old run's series.", n))
	}
	v.Tables = []table{
		c.seriesTable("Series that were judged", func(s *seriesChange) bool { return s.finding.judged() }),
		c.checkTable(), c.verdictTable(), c.capabilityTable(),
		c.seriesTable("Not judged, but worth a look", func(s *seriesChange) bool { return !s.finding.judged() && s.notable() }),
		environment,
	}
	v.Rest = c.seriesTable("The other series", func(s *seriesChange) bool { return !s.finding.judged() && !s.notable() })
	if len(c.series) > 0 {
		v.Method = "Figures are medians or rates. A series has regressed when it is worse by more than the allowance for\n" +
			"noise between runs, and either p is at most 0.05 or the two runs' samples lie far apart.\n" +
			"p is one-sided, and adjusted for the number of series that had enough samples to be judged."
	}
	return v
}

func (c *Comparison) count(f finding) int {
	return len(slices.DeleteFunc(slices.Clone(c.series), func(s seriesChange) bool { return s.finding != f }))
}

func (c *Comparison) conclusion() (word string, verdict Verdict, why string) {
	switch c.ExitCode() {
	case 0:
		return "No regression", VerdictPassed, "no new failure, no more timeouts, and no judged series worse beyond noise"
	case 2:
		return "Inconclusive", VerdictPartial, c.inconclusive()
	}
	return "Regressed", VerdictFailed, fmt.Sprintf("%s, %d series worse beyond noise, %d with more timeouts",
		plural(len(c.newFailures()), "new failure"), c.count(regressed), c.count(moreTimeouts))
}

// newTable heads the two runs' columns with their drivers, when those differ.
func (c *Comparison) newTable(title, first string, rest ...string) table {
	before, after := "Old", "New"
	if a, b := c.before.Environment.Driver, c.after.Environment.Driver; a != b && a != "" && b != "" {
		before, after = "Old: "+brief(a), "New: "+brief(b)
	}
	return table{Title: title, Head: append([]string{first, before, after}, rest...)}
}

// differences tabulates the facts that are not the same in both runs.
func (c *Comparison) differences(title, first string, facts func(*Results) []fact) table {
	t := c.newTable(title, first)
	pair(facts(c.before), facts(c.after), func(f fact) string { return f.Name }, func(either, before, after fact) {
		if before.Value != after.Value {
			t.add("", either.Name, cmp.Or(before.Value, absent), cmp.Or(after.Value, absent))
		}
	})
	return t
}

func (c *Comparison) environmentTable() table {
	return c.differences("Differences in the environment", "Setting", func(r *Results) []fact {
		// --full also rests longer between trials, which moves the figures.
		return append(r.Environment.facts(), fact{"--full", strconv.FormatBool(r.Full)})
	})
}

func (c *Comparison) verdictTable() table {
	return c.differences("Changed verdicts", "Of", func(r *Results) (facts []fact) {
		for _, row := range r.verdictTable().Rows {
			facts = append(facts, fact{row.Cells[0], row.Cells[1]})
		}
		return facts
	})
}

func (c *Comparison) capabilityTable() table {
	return c.differences("Changed capabilities", "Capability", func(r *Results) (facts []fact) {
		for _, capability := range r.Capabilities {
			facts = append(facts, fact{capability.Name, fmt.Sprintf("%s (declared: %s)", capability.Observed, yesNo(capability.Declared))})
		}
		return facts
	})
}

func (c *Comparison) checkTable() table {
	t := c.newTable("Changed checks", "Check", "Finding", "Reason")
	for _, change := range c.checks {
		tone, found := Verdict(""), ""
		switch {
		case change.newFailure():
			tone, found = VerdictFailed, "NEW FAILURE"
		case change.before.Status == Failed && change.after.Status == Passed:
			tone, found = VerdictPassed, "fixed"
		case change.before.Status == Passed && change.after.Status != Failed:
			tone, found = VerdictPartial, "no longer tested"
		}
		t.add(tone, change.id, cmp.Or(change.before.standing(), absent), cmp.Or(change.after.standing(), absent), found, change.after.Reason)
	}
	return t.alarmsFirst()
}

// standing is the status, with known failures told apart.
func (c Check) standing() string {
	if c.Status == Failed && !c.failsRun() {
		return "known failure"
	}
	return string(c.Status)
}

func (c *Comparison) seriesTable(title string, include func(*seriesChange) bool) table {
	t := c.newTable(title, "Series", "Change", "95% CI", "p", "n")
	t.Head = slices.Insert(t.Head, 1, "Finding") // A phone shows only the first columns.
	tones := map[finding]Verdict{regressed: VerdictFailed, moreTimeouts: VerdictFailed, improved: VerdictPassed, untrusted: VerdictPartial}
	for _, s := range c.series {
		if include(&s) {
			change, interval := s.change()
			t.add(tones[s.finding], s.name, string(s.finding), s.before.typical(), s.after.typical(), change, interval,
				pValue(s.p), s.before.count()+" → "+s.after.count())
		}
	}
	return t.alarmsFirst()
}

func (t table) alarmsFirst() table {
	var alarms, rest []row
	for _, r := range t.Rows {
		if r.Tone == VerdictFailed {
			alarms = append(alarms, r)
		} else {
			rest = append(rest, r)
		}
	}
	t.Rows = slices.Concat(alarms, rest)
	return t
}

// change is relative, except for a rate or a figure that is not above zero.
func (s *seriesChange) change() (change, interval string) {
	before, after := s.before.estimate(), s.after.estimate()
	if notFinite(before.Value) || notFinite(after.Value) {
		return absent, absent
	}
	e := stats.Difference(before, after)
	format := func(v float64) string { return fmt.Sprintf("%+.3g %s", v, s.after.Unit) }
	switch {
	case s.after.Unit == Ratio:
		format = func(v float64) string { return fmt.Sprintf("%+.0f pt", 100*v) }
	case before.Value > 0 && after.Value > 0:
		e = stats.Ratio(before, after)
		format = func(v float64) string { return fmt.Sprintf("%+.0f%%", 100*(v-1)) }
	}
	if e.Confidence == 0 {
		return format(e.Value), absent
	}
	return format(e.Value), format(e.Low) + " to " + format(e.High) + lowConfidence(e)
}

func pValue(p float64) string {
	switch {
	case math.IsNaN(p):
		return absent
	case p < 0.001:
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}
