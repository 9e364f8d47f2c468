package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// The mutants run only at night, so this is what tells the author of a new check that it needs one.
func TestEveryCheckOfADriverHasAMutant(t *testing.T) {
	var all []string
	for _, m := range mutants() {
		all = append(all, m.focus().String())
	}
	covered := regexp.MustCompile(strings.Join(all, "|"))
	for _, c := range suites.Portable().Checks {
		if c.Subject != reports.Kubernetes && !covered.MatchString(c.ID) {
			t.Errorf("%s has no mutant", c.ID)
		}
	}
}

func TestMutantsNameRealChecksAndEveryFault(t *testing.T) {
	checks, unused := suites.Portable().Checks, fault.All()
	exists := func(faults, id string) {
		if _, err := fault.Parse(faults); err != nil {
			t.Error(err)
		}
		if focus := (mutant{checks: id}).focus(); !slices.ContainsFunc(checks, func(c suites.Check) bool { return focus.MatchString(c.ID) }) {
			t.Errorf("%s: there is no check %s", faults, id)
		}
	}
	for _, m := range mutants() {
		unused = slices.DeleteFunc(unused, func(f fault.Fault) bool { return slices.Contains(strings.Split(m.faults, ","), string(f)) })
		for id := range strings.FieldsSeq(m.checks) {
			exists(m.faults, id)
		}
	}
	for _, b := range blames(true) {
		for _, each := range b {
			exists(each.fault, each.check)
		}
	}
	if unused = slices.DeleteFunc(unused, func(f fault.Fault) bool { return slices.Contains(fault.Planted(), f) }); len(unused) > 0 {
		t.Errorf("no mutant has the faults %v", unused)
	}
}

func TestAMutantIsCaughtOnlyForItsOwnReason(t *testing.T) {
	m := mutant{"noexec", "volume-exec", "Permission denied"}
	for seen, check := range map[string]reports.Check{
		"":                   {Status: reports.Failed, Seen: "exit 126: Permission denied"},
		"is passed":          {Status: reports.Passed},
		"is unsupported":     {Status: reports.Unsupported},
		"for another reason": {Status: reports.Failed, Seen: "phase Pending"},
	} {
		check.ID = "volume-exec"
		wrong := strings.Join(m.judge(&reports.Results{Checks: []reports.Check{check}}), "\n")
		if (wrong == "") != (seen == "") || !strings.Contains(wrong, seen) {
			t.Errorf("of %+v it says %q, want %q", check, wrong, seen)
		}
	}
}
