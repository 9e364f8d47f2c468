package controller

import (
	"math/rand/v2"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/plimsoll/plimsoll/driver/params"
)

// A claim that no node seems to have room for is still tried, because only a node's refusal tells the user why it waits.
const (
	firstRetry = 500 * time.Millisecond
	lastRetry  = 15 * time.Second
)

// ledger remembers the claims that were sent to a node and do not show in that node's status yet.
type ledger struct {
	mu       sync.Mutex
	claims   map[types.NamespacedName]*attempt
	inFlight map[params.Group]load
}

type load struct{ claims, bytes int64 }

// attempt is the history of one claim.
type attempt struct {
	uid types.UID
	// version is the claim's resourceVersion at the last placement. While the cache shows it, that placement is not in it.
	version string
	// sent is the node that has the claim now, if any.
	sent *offer
	size int64
	// refused has the largest volume that a node offered when it gave the claim back.
	refused map[string]int64
	// The next try without room is due at retryAt.
	retryAt time.Time
	backoff time.Duration
}

// demand is one version of a claim that has no node.
type demand struct {
	key     types.NamespacedName
	uid     types.UID
	version string
	size    int64
}

func newLedger() *ledger {
	return &ledger{claims: map[types.NamespacedName]*attempt{}, inFlight: map[params.Group]load{}}
}

// place picks one of the candidates, of which there must be some, and reserves room there. If it gives no node, ask
// again after wait, or at the claim's next change if wait is 0.
func (l *ledger) place(d demand, candidates []offer, now time.Time) (node string, wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.claims[d.key]
	if a != nil && a.uid != d.uid {
		l.release(a)
		a = nil
	}
	if a == nil {
		a = &attempt{uid: d.uid, size: d.size, refused: map[string]int64{}}
		l.claims[d.key] = a
	}
	if a.sent != nil {
		if a.version == d.version {
			return "", 0
		}
		a.refused[a.sent.node], a.retryAt = a.sent.largest, now.Add(a.backoff)
		l.release(a)
	}

	best, fits := l.best(a, candidates)
	if !fits && now.Before(a.retryAt) {
		return "", a.retryAt.Sub(now)
	}
	a.backoff = min(max(2*a.backoff, firstRetry), lastRetry)
	a.version, a.sent = d.version, &best
	l.add(best.group, load{1, a.size})
	return best.node, 0
}

// best gives the least busy node with room, or else the one with the most room. Ties are broken at random.
func (l *ledger) best(a *attempt, candidates []offer) (best offer, fits bool) {
	var bestScore int64
	for n, i := range rand.Perm(len(candidates)) {
		c := candidates[i]
		busy := l.inFlight[c.group]
		room := min(c.largest, c.free-busy.bytes)
		refusedAt, refused := a.refused[c.node]
		ok, score := room >= a.size && (!refused || c.largest > refusedAt), room
		if ok {
			score = -busy.claims
		}
		if n == 0 || (ok && !fits) || (ok == fits && score > bestScore) {
			best, fits, bestScore = c, ok, score
		}
	}
	return best, fits
}

// undo takes back a placement that did not reach the claim.
func (l *ledger) undo(key types.NamespacedName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if a := l.claims[key]; a != nil {
		l.release(a)
		a.retryAt = time.Time{}
	}
}

// settle forgets a claim that is bound or gone. Its room stays reserved until the function that it returns is called.
func (l *ledger) settle(key types.NamespacedName) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.claims[key]
	if a == nil {
		return nil
	}
	delete(l.claims, key)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.release(a)
	}
}

// waiting gives the claims that are held back for lack of room.
func (l *ledger) waiting() []types.NamespacedName {
	l.mu.Lock()
	defer l.mu.Unlock()
	var keys []types.NamespacedName
	for key, a := range l.claims {
		if a.sent == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func (l *ledger) release(a *attempt) {
	if a.sent != nil {
		l.add(a.sent.group, load{-1, -a.size})
		a.sent = nil
	}
}

func (l *ledger) add(group params.Group, change load) {
	now := l.inFlight[group]
	l.inFlight[group] = load{now.claims + change.claims, now.bytes + change.bytes}
	if l.inFlight[group].claims == 0 {
		delete(l.inFlight, group)
	}
}
