package runner

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

func TestAttribute(t *testing.T) {
	const provisioning, mounting, block = fixtures.Provisioning, fixtures.Mounting, fixtures.RawBlock
	items := []Item{
		{ID: "provision", Subject: reports.Driver, Owns: provisioning},
		{ID: "mount", Subject: reports.Driver, Owns: mounting},
		{ID: "block", Subject: reports.Driver, Owns: block},
		{ID: "binder", Subject: reports.Kubernetes},
	}
	// A check that is not among the faults passes.
	type faults = map[string][]fixtures.Operation
	for name, c := range map[string]struct {
		faults            faults
		filteredOut, want string
	}{
		"one fault gives one failure": {
			faults: faults{"provision": {provisioning}, "mount": {provisioning}, "block": {provisioning, block}, "binder": {provisioning}},
			want:   "provision fails for driver; mount names provision; block names provision; binder names provision",
		},
		"a fault of one kind of claim":       {faults: faults{"block": {mounting, block}, "binder": {mounting, block}}, want: "block fails for driver; binder names block"},
		"the owner's own assertion fails":    {faults: faults{"mount": nil, "binder": {mounting}}, want: "mount fails for driver; binder names mount"},
		"the owner did not see the fault":    {faults: faults{"binder": {provisioning}}, want: "binder fails for driver"},
		"the driver had no part":             {faults: faults{"provision": {provisioning}, "binder": nil}, want: "provision fails for driver; binder fails for kubernetes"},
		"owners meet each other's operation": {faults: faults{"provision": {mounting}, "mount": {provisioning}}, want: "provision fails for driver; mount fails for driver"},
		"two owners meet one fault":          {faults: faults{"mount": {mounting, block}, "block": {mounting, block}}, want: "mount fails for driver; block names mount"},
		"an owner that defers hides no second fault": {
			faults: faults{"provision": {provisioning}, "block": {provisioning, block}, "binder": {mounting, block}},
			want:   "provision fails for driver; block names provision; binder fails for driver",
		},
		"the owner is filtered out":   {faults: faults{"binder": {mounting}}, filteredOut: "mount", want: "binder fails for driver"},
		"no owner is part of the run": {faults: faults{"binder": {fixtures.Cloning}}, want: "binder fails for driver"},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		all, outcomes := newOwners(items), make([]Outcome, len(items))
		var running sync.WaitGroup
		for i, item := range items {
			outcome := Outcome{Check: item.Entry(reports.Passed, "")}
			if operations, fails := c.faults[item.ID]; fails {
				outcome = Outcome{Check: item.Entry(reports.Failed, "it broke"), operations: operations}
			}
			running.Go(func() {
				defer all.settle(item, Outcome{}) // The runner does this for every item, run or not.
				if item.ID != c.filteredOut {
					outcomes[i] = all.attribute(ctx, item, outcome)
				}
			})
		}
		running.Wait()
		var got []string
		for i, item := range items {
			switch outcome := outcomes[i]; outcome.Status {
			case reports.Failed:
				got = append(got, fmt.Sprintf("%s fails for %s", item.ID, outcome.Subject))
			case reports.Skipped:
				got = append(got, item.ID+" names "+outcome.BlockedBy)
				if outcome.Subject != item.Subject || !strings.Contains(outcome.Reason, outcome.BlockedBy+" reports") {
					t.Errorf("%s: got %+v", name, outcome.Check)
				}
			}
		}
		if got := strings.Join(got, "; "); got != c.want || ctx.Err() != nil {
			t.Errorf("%s: got %q (%v), want %q", name, got, ctx.Err(), c.want)
		}
		cancel()
	}
}

func TestAFailureStandsIfItsOwnerNeverRuns(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	all := newOwners([]Item{{ID: "mount", Owns: fixtures.Mounting}})
	failure := Outcome{Status: reports.Failed, operations: []fixtures.Operation{fixtures.Mounting}}
	if got := all.attribute(ctx, Item{}, failure); got.Status != reports.Failed {
		t.Errorf("got %+v", got.Check)
	}
}
