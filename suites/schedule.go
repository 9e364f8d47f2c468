package suites

import (
	"cmp"
	"context"
	"slices"
)

// schedule calls run for each item, as many at once as limits and what they
// touch allow. It starts no more once ctx ends, and returns when none is running.
func schedule(ctx context.Context, items []Item, limits Limits, run func(Item)) {
	// Slow checks go first, so that their waits overlap the others' work. Those
	// that run alone go last, in the order given.
	waiting := slices.Clone(items)
	slices.SortStableFunc(waiting, func(a, b Item) int { return cmp.Compare(urgency(b), urgency(a)) })
	var running []Item
	done := make(chan string)
	for {
		for i := 0; i < len(waiting) && ctx.Err() == nil; {
			item := waiting[i]
			if !mayStart(item, running, limits) {
				i++
				continue
			}
			waiting, running = slices.Delete(waiting, i, i+1), append(running, item)
			go func() {
				run(item)
				done <- item.ID
			}()
		}
		if len(running) == 0 {
			return
		}
		id := <-done
		running = slices.DeleteFunc(running, func(item Item) bool { return item.ID == id })
	}
}

func urgency(item Item) int64 {
	if item.Touches == TheWholeCluster {
		return -1
	}
	return int64(item.Takes)
}

func mayStart(item Item, running []Item, limits Limits) bool {
	if len(running) == 0 {
		return true
	}
	claims, units, working, waiting := item.Holds.Claims, item.Holds.Size(), 0, 0
	for _, other := range running {
		if item.Touches == TheWholeCluster || other.Touches == TheWholeCluster || item.Touches != "" && item.Touches == other.Touches {
			return false
		}
		claims, units = claims+other.Holds.Claims, units+other.Holds.Size()
		if other.Takes == 0 {
			working++
		} else {
			waiting++
		}
	}
	if item.Takes > 0 {
		return waiting < 2*limits.Parallel && limits.admits(claims, units)
	}
	return working < limits.Parallel && limits.admits(claims, units)
}
