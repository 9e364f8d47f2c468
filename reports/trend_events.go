package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// event is the news of one run of a trend.
type event struct {
	When  string
	Leads []lead
	// Setting is what else differs from the run before, which may be the cause.
	Setting string
}

// maxEvents keeps a year of a flaky driver readable.
const maxEvents = 50

// events lists the runs that failed or in which a figure changed, newest first.
func (l timeLine) events(histories []*history) []event {
	leads := make([][]lead, len(l.runs))
	l.addFailures(leads)
	for _, h := range histories {
		for _, lineage := range l.lineages {
			for _, s := range h.shifts[lineage] {
				news := lead{Badge: "worse", Text: s.sentence(), Tone: VerdictFailed, Target: h.id}
				if s.finding == improved {
					news.Badge, news.Tone = "better", VerdictPassed
				}
				leads[s.run] = append(leads[s.run], news)
			}
		}
	}
	var events []event
	previous := map[string]*Results{}
	for i, r := range l.runs {
		lineage := r.Environment.lineage()
		if leads[i] != nil {
			events = append(events, event{When: l.label(i), Leads: leads[i], Setting: changedSettings(previous[lineage], r)})
		}
		previous[lineage] = r
	}
	slices.Reverse(events)
	return events
}

// addFailures gives a lead to each run that did not pass. Those in a row that failed alike share the first one's.
func (l timeLine) addFailures(leads [][]lead) {
	type streak struct {
		first, runs int
		text        string
	}
	streaks := map[string]streak{}
	for i, r := range l.runs {
		lineage, text := r.Environment.lineage(), r.trouble()
		s := streaks[lineage]
		if s.text != text {
			s = streak{first: i, text: text}
		}
		s.runs++
		streaks[lineage] = s
		if text == "" {
			continue
		}
		if s.runs > 1 {
			text = fmt.Sprintf("%s (%d runs, until %s)", text, s.runs, l.names[i])
		}
		o := r.outcome()
		leads[s.first] = []lead{{Badge: strings.ToLower(o.Word), Text: text, Tone: o.Verdict, Target: "trend"}}
	}
}

// trouble says in a line why a run did not pass, and is empty if it did.
func (r *Results) trouble() string {
	if r.ExitCode() == 0 {
		return ""
	}
	var ids []string
	for _, c := range r.Checks {
		if c.failsRun() {
			ids = append(ids, c.ID)
		}
	}
	failed := strings.Join(ids[:min(len(ids), maxLeads)], ", ") + around(" and ", positive(len(ids)-maxLeads), " more")
	return brief(cmp.Or(r.Error, failed, checks(r.Checks).Tally()))
}

// changedSettings reads "Kubernetes v1.37.1 → v1.37.2".
func changedSettings(before, after *Results) string {
	if before == nil {
		return ""
	}
	var changes []string
	for _, row := range (&Comparison{before: before, after: after}).environmentTable().Rows {
		changes = append(changes, row.Cells[0]+" "+row.Cells[1]+" → "+row.Cells[2])
	}
	return brief(strings.Join(changes, "; "))
}

// eventLeads has a line for each event.
func eventLeads(events []event) (leads []lead) {
	for _, e := range events {
		first := e.Leads[0]
		first.Text = e.When + ": " + first.Text + around(", and ", positive(len(e.Leads)-1), " more")
		leads = append(leads, first)
	}
	return leads
}
