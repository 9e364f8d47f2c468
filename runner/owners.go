package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// owner is the check that reports the faults of one operation.
type owner struct {
	id   string
	once sync.Once
	// faulty may be read once done is closed.
	done   chan struct{}
	faulty bool
}

// owners has the owners that are part of a run.
type owners map[fixtures.Operation]*owner

func newOwners(items []Item) owners {
	all := owners{}
	for _, item := range items {
		if item.Owns != "" {
			all[item.Owns] = &owner{id: item.ID, done: make(chan struct{})}
		}
	}
	return all
}

// settle records whether an owner found its own operation faulty. Only the first call for an item counts.
func (all owners) settle(item Item, outcome Outcome) {
	if o := all[item.Owns]; o != nil {
		o.once.Do(func() {
			o.faulty = outcome.Status == reports.Failed && (len(outcome.operations) == 0 || slices.Contains(outcome.operations, item.Owns))
			close(o.done)
		})
	}
}

// attribute has one fault make one failure. A check that failed in an operation whose owner failed in it too is skipped,
// and names the owner. If the owner did not, the fault is news: the check fails, for the driver whatever its own subject.
func (all owners) attribute(ctx context.Context, item Item, outcome Outcome) Outcome {
	// An owner speaks for its operation only if it does not itself defer to another.
	if !slices.Contains(outcome.operations, item.Owns) {
		all.settle(item, outcome)
	}
	defer func() { all.settle(item, outcome) }()
	if outcome.Status != reports.Failed || len(outcome.operations) == 0 {
		return outcome
	}
	if outcome.Subject == reports.Kubernetes {
		outcome.Subject = reports.Driver
		outcome.Notes = append(outcome.Notes, fmt.Sprintf("The check is about Kubernetes, but it was the driver that failed, in %s.", outcome.operations[0]))
	}
	// Operations go from the general to the particular, and a check defers only to those before its own, so no two defer to each other.
	for _, operation := range outcome.operations {
		o := all[operation]
		if operation == item.Owns {
			break
		} else if o == nil {
			continue
		}
		select {
		case <-o.done:
		case <-ctx.Done():
			return outcome
		}
		if o.faulty {
			outcome.Status, outcome.Subject, outcome.BlockedBy, outcome.Evidence = reports.Skipped, item.Subject, o.id, nil
			outcome.Reason = fmt.Sprintf("it met the fault in %s that %s reports", operation, o.id)
			outcome.Series = nil // An invalid one would fail the run a second time.
			break
		}
	}
	return outcome
}
