package reports

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// nights is a passing run for each night from the first of January.
func nights(n int) (runs []*Results) {
	for night := range n {
		runs = append(runs, generated(uint64(night)))
	}
	return runs
}

// slowedNights has binding twice as slow from the 13th on, with a new kernel, and a check that fails on the 5th and 6th.
func slowedNights(t *testing.T) []*Results {
	runs := nights(20)
	for _, r := range runs[12:] {
		multiply(find(t, r, idleBound), 2)
		r.Environment.Kernel = "7.3"
	}
	runs[4].Checks[0].Status, runs[5].Checks[0].Status = Failed, Failed
	return runs
}

func TestATrendDatesItsChanges(t *testing.T) {
	const (
		restore = "bench-lifecycle restore"
		burst   = "bench-bind-burst all-bound claims=100"
	)
	scale := func(runs []*Results, name string, factor float64) {
		for _, r := range runs {
			multiply(find(t, r, name), factor)
		}
	}
	for name, tc := range map[string]struct {
		change func(runs []*Results)
		want   []string
	}{
		"noise":                     {func([]*Results) {}, nil},
		"a step":                    {func(runs []*Results) { scale(runs[12:], idleBound, 2) }, []string{"01-13 worse Claim to Bound"}},
		"a step near the allowance": {func(runs []*Results) { scale(runs[9:], idleBound, 1.4) }, []string{"01-10 worse Claim to Bound"}},
		"the second run":            {func(runs []*Results) { scale(runs[1:], idleBound, 2) }, []string{"01-02 worse Claim to Bound"}},
		"the newest run":            {func(runs []*Results) { scale(runs[19:], restore, 4) }, []string{"01-20 worse Time to restore"}},
		"a spike": {
			func(runs []*Results) { scale(runs[7:8], idleBound, 3) }, []string{"01-09 better Claim to Bound", "01-08 worse Claim to Bound"},
		},
		"few samples, for one night":   {func(runs []*Results) { scale(runs[7:8], burst, 1.8) }, nil},
		"few samples, for many nights": {func(runs []*Results) { scale(runs[7:], burst, 1.8) }, []string{"01-08 worse Burst to Bound"}},
		"a slower wipe":                {func(runs []*Results) { scale(runs[3:], onePassFill, 0.1) }, []string{"01-04 worse Wipe speed"}},
		"a timeout":                    {func(runs []*Results) { find(t, runs[2], restore).Timeouts++ }, []string{"01-03 worse Time to restore"}},
		"two drivers in turn": {func(runs []*Results) {
			for i := 0; i < len(runs); i += 2 {
				runs[i].Environment.Driver = "slow"
				scale(runs[i:i+1], idleBound, 5)
			}
		}, nil},
		"an invalid night": {func(runs []*Results) {
			scale(runs[3:4], idleBound, 5)
			find(t, runs[3], idleBound).Invalid = "lag"
		}, []string{"01-04 failed 186 passed, 4"}},
	} {
		t.Run(name, func(t *testing.T) {
			runs := nights(20)
			tc.change(runs)
			var got []string
			for _, e := range newTrend(runs).Events {
				for _, l := range e.Leads {
					got = append(got, fmt.Sprintf("%s %s %s", e.When[5:10], l.Badge, l.Text))
				}
			}
			if !slices.EqualFunc(got, tc.want, strings.HasPrefix) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestAYearOfNoiseHasNoChange(t *testing.T) {
	if events := newTrend(nights(365)).Events; len(events) > 0 {
		t.Errorf("found %+v", events)
	}
}

func TestAnEventSaysWhatElseChangedAndHowLongItLasted(t *testing.T) {
	events := newTrend(slowedNights(t)).Events
	if len(events) != 2 {
		t.Fatalf("found %+v", events)
	}
	got := []string{events[0].Setting, events[1].When, events[1].Leads[0].Text}
	if diff := cmp.Diff([]string{"Kernel – → 7.3", "2026-01-05 03:00 UTC", "core-example-0 (2 runs, until 2026-01-06 03:00 UTC)"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
