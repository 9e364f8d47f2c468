package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/plimsoll/plimsoll/reports"
)

// required reports whether an item that cannot run fails a required profile. What is optional and absent does
// not, unless the profile would then say nothing of the driver. What permissions, caps or the host keep from running does.
func (r *Runner) required(item Item, all []Item) bool {
	if !slices.Contains(r.Required, item.Profile) {
		return false
	}
	offered, needs := &r.Run.Cluster.Features, item.FeaturesOn(r.Run.Cluster)
	if offered.UnsupportedReason(needs...) == "" || offered.Untestable(needs...) {
		return true
	}
	return !slices.ContainsFunc(all, func(other Item) bool {
		return other.Profile == item.Profile && (other.Subject == reports.Driver || item.Subject != reports.Driver) && r.UnsupportedReason(other) == ""
	})
}

// tally follows the driver's checks in one required profile, any of which may find only once it runs that it is unsupported.
type tally struct {
	pending atomic.Int32
	tested  atomic.Bool
	done    chan struct{}
}

type tallies map[reports.Profile]*tally

func newTallies(required []reports.Profile, runnable []Item) tallies {
	all := tallies{}
	for _, item := range runnable {
		if item.Subject == reports.Driver && slices.Contains(required, item.Profile) {
			all[item.Profile] = cmp.Or(all[item.Profile], &tally{done: make(chan struct{})})
			all[item.Profile].pending.Add(1)
		}
	}
	return all
}

// count must be called once for each runnable item that has had its turn.
func (all tallies) count(item Item, status reports.Status) {
	if t := all[item.Profile]; t != nil && item.Subject == reports.Driver {
		t.tested.CompareAndSwap(false, status != reports.Unsupported && status != reports.Skipped)
		if t.pending.Add(-1) == 0 {
			close(t.done)
		}
	}
}

// untested waits for the driver's other checks in the item's profile, and reports whether that is required and none of them tested the driver.
func (all tallies) untested(ctx context.Context, item Item) bool {
	t := all[item.Profile]
	if t == nil || item.Subject != reports.Driver {
		return false
	}
	select {
	case <-t.done:
		return !t.tested.Load()
	case <-ctx.Done():
		return false
	}
}

// failRequired turns an unsupported outcome into the failure of a required profile.
func failRequired(outcome Outcome) Outcome {
	outcome.Status, outcome.Reason = reports.Failed, fmt.Sprintf("profile %s is required, but %s", outcome.Profile, outcome.Reason)
	return outcome
}
