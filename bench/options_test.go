package bench

import (
	"slices"
	"strings"
	"testing"
)

func TestBenchmarksKeepToTheCaps(t *testing.T) {
	var ids []string
	for _, bm := range Portable() {
		if !strings.HasPrefix(bm.ID, "bench-") || slices.Contains(ids, bm.ID) {
			t.Errorf("bad or repeated id %q", bm.ID)
		}
		ids = append(ids, bm.ID)
		if bm.StorageBudget == nil {
			continue
		}
		for claims := 1; claims < 40; claims++ {
			for units := 1; units < 40; units++ {
				o := Options{Full: units%2 == 0, MaxClaims: claims, MaxUnits: units, Bursts: []int{1, 10, 100}}
				if budget := bm.StorageBudget(o); budget.Claims > claims || budget.Size() > units || bm.ExtraTimeout(o) <= 0 {
					t.Fatalf("%s holds %+v and takes %v under %+v", bm.ID, budget, bm.ExtraTimeout(o), o)
				}
			}
		}
	}
}

func TestBurstsOverTheCapAreSetApart(t *testing.T) {
	fitting, over := Options{Bursts: []int{1000, 10, 100, 10}, MaxUnits: 100}.bursts()
	if !slices.Equal(fitting, []int{10, 100}) || !slices.Equal(over, []int{1000}) {
		t.Errorf("%v fit and %v do not", fitting, over)
	}
	if budget := bindBurst().StorageBudget(Options{MaxClaims: 9}); budget.Claims != 10 {
		t.Errorf("with no room for any burst it holds %+v, and so would be run", budget)
	}
}

func TestSampleCounts(t *testing.T) {
	quick, full, asked := Options{}, Options{Full: true}, Options{Full: true, Samples: Samples{Evict: 7}}
	if quick.zoneTrials() < 30 || full.evictTrials() < 30 || asked.evictTrials() != 7 {
		t.Errorf("%d zone trials, and %d and %d evictions", quick.zoneTrials(), full.evictTrials(), asked.evictTrials())
	}
}
