package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/reports"
)

// focus matches the ids of the mutant's checks.
func (m mutant) focus() *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.NewReplacer(" ", "|", "*", "(-block|-ext3|-ext4|-xfs)?").Replace(m.checks) + ")$")
}

// judge lists what is wrong with a run against the mutant. A check that failed, and named the one that owns the fault, has caught it too.
func (m mutant) judge(results *reports.Results) (wrong []string) {
	focus, says := m.focus(), regexp.MustCompile(m.says)
	for _, c := range results.Checks {
		switch account := "expected " + c.Expected + "; saw " + c.Seen; {
		case !focus.MatchString(c.ID):
		case c.ID == "volume-expand-online-ext4" && c.Status == reports.Unsupported: // It needs more of the host than some have.
		case c.Status != reports.Failed && c.BlockedBy == "":
			wrong = append(wrong, fmt.Sprintf("%s is %s %s", c.ID, c.Status, c.Reason))
		case !says.MatchString(account):
			wrong = append(wrong, fmt.Sprintf("%s failed for another reason: %s", c.ID, account))
		}
	}
	return wrong
}

func (b blame) faults() string {
	var names []string
	for _, each := range b {
		names = append(names, each.fault)
	}
	return strings.Join(names, ",")
}

// judge lists what is wrong with a run of every check.
func (b blame) judge(results *reports.Results) (wrong []string) {
	for _, c := range results.Checks {
		switch at := slices.IndexFunc(b, func(each struct{ fault, check string }) bool { return each.check == c.ID }); {
		case at >= 0 && (c.Status != reports.Failed || c.Subject != reports.Driver):
			wrong = append(wrong, fmt.Sprintf("%s is %s for %s, and so missed %s", c.ID, c.Status, c.Subject, b[at].fault))
		case at < 0 && (c.Status == reports.Failed || c.Status == reports.Interrupted):
			wrong = append(wrong, fmt.Sprintf("%s is blamed too: %s", c.ID, c.Reason))
		}
	}
	return wrong
}
