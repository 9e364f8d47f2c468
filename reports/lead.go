package reports

import (
	"fmt"
	"slices"
)

// lead is a line of news, such as those under a page's title.
type lead struct {
	// Badge is a word or two on whose news it is, or of when.
	Badge, Text string
	Tone        Verdict
	// Target is the id of the element that tells the rest.
	Target string
}

// maxLeads is how many of one kind leave room for the headline figures on a first screen.
const maxLeads = 3

// firstLeads keeps the first few, and ends with a line that counts the others and points to them.
func firstLeads(leads []lead, noun, target string) []lead {
	if len(leads) <= maxLeads+1 {
		return leads
	}
	return append(slices.Clone(leads[:maxLeads]), lead{Text: "and " + plural(len(leads)-maxLeads, noun), Target: target})
}

// causeLeads leaves out known failures, which are no news.
func causeLeads(causes []cause) (leads []lead) {
	for _, c := range causes {
		if !c.Known() {
			leads = append(leads, lead{Badge: c.Whose(), Text: c.Reach() + ": " + c.Text, Tone: VerdictFailed, Target: c.ID})
		}
	}
	return leads
}

// sentence reads "Claim to Bound (Immediate) went from 80 ms to 160 ms (+100%)".
func (s *seriesChange) sentence() string {
	if s.finding == moreTimeouts {
		return fmt.Sprintf("%s timed out in %d of %s, up from %d of %d",
			s.after.title(), s.after.Timeouts, plural(s.after.trials(), "trial"), s.before.Timeouts, s.before.trials())
	}
	text := fmt.Sprintf("%s went from %s to %s", s.after.title(), s.before.typical(), s.after.typical())
	if change, _ := s.change(); change != absent {
		text += " (" + change + ")"
	}
	return text
}
