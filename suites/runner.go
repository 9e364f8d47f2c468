package suites

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
)

// Runner runs checks and benchmarks on a cluster. `plimsoll run` and `go test ./suites` both use it.
type Runner struct {
	Cluster *fixtures.Cluster
	Limits  Limits
	// Required are the profiles in which an unsupported check is a failure.
	Required []reports.Profile
	// KnownFailures gives, by id, the reason that a check is expected to fail.
	KnownFailures map[string]string
	Display       *progress.Display
	// Report gets each item's outcome, from several goroutines. An item that never started gets none.
	Report func(reports.Check, []reports.Series)
}

// Outcome is an item's entry in the results, with the given status.
func (i Item) Outcome(status reports.Status, reason string) reports.Check {
	return reports.Check{ID: i.ID, Proves: i.Proves, Subject: i.Subject, Profile: i.Profile, Status: status, Reason: reason}
}

// Run runs the items until they are done or ctx ends. What an interrupted item
// made is left for the caller to remove with the rest of the run's.
func (r *Runner) Run(ctx context.Context, items []Item) error {
	var runnable []Item
	for _, item := range items {
		switch why := item.Unsupported(r.Cluster, r.Limits); {
		case why == "":
			runnable = append(runnable, item)
		case slices.Contains(r.Required, item.Profile):
			r.Report(r.judge(item.Outcome(reports.Failed, fmt.Sprintf("profile %s is required, but %s", item.Profile, why))), nil)
		default:
			r.Report(item.Outcome(reports.Unsupported, why), nil)
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	schedule(ctx, runnable, r.Limits, func(item Item) {
		task := r.Display.Start(item.ID)
		outcome, series, left := r.runOne(ctx, item)
		task.End()
		r.Report(r.judge(outcome), series)
		if left != nil && item.Holds.Claims > 0 && r.Limits.Claims > 0 && ctx.Err() == nil {
			stop(fmt.Errorf("%w, as %s left storage behind: %w", errOverCap, item.ID, left))
		}
	})
	if err := context.Cause(ctx); errors.Is(err, errOverCap) {
		return err
	}
	return nil
}

var errOverCap = errors.New("stopped to keep within the storage limits")

// runOne returns an item's outcome and samples, and why it could not be cleaned up after, if it could not.
func (r *Runner) runOne(ctx context.Context, item Item) (reports.Check, []reports.Series, error) {
	c := r.Cluster
	limit := item.timeout(c)
	own, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it ran out of its %s", limit))
	holds := item.Holds
	if item.IsBenchmark() {
		holds = fixtures.Unbounded
	}
	t := c.Begin(own, item.ID, item.NeedsOn(c), holds)
	series, err := perform(t, item)
	cancel()

	outcome := item.Outcome(reports.Passed, "")
	// A check cut off by an outage says nothing of storage. Waiting here also keeps the next one from starting.
	outage := err != nil && !c.AwaitAPI(ctx)
	after, cancel := context.WithTimeout(ctx, c.Scaled(2*c.Patience+item.Takes/4))
	defer cancel()
	switch {
	case err != nil && ctx.Err() != nil:
		outcome = item.Outcome(reports.Interrupted, context.Cause(ctx).Error())
	case outage:
		outcome = item.Outcome(reports.Interrupted, "the API server was out of reach: "+c.Redact(err.Error()))
	case err != nil:
		fail(t, &outcome, err)
		outcome.Evidence = t.Evidence(after)
	}
	// What a check changed outside its own objects is undone even after Ctrl-C.
	undo, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.Scaled(c.Patience/2))
	defer cancel()
	left := errors.Join(t.Undo(undo), t.Cleanup(after))
	if left != nil && !c.AwaitAPI(after) {
		left = t.Cleanup(after)
	}
	switch {
	case left == nil, outcome.Status == reports.Interrupted:
	case outcome.Status == reports.Failed:
		t.Notef("It could not be cleaned up after: %v", left)
	case ctx.Err() != nil:
		outcome = item.Outcome(reports.Interrupted, context.Cause(ctx).Error())
	default:
		fail(t, &outcome, &fixtures.Failure{Expected: "all that it made to be gone once deleted", Seen: left.Error()})
		last, cancel := context.WithTimeout(ctx, c.Scaled(c.Patience))
		defer cancel()
		outcome.Evidence = t.Evidence(last)
	}
	for _, note := range t.Notes() {
		outcome.Notes = append(outcome.Notes, c.Redact(note))
	}
	outcome.Seconds = math.Round(time.Since(t.Started()).Seconds()*100) / 100
	return outcome, series, left
}

// perform runs the item, and gives up on one that ignores the end of its context.
func perform(t *T, item Item) ([]reports.Series, error) {
	type result struct {
		series []reports.Series
		err    error
	}
	done := make(chan result, 1)
	go func() {
		if item.IsBenchmark() {
			series, err := item.measure(t)
			done <- result{series, err}
		} else {
			done <- result{err: t.Perform(item.Run)}
		}
	}()
	select {
	case r := <-done:
		return r.series, r.err
	case <-t.Ctx.Done():
	}
	select {
	case r := <-done:
		return r.series, r.err
	case <-time.After(5 * time.Second):
		return nil, fmt.Errorf("it hung: %w, and did not stop", context.Cause(t.Ctx))
	}
}

func fail(t *T, outcome *reports.Check, err error) {
	outcome.Status, outcome.Reason = reports.Failed, t.Redact(err.Error())
	if failure, ok := errors.AsType[*fixtures.Failure](err); ok {
		outcome.Expected, outcome.Seen = t.Redact(failure.Expected), t.Redact(failure.Seen)
	}
}

// Unjudged is how a reported check ended before judge saw it.
func (r *Runner) Unjudged(outcome reports.Check) reports.Status {
	if _, known := r.KnownFailures[outcome.ID]; known && outcome.Status == reports.Failed && outcome.KnownFailure == "" {
		return reports.Passed
	}
	return outcome.Status
}

// judge applies the list of known failures. One that passes fails, so that the list cannot go stale.
func (r *Runner) judge(outcome reports.Check) reports.Check {
	switch why, known := r.KnownFailures[outcome.ID]; {
	case known && outcome.Status == reports.Failed:
		outcome.KnownFailure = why
	case known && outcome.Status == reports.Passed:
		outcome.Status = reports.Failed
		outcome.Reason = fmt.Sprintf("it passed, but the driver file expects it to fail (%s): take it off that list", why)
	}
	return outcome
}
