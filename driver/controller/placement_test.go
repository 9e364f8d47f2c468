package controller

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
)

var start = time.Unix(1e9, 0)

func room(node string, free int64) offer {
	return offer{node: node, group: params.Group{Name: node}, free: free, largest: free}
}

func claim(id int, version string, size int64) demand {
	name := strconv.Itoa(id)
	return demand{key: types.NamespacedName{Name: name}, uid: types.UID(name), version: version, size: size}
}

func burst(l *ledger, claims int, size int64, candidates ...offer) map[string]int {
	got := map[string]int{}
	for id := range claims {
		node, _ := l.place(claim(id, "1", size), candidates, start)
		got[node]++
	}
	return got
}

func TestABurstIsSpreadEvenly(t *testing.T) {
	got := burst(newLedger(), 99, 1, room("a", 100), room("b", 500), room("c", 900))
	if want := map[string]int{"a": 33, "b": 33, "c": 33}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestClaimsInFlightUseUpRoom(t *testing.T) {
	got := burst(newLedger(), 10, 3, room("a", 10), room("b", 100), room("c", 2))
	if want := map[string]int{"a": 3, "b": 7}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAStaleClaimIsNotPlacedTwice(t *testing.T) {
	l := newLedger()
	burst(l, 1, 1, room("a", 9))
	if node, wait := l.place(claim(0, "1", 1), []offer{room("a", 9), room("b", 9)}, start); node != "" || wait != 0 {
		t.Errorf("got node %q and wait %v, want neither", node, wait)
	}
}

func TestARefusedClaimTriesTheOtherNodeAndThenBacksOff(t *testing.T) {
	l, both := newLedger(), []offer{room("a", 9), room("b", 9)}
	first, _ := l.place(claim(0, "1", 5), both, start)
	if second, _ := l.place(claim(0, "2", 5), both, start); second == "" || second == first {
		t.Fatalf("went to %q after %q refused", second, first)
	}
	node, wait := l.place(claim(0, "3", 5), both, start)
	if node != "" || wait <= 0 || len(l.waiting()) != 1 {
		t.Fatalf("with both refusing, got node %q and wait %v", node, wait)
	}
	if node, _ := l.place(claim(0, "3", 5), both, start.Add(wait)); node == "" {
		t.Error("not tried again after the wait")
	}
}

func TestNewRoomEndsTheWait(t *testing.T) {
	l := newLedger()
	if got := burst(l, 1, 5, room("a", 1), room("b", 2)); got["b"] != 1 {
		t.Fatalf("got %v, want the roomiest node, so that it can refuse", got)
	}
	l.place(claim(0, "2", 5), []offer{room("b", 2)}, start)
	if node, _ := l.place(claim(0, "2", 5), []offer{room("b", 7)}, start); node != "b" {
		t.Errorf("got %q, want b at once", node)
	}
}

func TestTheLedgerEndsEmpty(t *testing.T) {
	l := newLedger()
	burst(l, 2, 1, room("a", 9))
	reborn := claim(0, "9", 4)
	reborn.uid = "another"
	l.place(reborn, []offer{room("a", 9)}, start)
	l.undo(claim(1, "", 0).key)
	for id := range 2 {
		l.settle(claim(id, "", 0).key)()
	}
	if len(l.claims)+len(l.inFlight) != 0 {
		t.Errorf("left: %v and %v", l.claims, l.inFlight)
	}
}

func TestEligible(t *testing.T) {
	nodes := parse[[]corev1.Node](t, `
- {metadata: {name: a, labels: {zone: z1}}, status: {conditions: [{type: Ready, status: "True"}]}}
- {metadata: {name: b, labels: {zone: z2}}, status: {conditions: [{type: Ready, status: "True"}]}}
- {metadata: {name: down, labels: {zone: z3}}}
- {metadata: {name: bare, labels: {zone: z4}}, status: {conditions: [{type: Ready, status: "True"}]}}`)
	for topologies, want := range map[string][]string{
		`[]`: {"a", "b"},
		`[{matchLabelExpressions: [{key: zone, values: [z2, z3, z4]}]}]`: {"b"},
		`[{matchLabelExpressions: [{key: zone, values: [z3]}]}]`:         {"down"},
		`[{matchLabelExpressions: [{key: zone, values: [z4]}]}]`:         {"bare"},
		`[{matchLabelExpressions: [{key: rack, values: [""]}]}]`:         nil,
	} {
		var got []string
		for _, o := range eligible([]offer{room("a", 1), room("b", 1), room("down", 1)}, nodes, parse[[]corev1.TopologySelectorTerm](t, topologies)) {
			got = append(got, o.node)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", topologies, got, want)
		}
	}
}

func TestOfferOf(t *testing.T) {
	group := parse[v1alpha1.LVMVolumeGroup](t, `status: {phase: Ready, vgFree: 9, largestVolume: 7, largestContiguous: 4,
  thinPools: [{name: up, ready: true, availableSpace: 150}, {name: down, availableSpace: 150}]}`)
	for _, c := range []struct {
		pool       string
		contiguous bool
		want       int64
	}{{"", false, 7}, {"", true, 4}, {"up", false, 150}, {"down", false, 0}} {
		if got := offerOf(&group, c.pool, c.contiguous).largest; got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
	group.Status.Phase = v1alpha1.GroupTerminating
	if got := offerOf(&group, "", false); got.free != 0 {
		t.Errorf("a terminating group offers %d", got.free)
	}
}
