package suites

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestScheduleKeepsItsBounds(t *testing.T) {
	items := rapid.Custom(func(t *rapid.T) Item {
		return Item{Check: Check{
			Holds:   holds{Claims: rapid.IntRange(0, 3).Draw(t, "claims"), Units: rapid.IntRange(0, 4).Draw(t, "units")},
			Touches: rapid.SampledFrom([]Shared{"", "", "", TheDefaultClass, NodeLabels, TheWholeCluster}).Draw(t, "touches"),
			Takes:   rapid.SampledFrom([]time.Duration{0, 0, time.Minute}).Draw(t, "takes"),
		}}
	})
	limits := Limits{Parallel: 3, Claims: 5, Units: 7}
	for seed := range 200 {
		all := rapid.SliceOfN(items, 1, 30).Example(seed)
		for i := range all {
			all[i].ID = fmt.Sprint(i)
		}
		var (
			mu      sync.Mutex
			running []Item
			ran     int
		)
		schedule(t.Context(), all, limits, func(item Item) {
			mu.Lock()
			claims, units := item.Holds.Claims, item.Holds.Size()
			for _, other := range running {
				claims, units = claims+other.Holds.Claims, units+other.Holds.Size()
				if other.Touches == TheWholeCluster || item.Touches == TheWholeCluster || item.Touches != "" && item.Touches == other.Touches {
					t.Errorf("seed %d: a check that touches %q ran beside one that touches %q", seed, item.Touches, other.Touches)
				}
			}
			if claims > limits.Claims || units > limits.Units {
				t.Errorf("seed %d: %d claims and %d units were held at once", seed, claims, units)
			}
			running, ran = append(running, item), ran+1
			mu.Unlock()
			for range 20 {
				runtime.Gosched()
			}
			mu.Lock()
			running = slices.DeleteFunc(running, func(other Item) bool { return other.ID == item.ID })
			mu.Unlock()
		})
		if ran != len(all) {
			t.Errorf("seed %d: %d of %d ran", seed, ran, len(all))
		}
	}
}

func TestScheduleStartsSlowChecksFirstAndStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var order []string
	one := holds{Claims: 1}
	schedule(ctx, []Item{
		{Check: Check{ID: "alone", Touches: TheWholeCluster, Takes: time.Hour}},
		{Check: Check{ID: "quick", Holds: one}},
		{Check: Check{ID: "slow", Holds: one, Takes: time.Minute}},
	}, Limits{Parallel: 1, Claims: 1}, func(item Item) {
		if order = append(order, item.ID); item.ID == "quick" {
			cancel()
		}
	})
	if want := []string{"slow", "quick"}; !slices.Equal(order, want) {
		t.Errorf("ran %v, want %v", order, want)
	}
}
