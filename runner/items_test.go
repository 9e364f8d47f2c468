package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/suites/lvm"
)

func TestValidate(t *testing.T) {
	run := func(*fixtures.T) {}
	first := suites.Suite{Checks: []suites.Check{{ID: "first", Run: run, Owns: fixtures.Mounting}, {ID: "plain", Run: run}}}
	one := func(c suites.Check) suites.Suite { return suites.Suite{Checks: []suites.Check{c}} }
	for want, second := range map[string]suites.Suite{
		"<nil>":                       one(suites.Check{ID: "second-2", Run: run}),
		`"Second" is not lower-case`:  one(suites.Check{ID: "Second", Run: run}),
		`"second-" is not lower-case`: one(suites.Check{ID: "second-", Run: run}),
		"first is used twice":         one(suites.Check{ID: "first", Run: run}),
		"second has no Run":           one(suites.Check{ID: "second"}),
		"second owns mounting":        one(suites.Check{ID: "second", Run: run, Owns: fixtures.Mounting}),
		"bench-x: the ids of":         one(suites.Check{ID: "bench-x", Run: run}),
		"speed: the ids of":           {Benchmarks: []bench.Benchmark{{ID: "speed"}}},
		"bench-x has no Run":          {Benchmarks: []bench.Benchmark{{ID: "bench-x"}}},
	} {
		if err := Validate(first, second); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCatalogueIsWellFormed(t *testing.T) {
	if err := Validate(suites.Portable(), lvm.Suite()); err != nil {
		t.Error(err)
	}
	// A sentence may start with a field's name, a command or a number.
	sentence := regexp.MustCompile(`^\w.* .*\.$`)
	for _, item := range Items(bench.Options{}, suites.Portable(), lvm.Suite()) {
		if !sentence.MatchString(item.Description) {
			t.Errorf("%s: %q is not a sentence", item.ID, item.Description)
		}
	}
}

func TestEachOperationHasOneOwner(t *testing.T) {
	owners := map[fixtures.Operation][]string{}
	for _, item := range Items(bench.Options{}, suites.Portable(), lvm.Suite()) {
		if owners[item.Owns] = append(owners[item.Owns], item.ID); item.Owns != "" && item.Subject != reports.Driver {
			t.Errorf("%s owns %s, but its subject is not the driver", item.ID, item.Owns)
		}
	}
	for _, operation := range []fixtures.Operation{
		fixtures.Provisioning, fixtures.Mounting, fixtures.Persistence, fixtures.Placement, fixtures.Expanding, fixtures.Snapshotting,
		fixtures.Deletion, fixtures.ImmediateBinding, fixtures.RawBlock, fixtures.Cloning, fixtures.Restoring, fixtures.SinglePodAccess,
	} {
		if len(owners[operation]) != 1 {
			t.Errorf("%s has the owners %q", operation, owners[operation])
		}
	}
}

func TestOnlyACheckThatUsesTheDriverCountsForIt(t *testing.T) {
	for _, item := range Items(bench.Options{}, suites.Portable()) {
		if item.Subject == reports.Driver && item.StorageBudget.Claims == 0 && !slices.Contains(item.Features, feature.Capacity) && !slices.Contains(item.Features, feature.InlineVolumes) {
			t.Errorf("%s counts for the driver, and asks nothing of it", item.ID)
		}
	}
}
