package reports

import (
	"fmt"
	"slices"
)

func (c *Comparison) newFailures() (failures checks) {
	for _, change := range c.checks {
		if change.newFailure() {
			failures = append(failures, change.after)
		}
	}
	return failures
}

// leads names what raised the alarm.
func (c *Comparison) leads() []lead {
	failures := causeLeads(c.newFailures().causes())
	for i, l := range failures {
		failures[i].Badge, failures[i].Target = "new failure, "+l.Badge, ""
	}
	var series []lead
	for _, s := range c.series {
		if s.finding.alarm() {
			series = append(series, lead{Badge: "worse", Text: s.sentence(), Tone: VerdictFailed})
		}
	}
	return slices.Concat(firstLeads(failures, "more cause", ""), firstLeads(series, "more figure", ""))
}

// coverage sums up the series that both runs have and that were not judged.
func (c *Comparison) coverage() string {
	few, invalid, shown := c.count(tooFew), c.count(untrusted), c.count(notJudged)
	rest := joinSet(" and ", around("", positive(few), " with too few samples"), around("", positive(invalid), " invalid"),
		around("", positive(shown), " only for information"))
	if rest == "" {
		return ""
	}
	both := len(c.series) - c.count(onlyBefore) - c.count(onlyAfter)
	line := fmt.Sprintf("Judged %d of %d series, which leaves %s.", both-few-invalid-shown, both, rest)
	if few > 0 && (!c.before.Full || !c.after.Full) {
		line += " Use --full for both runs to judge more."
	}
	return line
}
