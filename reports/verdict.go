package reports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Verdict is the conclusion on a group of checks.
type Verdict string

// The verdicts.
const (
	VerdictPassed      Verdict = "passed"
	VerdictFailed      Verdict = "failed"
	VerdictPartial     Verdict = "partial"
	VerdictUnsupported Verdict = "unsupported"
)

// Verdicts has an entry for each subject and profile that has checks.
type Verdicts struct {
	Subjects map[Subject]Verdict `json:"subjects,omitempty"`
	Profiles map[Profile]Verdict `json:"profiles,omitempty"`
}

// Judge works out the verdicts from the checks.
func (r *Results) Judge() Verdicts {
	v := Verdicts{Subjects: map[Subject]Verdict{}, Profiles: map[Profile]Verdict{}}
	for _, g := range r.bySubject() {
		v.Subjects[Subject(g.Name)] = g.Checks.Verdict()
	}
	for _, g := range r.byProfile() {
		v.Profiles[Profile(g.Name)] = g.Checks.Verdict()
	}
	return v
}

// ExitCode is 0 if all that ran passed, 1 if a check failed or a benchmark was
// invalid, and 2 if the run could not start, did not finish or tested nothing.
func (r *Results) ExitCode() int { return r.outcome().Code }

// outcome is the answer to "did it pass?".
type outcome struct {
	Code    int
	Word    string
	Verdict Verdict
}

func (r *Results) outcome() outcome {
	all := checks(r.Checks)
	switch {
	case r.Error != "":
		return outcome{2, "Could not finish", VerdictFailed}
	case slices.ContainsFunc(all, Check.failsRun), slices.ContainsFunc(r.Benchmarks, r.failsBy):
		return outcome{1, "Failed", VerdictFailed}
	case all.Count(Interrupted) > 0:
		return outcome{2, "Interrupted", VerdictPartial}
	case all.Count(Passed)+all.Count(Failed) == 0:
		return outcome{2, "Nothing was tested", VerdictUnsupported}
	case all.Count(Failed) > 0:
		return outcome{0, "Passed, with known failures", VerdictPartial}
	case all.Count(Skipped) > 0:
		return outcome{0, "All that ran passed", VerdictPassed}
	}
	return outcome{0, "Passed", VerdictPassed}
}

func (c Check) failsRun() bool { return c.Status == Failed && c.KnownFailure == "" }

func (c Check) isBenchmark() bool { return strings.HasPrefix(c.ID, "bench-") }

// failsBy reports an invalid series of a benchmark that is not known to fail.
func (r *Results) failsBy(s Series) bool {
	c, _ := r.check(s.ID)
	return s.flaw() != "" && c.KnownFailure == ""
}

// rerun is the shell command that runs one check again.
func (r *Results) rerun(id string) string {
	command := r.Command
	if len(command) == 0 {
		command = []string{"plimsoll", "run"}
	}
	if !slices.Contains(command, "--replay") { // That of a soak is whole.
		command = slices.Concat(command, []string{"--focus", "^" + regexp.QuoteMeta(id) + "$"})
	}
	return oneLine(shellescape.QuoteCommand(command))
}

func statuses() []Status { return []Status{Passed, Failed, Interrupted, Unsupported, Skipped} }

type checks []Check

func (cs checks) with(status Status) checks {
	return slices.DeleteFunc(slices.Clone(cs), func(c Check) bool { return c.Status != status })
}

// failures lists the failed checks, known failures last.
func (cs checks) failures() checks {
	failed := cs.with(Failed)
	slices.SortStableFunc(failed, func(a, b Check) int { return cmp.Compare(a.KnownFailure, b.KnownFailure) })
	return failed
}

func (cs checks) Count(status Status) int {
	n := 0
	for i := range cs {
		if cs[i].Status == status {
			n++
		}
	}
	return n
}

func (cs checks) Verdict() Verdict {
	switch {
	case cs.Count(Failed) > 0:
		return VerdictFailed
	case cs.Count(Passed)+cs.Count(Unsupported) < len(cs):
		return VerdictPartial
	case cs.Count(Passed) == 0, cs.leaveDriverUntested():
		return VerdictUnsupported
	}
	return VerdictPassed
}

// leaveDriverUntested reports whether some checks are the driver's, and none of those passed. What Kubernetes does alone earns it nothing.
func (cs checks) leaveDriverUntested() bool {
	drivers := slices.DeleteFunc(slices.Clone(cs), func(c Check) bool { return c.Subject != Driver })
	return len(drivers) > 0 && drivers.Count(Passed) == 0
}

// Tally reads "12 passed, 1 failed".
func (cs checks) Tally() string {
	var parts []string
	for _, status := range statuses() {
		if n := cs.Count(status); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no checks")
}

type group struct {
	Name   string
	Checks checks
}

// groupBy groups the checks that have a name: the names in first, then others as they come.
func groupBy[K ~string](all []Check, first []K, name func(Check) K) []group {
	order, members := slices.Clone(first), map[K]checks{}
	for _, c := range all {
		key := name(c)
		if members[key] == nil && !slices.Contains(first, key) {
			order = append(order, key)
		}
		members[key] = append(members[key], c)
	}
	var groups []group
	for _, key := range order {
		if key != "" && members[key] != nil {
			groups = append(groups, group{string(key), members[key]})
		}
	}
	return groups
}

func (r *Results) bySubject() []group {
	return groupBy(r.Checks, []Subject{Kubernetes, Driver}, func(c Check) Subject { return c.Subject })
}

func (r *Results) byProfile() []group {
	return groupBy(r.Checks, Profiles(), func(c Check) Profile { return c.Profile })
}

// bySection is byProfile with a place for every check.
func (r *Results) bySection() []group {
	return groupBy(r.Checks, Profiles(), func(c Check) Profile {
		if c.isBenchmark() {
			return cmp.Or(c.Profile, "benchmarks")
		}
		return cmp.Or(c.Profile, "other")
	})
}
