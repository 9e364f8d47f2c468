package reports

import (
	"cmp"
	"slices"
)

// byReason groups the checks of one status, rarest reason first: a common one is
// usually a known trait of the cluster, and a rare one may be a real gap.
func (r *Results) byReason(status Status) []group {
	groups := groupBy(checks(r.Checks).with(status), nil, func(c Check) string {
		return cmp.Or(oneLine(c.Reason), "no reason was given")
	})
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(len(a.Checks), len(b.Checks)) })
	return groups
}

// untested groups every check that gave no answer.
func (r *Results) untested() []group {
	return slices.Concat(r.byReason(Unsupported), r.byReason(Interrupted), r.byReason(Skipped))
}

// whyUntested is empty for a capability that a check has answered for.
func (c Capability) whyUntested() string {
	switch {
	case c.Observed != Untested:
		return ""
	case c.Declared:
		return "Declared, but every check that needs it was unsupported, skipped or interrupted."
	}
	return "Not declared for this driver, so not tried."
}

// capabilityGroup is the capabilities of which a run has the same to say.
type capabilityGroup struct {
	Observed Observation
	Why      string
	Names    []string
}

// Tone is the colour of the group's badge.
func (g capabilityGroup) Tone() Verdict { return cmp.Or(g.Observed.tone(), VerdictUnsupported) }

func (o Observation) tone() Verdict {
	return map[Observation]Verdict{Works: VerdictPassed, Broken: VerdictFailed}[o]
}

// capabilityGroups puts the worst news first.
func (r *Results) capabilityGroups() []capabilityGroup {
	var groups []capabilityGroup
	index := map[Capability]int{}
	for _, c := range []Capability{{Observed: Broken}, {Observed: Untested, Declared: true}, {Observed: Untested}, {Observed: Works}} {
		index[c], groups = len(groups), append(groups, capabilityGroup{Observed: c.Observed, Why: c.whyUntested()})
	}
	for _, c := range r.Capabilities {
		kind := Capability{Observed: c.Observed, Declared: c.Declared && c.Observed == Untested}
		if _, ok := index[kind]; !ok {
			index[kind], groups = len(groups), append(groups, capabilityGroup{Observed: c.Observed})
		}
		groups[index[kind]].Names = append(groups[index[kind]].Names, c.Name)
	}
	return slices.DeleteFunc(groups, func(g capabilityGroup) bool { return g.Names == nil })
}
