package reports

import (
	"fmt"
	"io"
	"strings"
)

// maxFailuresShown keeps a summary readable, and within the size of a CI job summary.
const maxFailuresShown = 50

// PrintSummary writes the closing summary of a run, which ends with its outcome.
func PrintSummary(w io.Writer, r *Results) error {
	var b strings.Builder
	for _, t := range []table{r.verdictTable(), r.unsupportedTable(), r.headlineTable(), r.thresholdTable(), r.doubtTable()} {
		t.Head = nil
		b.WriteString(t.text())
	}
	b.WriteString(around("\n", r.caveat(), "\n"))
	for _, note := range r.shownNotes() {
		b.WriteString("\n" + note + "\n")
	}
	failures, more := r.shownFailures()
	for _, c := range failures {
		fmt.Fprintf(&b, "\nFAILED %s\n", brief(c.ID))
		for _, f := range c.account() {
			fmt.Fprintf(&b, "  %-14s %s\n", f.Name+":", brief(f.Value))
		}
		fmt.Fprintf(&b, "  %-14s %s\n", "Run again:", r.rerun(c.ID))
	}
	b.WriteString(around("\n", more, "\n"))
	b.WriteString(around("\nError: ", oneLine(r.Error), "\n"))
	fmt.Fprintf(&b, "\n%s: %s\n", r.outcome().Word, r.sentence())
	_, err := io.WriteString(w, b.String())
	return err
}

// sentence reads "12 passed, 1 failed, with lvm on Kubernetes v1.37.2, in 3 min 2 s."
func (r *Results) sentence() string {
	text := checks(r.Checks).Tally() + ", with " + r.Environment.target()
	if r.Seconds > 0 {
		text += ", in " + duration(r.Seconds)
	}
	return text + "."
}

func (r *Results) ownNotes() (notes []string) {
	for _, note := range r.Notes[:min(len(r.Notes), maxFailuresShown)] {
		notes = append(notes, brief(note))
	}
	return notes
}

// shownNotes is the run's notes, and one for each failure that kept other checks from their own point.
func (r *Results) shownNotes() []string {
	notes := r.ownNotes()
	blocked := groupBy(r.Checks, nil, func(c Check) string { return c.BlockedBy })
	for _, g := range blocked[:min(len(blocked), maxFailuresShown)] {
		notes = append(notes, blockedNote(g.Name, len(g.Checks)))
	}
	return notes
}

func blockedNote(id string, blocked int) string {
	return fmt.Sprintf("The fault that %s reports also stopped %s, shown as skipped.", brief(id), plural(blocked, "other check"))
}

func (r *Results) shownFailures() (shown checks, more string) {
	failed := checks(r.Checks).failures()
	if extra := len(failed) - maxFailuresShown; extra > 0 {
		return failed[:maxFailuresShown], fmt.Sprintf("%d more failed: see %s.", extra, HTMLFile)
	}
	return failed, ""
}

// account is what a check has to say of its outcome.
func (c Check) account() []fact {
	reason := c.Reason
	if c.Expected != "" && c.Seen != "" && strings.Contains(reason, c.Expected) && strings.Contains(reason, c.Seen) &&
		len(reason)-len(c.Expected)-len(c.Seen) <= len("expected , but saw ") {
		reason = "" // It only repeats the two.
	}
	var facts []fact
	for _, f := range []fact{{"Reason", reason}, {"Expected", c.Expected}, {"Seen", c.Seen}, {"Known failure", c.KnownFailure}} {
		if f.Value != "" {
			facts = append(facts, fact{f.Name, visible(f.Value)})
		}
	}
	return facts
}
