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
