package job

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/internal/version"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

// book keeps the results as they come, and on disk too, so that a killed run leaves a true account.
type book struct {
	job *job

	mu           sync.Mutex
	results      *reports.Results
	done, chosen int
	// changed asks the saver for a write, and saved closes when it has stopped.
	changed, saved chan struct{}
}

const unfinished = "the run ended before this did"

// openBook replaces any earlier run's reports at once, so that they are never taken for this one's.
func openBook(j *job) (*book, error) {
	b := &book{job: j, changed: make(chan struct{}, 1), saved: make(chan struct{}), results: &reports.Results{
		FormatVersion: reports.FormatVersion, Started: time.Now().UTC(), Command: j.command(), Full: j.Full,
		Error:       "the run is still under way, or was killed",
		Environment: reports.Environment{Plimsoll: version.String(), Driver: j.driverName()}, Benchmarks: []reports.Series{},
	}}
	for _, item := range j.items(suites.Limits{}) {
		outcome := item.Outcome(reports.Skipped, j.skips[item.ID])
		if outcome.Reason == "" {
			outcome = item.Outcome(reports.Interrupted, unfinished)
			b.chosen++
		}
		b.results.Checks = append(b.results.Checks, outcome)
	}
	if err := errors.Join(os.MkdirAll(j.Out, 0o755), reports.Write(j.Out, b.results)); err != nil {
		return nil, fmt.Errorf("cannot write reports to --out: %w", err)
	}
	go b.save()
	return b, nil
}

func (b *book) save() {
	defer close(b.saved)
	for range b.changed {
		b.mu.Lock()
		snapshot := *b.results
		snapshot.Checks = slices.Clone(snapshot.Checks)
		b.mu.Unlock()
		if err := reports.Save(b.job.Out, &snapshot); err != nil {
			b.job.display.Printf("warning: cannot save the results so far: %v", err)
		}
	}
}

func (b *book) add(outcome reports.Check, series []reports.Series) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.results.Checks[slices.IndexFunc(b.results.Checks, func(c reports.Check) bool { return c.ID == outcome.ID })] = outcome
	b.results.Benchmarks = append(b.results.Benchmarks, series...)
	b.done++
	select {
	case b.changed <- struct{}{}:
	default: // The write that is waiting will include this.
	}
	switch line := fmt.Sprintf("[%d/%d] %s %s", b.done, b.chosen, outcome.Status, outcome.ID); {
	case outcome.Status == reports.Passed:
		b.job.display.Printf("%s (%.1fs)", line, outcome.Seconds)
	case outcome.KnownFailure != "":
		b.job.display.Printf("%s, as expected: %s", line, outcome.KnownFailure)
	case outcome.Status != reports.Interrupted:
		b.job.display.Printf("%s: %s", line, outcome.Reason)
	}
}

func (b *book) setEnvironment(e reports.Environment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e.Plimsoll = b.results.Environment.Plimsoll
	b.results.Environment = e
}

// setCapabilities sets what the driver declares beside how the driver's checks that need it ended.
func (b *book) setCapabilities(runner suites.Runner, items []suites.Item) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c, ended := runner.Cluster, map[string]reports.Status{}
	for _, check := range b.results.Checks {
		ended[check.ID] = runner.Unjudged(check)
	}
	for _, feature := range fixtures.Capabilities() {
		capability := reports.Capability{Name: string(feature), Declared: c.Declared.Has(feature), Observed: reports.Untested}
		for _, item := range items {
			if item.IsBenchmark() || !c.Has(feature) || !slices.Contains(item.NeedsOn(c), feature) {
				continue
			}
			if ended[item.ID] == reports.Failed && item.Subject == reports.Driver && c.Lacks(item.Needs...) == "" {
				capability.Observed = reports.Broken
			} else if ended[item.ID] == reports.Passed && capability.Observed == reports.Untested {
				capability.Observed = reports.Works
			}
		}
		b.results.Capabilities = append(b.results.Capabilities, capability)
	}
}

// close writes the final reports, with what stopped the run, if anything did.
func (b *book) close(ctx context.Context, stopped error) (*reports.Results, error) {
	close(b.changed)
	<-b.saved
	r := b.results
	r.Seconds, r.Error = math.Round(time.Since(r.Started).Seconds()), ""
	if stopped != nil {
		r.Error = stopped.Error()
	} else if slices.ContainsFunc(r.Checks, func(c reports.Check) bool { return c.Status == reports.Interrupted }) && ctx.Err() != nil {
		r.Error = context.Cause(ctx).Error()
	}
	if err := reports.Write(b.job.Out, r); err != nil {
		return r, errors.Join(stopped, fmt.Errorf("cannot write the reports: %w", err))
	}
	return r, nil
}
