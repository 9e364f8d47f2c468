package runner

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

// schedule calls run for each item, as many at once as limits and their exclusive resources
// allow. An item that calls release counts no longer.
// It starts no more once ctx ends, and returns when none is running.
func schedule(ctx context.Context, items []Item, limits Limits, run func(item Item, release func())) {
	// Slow checks go first, so that their waits overlap the others' work, and then those that others
	// may wait for. Those that run alone go last, in the order given.
	waiting := slices.Clone(items)
	slices.SortStableFunc(waiting, func(a, b Item) int { return cmp.Compare(urgency(b), urgency(a)) })
	var running []Item
	var calls sync.WaitGroup
	defer calls.Wait()
	done := make(chan string)
	for {
		for i := 0; i < len(waiting) && ctx.Err() == nil; {
			item := waiting[i]
			if !mayStart(item, running, limits) {
				i++
				continue
			}
			waiting, running = slices.Delete(waiting, i, i+1), append(running, item)
			calls.Go(func() {
				release := sync.OnceFunc(func() { done <- item.ID })
				defer release()
				run(item, release)
			})
		}
		if len(running) == 0 {
			return
		}
		id := <-done
		running = slices.DeleteFunc(running, func(item Item) bool { return item.ID == id })
	}
}

func urgency(item Item) int64 {
	if item.Profile == reports.CSI || item.Profile == reports.Resilience {
		return -2 // A driver that they leave broken must not fail the rest, or change its figures.
	}
	if item.Exclusive == suites.WholeCluster {
		return -1
	}
	if item.Owns != "" {
		return int64(item.ExtraTimeout) + 1
	}
	return int64(item.ExtraTimeout)
}

func mayStart(item Item, running []Item, limits Limits) bool {
	if len(running) == 0 {
		return true
	}
	claims, units, working, waiting := item.StorageBudget.Claims, item.StorageBudget.Size(), 0, 0
	for _, other := range running {
		if item.Exclusive == suites.WholeCluster || other.Exclusive == suites.WholeCluster || item.Exclusive != "" && item.Exclusive == other.Exclusive {
			return false
		}
		claims, units = claims+other.StorageBudget.Claims, units+other.StorageBudget.Size()
		if other.ExtraTimeout == 0 {
			working++
		} else {
			waiting++
		}
	}
	if item.ExtraTimeout > 0 {
		return waiting < 2*limits.Parallel && limits.admits(claims, units)
	}
	return working < limits.Parallel && limits.admits(claims, units)
}
