package lvm

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
)

func TestFillOrderVariesAndEndsWithDiscard(t *testing.T) {
	methods, firsts := []string{"Discard", "a", "b", "c"}, sets.New[string]()
	for range 200 {
		order := fillOrder(methods)
		if order[3] != "Discard" || !slices.Equal(slices.Sorted(slices.Values(order)), methods) {
			t.Fatalf("the order is %q", order)
		}
		firsts.Insert(order[0])
	}
	if firsts.Len() != 3 {
		t.Errorf("only %q ever came first", sets.List(firsts))
	}
}

func TestASlowDiskGetsSmallerVolumes(t *testing.T) {
	for _, c := range []struct {
		speed float64
		thin  bool
		want  string
	}{{2000, true, "1Gi"}, {500, false, "1Gi"}, {500, true, "256Mi"}, {100, true, "128Mi"}} {
		if got := largestThatFits(c.speed, c.thin); got != c.want {
			t.Errorf("%+v gets %s", c, got)
		}
	}
}
