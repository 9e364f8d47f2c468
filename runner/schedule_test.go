package runner

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/suites"
)

func TestScheduleKeepsItsBounds(t *testing.T) {
	items := rapid.Custom(func(t *rapid.T) Item {
		return Item{
			StorageBudget: fixtures.StorageBudget{Claims: rapid.IntRange(0, 3).Draw(t, "claims"), Units: rapid.IntRange(0, 4).Draw(t, "units")},
			Exclusive:     rapid.SampledFrom([]suites.Resource{"", "", "", suites.DefaultClass, suites.NodeLabels, suites.WholeCluster}).Draw(t, "touches"),
			ExtraTimeout:  rapid.SampledFrom([]time.Duration{0, 0, time.Minute}).Draw(t, "takes")}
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
		schedule(t.Context(), all, limits, func(item Item, _ func()) {
			mu.Lock()
			claims, units := item.StorageBudget.Claims, item.StorageBudget.Size()
			for _, other := range running {
				claims, units = claims+other.StorageBudget.Claims, units+other.StorageBudget.Size()
				if other.Exclusive == suites.WholeCluster || item.Exclusive == suites.WholeCluster || item.Exclusive != "" && item.Exclusive == other.Exclusive {
					t.Errorf("seed %d: a check that touches %q ran beside one that touches %q", seed, item.Exclusive, other.Exclusive)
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
	one := fixtures.StorageBudget{Claims: 1}
	schedule(ctx, []Item{
		{ID: "alone", Exclusive: suites.WholeCluster, ExtraTimeout: time.Hour},
		{ID: "quick", StorageBudget: one},
		{ID: "slow", StorageBudget: one, ExtraTimeout: time.Minute},
	}, Limits{Parallel: 1, Claims: 1}, func(item Item, _ func()) {
		if order = append(order, item.ID); item.ID == "quick" {
			cancel()
		}
	})
	if want := []string{"slow", "quick"}; !slices.Equal(order, want) {
		t.Errorf("ran %v, want %v", order, want)
	}
}

func TestAReleasedItemLetsTheNextStartAndIsStillAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []string
		items := []Item{{ID: "first"}, {ID: "second", Exclusive: suites.WholeCluster}}
		secondRan := make(chan struct{})
		schedule(t.Context(), items, Limits{Parallel: 1}, func(item Item, release func()) {
			if item.ID == "second" {
				order = append(order, item.ID)
				close(secondRan)
				return
			}
			release()
			release()
			<-secondRan
			time.Sleep(time.Minute)
			order = append(order, item.ID)
		})
		if want := []string{"second", "first"}; !slices.Equal(order, want) {
			t.Errorf("ended %v, want %v", order, want)
		}
	})
}
