package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/csiwire"
)

// Offer is what the driver and the cluster allow in a round.
type Offer struct {
	Actions []Action
	Faults  []Fault
	Proxy   bool
}

// Without returns the offer less the actions and faults of these names, and less the proxy for "proxy".
func (o Offer) Without(names []string) (Offer, error) {
	optional := []Action{CreateBlock, Remount, Move, Expand, Snapshot, Restore, Clone, DeleteSnapshot}
	for _, name := range names {
		action, fault := Action(strings.ToLower(name)), Fault(strings.ToLower(name))
		switch {
		case action == "proxy":
			o.Proxy = false
		case slices.Contains(optional, action):
			o.Actions = slices.DeleteFunc(slices.Clone(o.Actions), func(a Action) bool { return a == action })
		case slices.Contains(faults, fault):
			o.Faults = slices.DeleteFunc(slices.Clone(o.Faults), func(f Fault) bool { return f == fault })
		default:
			return o, fmt.Errorf("%q cannot be left out: choose from %v, %v and proxy", name, optional, faults)
		}
	}
	return o, nil
}

// A round has lanes that run side by side, each with its own volumes. Most bugs that fixed checks miss need a long history on one.
const (
	lanes, steps = 4, 9
	// mostPerLane bounds the volumes, and the snapshots, that a lane holds at once.
	mostPerLane = 3
)

// Draw gives the same round for the same seed, number and offer.
func Draw(seed uint64, number int, offer Offer) Round {
	random := rand.New(rand.NewPCG(seed, uint64(number)))
	var round Round
	// A driver that restarts takes its socket back, so a round has the proxy or the other faults.
	if offer.Proxy && random.IntN(4) == 0 {
		round.Proxy = pick(random, []csiwire.Mode{csiwire.Lose, csiwire.Repeat, csiwire.Delay})
	}
	all := make([]lane, lanes)
	for i := range steps {
		var step Step
		if round.Proxy == "" && len(offer.Faults) > 0 && i > 0 && random.IntN(5) == 0 {
			step.Fault = pick(random, offer.Faults)
		}
		for j := range all {
			step.Operations = append(step.Operations, all[j].next(random, offer.Actions, fmt.Sprintf("%c%d", 'a'+j, i+1)))
		}
		round.Steps = append(round.Steps, step)
	}
	return round
}

func pick[V any](random *rand.Rand, from []V) V { return from[random.IntN(len(from))] }

// lane has its living objects, oldest first.
type lane struct{ volumes, snapshots []string }

func (l *lane) of(k kind) *[]string {
	if k == snapshot {
		return &l.snapshots
	}
	return &l.volumes
}

func (l *lane) next(random *rand.Rand, offered []Action, name string) Operation {
	// Those that are listed twice are twice as likely.
	choices := []Action{Write, Remount, Move, Move, Expand, Expand, Snapshot, Snapshot, Restore, Restore, Restore, Clone, Clone, Delete, DeleteSnapshot}
	if len(l.volumes) == 0 {
		choices = []Action{Create, Create, CreateBlock, Restore, Restore}
	}
	o := Operation{Action: pick(random, slices.DeleteFunc(choices, func(a Action) bool {
		on, creates, _ := a.signature()
		return !slices.Contains(offered, a) || on != nothing && len(*l.of(on)) == 0 || creates != nothing && len(*l.of(creates)) >= mostPerLane
	}))}
	on, creates, _ := o.Action.signature()
	if from := l.of(on); on != nothing {
		// The newest has the longest history.
		if o.On = (*from)[len(*from)-1]; random.IntN(3) == 0 {
			o.On = pick(random, *from)
		}
		if o.Action == Delete || o.Action == DeleteSnapshot {
			*from = slices.DeleteFunc(*from, func(other string) bool { return other == o.On })
		}
	}
	if creates != nothing {
		o.New, *l.of(creates) = name, append(*l.of(creates), name)
	}
	return o
}
