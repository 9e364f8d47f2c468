package reports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// cause is the failed checks that say the same of what went wrong.
type cause struct {
	ID, Text string
	Checks   checks
	// Blocked counts the checks that were skipped because of these.
	Blocked int
}

// Known reports whether the driver file expects these failures.
func (c cause) Known() bool { return !c.Checks[0].failsRun() }

// Whose reads "driver", or "driver 10, Kubernetes 2".
func (c cause) Whose() string {
	subjects := groupBy(c.Checks, []string{"driver", "Kubernetes"}, func(c Check) string {
		switch {
		case c.Subject == Kubernetes:
			return "Kubernetes"
		case c.isBenchmark():
			return "benchmark"
		}
		return cmp.Or(string(c.Subject), "unknown")
	})
	if len(subjects) == 1 {
		return brief(subjects[0].Name)
	}
	var parts []string
	for _, g := range subjects {
		parts = append(parts, fmt.Sprintf("%s %d", g.Name, len(g.Checks)))
	}
	return brief(strings.Join(parts, ", "))
}

// Reach reads "12 checks", or "volume-mount, which stopped 80 more".
func (c cause) Reach() string {
	reach := plural(len(c.Checks), "check")
	if len(c.Checks) == 1 {
		reach = brief(c.Checks[0].ID)
	}
	return reach + around(", which stopped ", positive(c.Blocked), " more")
}

// causes groups the failures: the cause that reached the most checks first, and known failures last.
func (cs checks) causes() []cause {
	blocked := map[string]int{}
	for _, c := range cs {
		if c.BlockedBy != "" {
			blocked[c.BlockedBy]++
		}
	}
	key := func(c Check) string {
		if blocked[c.ID] > 0 {
			return c.ID // It owns an operation, so its fault is not that of another which reads alike.
		}
		return c.standing() + ": " + particular.ReplaceAllString(c.complaint(), "0")
	}
	var all []cause
	for _, g := range groupBy(cs.failures(), nil, key) {
		first := g.Checks[0]
		found := cause{Text: brief(first.complaint()), Checks: g.Checks, Blocked: blocked[first.ID]}
		if slices.ContainsFunc(g.Checks, func(c Check) bool { return c.complaint() != first.complaint() }) {
			found.Text += ", and the like"
		}
		all = append(all, found)
	}
	rank := func(c cause) int {
		if c.Known() {
			return 0
		}
		return len(c.Checks) + c.Blocked
	}
	slices.SortStableFunc(all, func(a, b cause) int { return cmp.Compare(rank(b), rank(a)) })
	for i := range all {
		all[i].ID = fmt.Sprintf("cause-%d", i+1)
	}
	return all
}

// particular matches a word with a digit in it: a generated name, a size or a time, which differs between checks of one cause.
var particular = regexp.MustCompile(`[\w./-]*\d[\w./-]*`)

// complaint is the error that a check met, without the command or the object that met it. With no error, it is the whole account.
func (c Check) complaint() string {
	account := c.Reason
	if c.Expected != "" && c.Seen != "" {
		account = "Expected " + c.Expected + "; saw " + c.Seen
	}
	return oneLine(cmp.Or(c.KnownFailure, errorIn(cmp.Or(c.Seen, c.Reason)), account, c.Seen, "No reason was given"))
}

var (
	// A wait that is cut short ends its account with the reason, in brackets.
	afterword = regexp.MustCompile(` \([^()]*\)$`)
	// The innermost of nested gRPC errors is the driver's own. It ends where the next event starts.
	driverError = regexp.MustCompile(`(?s).*rpc error: code = (\w+) desc = (.*?)(?:\)?, last event |; (?:Warning|Normal) |\n|$)`)
	systemError = regexp.MustCompile(`(?i)permission denied|operation not (?:permitted|supported)|read-only file system|no space left on device|` +
		`disk quota exceeded|input/output error|no such file or directory|stale file handle|transport endpoint is not connected|resource busy`)
	warningEvent  = regexp.MustCompile(`(?s).*\bWarning (\w+: [^\n]*)`)
	failedCommand = regexp.MustCompile(`^exit (\d+):(?:.*: )?(.*)`)
)

// errorIn finds the most telling error in what a check saw.
func errorIn(seen string) string {
	seen = afterword.ReplaceAllString(seen, "")
	if m := driverError.FindStringSubmatch(seen); m != nil {
		if strings.Count(m[2], `"`)%2 == 1 {
			m[2] = strings.TrimSuffix(m[2], `"`) // A sidecar quoted the whole error.
		}
		return joinSet(": ", m[1], m[2])
	}
	if m := systemError.FindString(seen); m != "" {
		return strings.ToUpper(m[:1]) + m[1:] // Go and C differ in the first letter.
	}
	if m := warningEvent.FindStringSubmatch(seen); m != nil {
		return m[1]
	}
	if m := failedCommand.FindStringSubmatch(seen); m != nil {
		return cmp.Or(strings.TrimSpace(m[2]), "A command ended with exit code "+m[1])
	}
	return ""
}
