// Package runner runs checks and benchmarks on a cluster, side by side, and gives each its verdict.
package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
)

// Runner runs the items of one run.
type Runner struct {
	Run    *fixtures.Run
	Limits Limits
	// Required are the profiles that must test the driver.
	Required []reports.Profile
	// KnownFailures has, by id, the checks that are expected to fail.
	KnownFailures map[string]driverfile.ExpectedFailure
	Thresholds    []reports.Threshold
	Display       *progress.Display
	// Wrap, if set, is called in place of each item.
	Wrap Wrapper
	// Report gets each item's outcome, from several goroutines. An item that never started gets none.
	Report func(Outcome)
}

// Wrapper runs an item by calling run, at most once and before it returns. An item whose run it does not call is skipped.
// It is called from several goroutines.
type Wrapper func(item Item, run func() Outcome)

// Outcome is how an item ended.
type Outcome struct {
	reports.Check
	// Observed is the status before --require and the known failures had their say.
	Observed   reports.Status
	Series     []reports.Series
	Thresholds []reports.ThresholdResult
	// Log is the item's steps.
	Log []string

	// operations are what the driver failed in, if it was the driver.
	operations []fixtures.Operation
	// leftBehind is why the item's objects could not be deleted.
	leftBehind error
}

// FilteredOut is the reason of an item that a filter or a Wrapper leaves out.
const FilteredOut = "filtered out"

var errOverCap = errors.New("stopped to keep within the storage limits")

// RunAll runs the items until they are done or ctx ends. What an interrupted item
// created is left for the caller to delete with the rest of the run's.
func (r *Runner) RunAll(ctx context.Context, items []Item) error {
	var runnable []Item
	for _, item := range items {
		why := r.UnsupportedReason(item)
		if why == "" {
			item.StorageBudget = item.BudgetIn(r.Run)
			runnable = append(runnable, item)
			continue
		}
		r.report(item, func() Outcome {
			outcome := Outcome{Check: item.Entry(reports.Unsupported, why), Observed: reports.Unsupported}
			if r.required(item, items) {
				return failRequired(outcome)
			}
			return outcome
		})
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(r.awaitLoss(ctx)) }()
	owners, tallies := newOwners(runnable), newTallies(r.Required, runnable)
	schedule(ctx, runnable, r.Limits, func(item Item, release func()) {
		// Others may wait for this item, also if Wrap skips it.
		raw := Outcome{Check: item.Entry(reports.Skipped, FilteredOut)}
		settle := sync.OnceFunc(func() {
			tallies.count(item, raw.Status)
			release()
		})
		defer settle()
		defer owners.settle(item, raw)
		r.report(item, func() Outcome {
			raw = r.runOne(ctx, item)
			if raw.leftBehind != nil && item.StorageBudget.Claims > 0 && r.Limits.Claims > 0 && ctx.Err() == nil {
				stop(fmt.Errorf("%w, as %s left storage behind: %w", errOverCap, item.ID, raw.leftBehind))
			}
			settle() // What its verdict depends on may still be waiting for a turn.
			outcome := owners.attribute(ctx, item, raw)
			if owner := owners[item.Owns]; owner != nil && owner.faulty {
				r.Run.MarkFaulty(item.Owns)
			}
			if outcome.Observed = outcome.Status; outcome.Status == reports.Unsupported && tallies.untested(ctx, item) {
				return failRequired(outcome)
			}
			return outcome
		})
	})
	if err := context.Cause(ctx); errors.Is(err, errOverCap) || errors.Is(err, errLost) {
		return err
	}
	return nil
}

func (r *Runner) report(item Item, run func() Outcome) {
	outcome := Outcome{Check: item.Entry(reports.Skipped, FilteredOut), Observed: reports.Skipped}
	judged := func() Outcome {
		outcome = r.applyThresholds(run())
		outcome.Check = r.applyKnownFailures(outcome.Check)
		return outcome
	}
	if r.Wrap != nil {
		r.Wrap(item, judged)
	} else {
		judged()
	}
	r.Report(outcome)
}

// applyKnownFailures excuses a listed failure. A listed check that passes fails, so that the list cannot go stale.
func (r *Runner) applyKnownFailures(outcome reports.Check) reports.Check {
	switch entry, known := r.KnownFailures[outcome.ID]; {
	case known && outcome.Status == reports.Failed:
		outcome.KnownFailure = entry.Reason
	case known && outcome.Status == reports.Passed && !entry.MayPass:
		outcome.Status = reports.Failed
		outcome.Reason = fmt.Sprintf("it passed, but the driver file expects it to fail (%s): take it off that list", entry.Reason)
	}
	return outcome
}
