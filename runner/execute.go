package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
)

// runOne runs an item, keeps the evidence if it fails, and deletes what it created.
func (r *Runner) runOne(ctx context.Context, item Item) Outcome {
	task, started := r.Display.Start(item.ID), time.Now()
	defer task.End()
	run, budget := r.Run, item.StorageBudget
	if item.IsBenchmark() {
		budget = fixtures.Unbounded
	}
	scope := run.NewScope(item.ID, item.FeaturesOn(run.Cluster), budget)
	scope.Waiting = func(awaited string) { task.Detailf("(waiting for %s)", awaited) }

	// Well past any one wait, so that a wait's own message is what a failure usually shows.
	limit := run.Scaled(3*run.WaitTimeout + item.ExtraTimeout)
	own, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the check timed out after %s", limit))
	series, err := execute(own, scope, item, task)
	cancel()

	outcome := r.conclude(ctx, scope, item, err)
	if left := r.cleanUp(ctx, scope, item); left != nil {
		switch outcome.Status {
		case reports.Interrupted:
		case reports.Failed:
			outcome.Notes = append(outcome.Notes, run.Client.Redact("It could not be cleaned up after: "+left.Error()))
		default:
			outcome = r.conclude(ctx, scope, item, left)
		}
		outcome.leftBehind = left
	}
	outcome.Series, outcome.Log, outcome.Notes = series, scope.Log(), append(scope.Notes(), outcome.Notes...)
	outcome.Seconds = math.Round(time.Since(started).Seconds()*100) / 100
	return outcome
}

// execute runs the item, and gives up on one that ignores the end of its context.
func execute(ctx context.Context, scope *fixtures.Scope, item Item, task *progress.Task) ([]reports.Series, error) {
	type result struct {
		series []reports.Series
		err    error
	}
	done := make(chan result, 1)
	go func() {
		if item.IsBenchmark() {
			series, err := item.measure(ctx, scope, task.SetCount)
			done <- result{series, err}
		} else {
			done <- result{err: scope.Run(ctx, item.Run)}
		}
	}()
	select {
	case r := <-done:
		return r.series, r.err
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r.series, r.err
	case <-time.After(5 * time.Second):
		return nil, fmt.Errorf("it hung: %w, and did not stop", context.Cause(ctx))
	}
}

// conclude turns what ended an item into its outcome.
func (r *Runner) conclude(ctx context.Context, scope *fixtures.Scope, item Item, err error) Outcome {
	redact := r.Run.Client.Redact
	if err == nil {
		return Outcome{Check: item.Entry(reports.Passed, "")}
	}
	if unsupported, ok := errors.AsType[*fixtures.UnsupportedError](err); ok {
		return Outcome{Check: item.Entry(reports.Unsupported, redact(unsupported.Reason))}
	}
	// A check cut off by an outage says nothing of storage. Waiting here also keeps the next one from starting.
	switch wasUp := r.awaitAPI(ctx); {
	case ctx.Err() != nil:
		return Outcome{Check: item.Entry(reports.Interrupted, context.Cause(ctx).Error())}
	case !wasUp:
		return Outcome{Check: item.Entry(reports.Interrupted, "the API server was out of reach: "+redact(err.Error()))}
	}
	outcome := Outcome{Check: item.Entry(reports.Failed, redact(err.Error()))}
	if failure, ok := errors.AsType[*fixtures.Failure](err); ok {
		outcome.Expected, outcome.Seen, outcome.operations = redact(failure.Expected), redact(failure.Seen), failure.Operations
	}
	ctx, cancel := context.WithTimeout(ctx, r.Run.Scaled(r.Run.WaitTimeout))
	defer cancel()
	outcome.Evidence = scope.Evidence(ctx)
	return outcome
}

func (r *Runner) cleanUp(ctx context.Context, scope *fixtures.Scope, item Item) error {
	run := r.Run
	// What a check changed outside its own objects is undone even after Ctrl-C.
	undo, cancel := context.WithTimeout(context.WithoutCancel(ctx), run.Scaled(run.WaitTimeout/2+item.ExtraTimeout/2))
	defer cancel()
	undone := scope.Undo(undo)
	ctx, cancel = context.WithTimeout(ctx, run.Scaled(2*run.WaitTimeout+item.ExtraTimeout/4))
	defer cancel()
	left := scope.Cleanup(ctx)
	if left != nil && ctx.Err() == nil && !r.awaitAPI(ctx) {
		left = scope.Cleanup(ctx)
	}
	return errors.Join(undone, left)
}
