package plimsoll

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/internal/version"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/target"
)

// recorder keeps the results as they come, and on disk too, so that a killed run leaves a true account.
type recorder struct {
	job *job

	mu           sync.Mutex
	results      *reports.Results
	done, chosen int
	// observed gives, by id, each status before any expectation was applied to it.
	observed map[string]reports.Status
	// changed asks the saver for a write, and saved closes when it has stopped.
	changed, saved chan struct{}
}

const unfinished = "the run ended before this did"

// startRecorder replaces any earlier run's reports at once, so that they are never taken for this one's.
func startRecorder(j *job) (*recorder, error) {
	rec := &recorder{job: j, observed: map[string]reports.Status{}, changed: make(chan struct{}, 1), saved: make(chan struct{})}
	rec.results, rec.chosen = j.unfinishedResults("the run is still under way, or was killed")
	if err := errors.Join(os.MkdirAll(j.Out, 0o755), reports.Write(j.Out, rec.results)); err != nil {
		return nil, fmt.Errorf("cannot write reports to --out: %w", err)
	}
	go rec.save()
	return rec, nil
}

// unfinishedResults have each chosen item as interrupted.
func (j *job) unfinishedResults(why string) (results *reports.Results, chosen int) {
	results = &reports.Results{
		FormatVersion: reports.FormatVersion, Started: time.Now().UTC(), Command: j.command(j.again...), Full: j.Full, Error: why,
		Environment: reports.Environment{Plimsoll: version.String(), Driver: j.driver.label}, Benchmarks: []reports.Series{},
	}
	for _, item := range j.items(runner.Limits{}) {
		outcome := item.Entry(reports.Skipped, j.skips[item.ID])
		if outcome.Reason == "" {
			outcome = item.Entry(reports.Interrupted, unfinished)
			chosen++
		}
		results.Checks = append(results.Checks, outcome)
	}
	return results, chosen
}

func (rec *recorder) save() {
	defer close(rec.saved)
	for range rec.changed {
		rec.mu.Lock()
		snapshot := *rec.results
		snapshot.Checks = slices.Clone(snapshot.Checks)
		rec.mu.Unlock()
		if err := reports.Save(rec.job.Out, &snapshot); err != nil {
			rec.job.Progress.Printf("warning: cannot save the results so far: %v", err)
		}
	}
}

func (rec *recorder) add(outcome runner.Outcome) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.results.Checks[slices.IndexFunc(rec.results.Checks, func(c reports.Check) bool { return c.ID == outcome.ID })] = outcome.Check
	rec.observed[outcome.ID] = outcome.Observed
	rec.results.Benchmarks = append(rec.results.Benchmarks, outcome.Series...)
	rec.results.Thresholds = append(rec.results.Thresholds, outcome.Thresholds...)
	if outcome.Reason == runner.FilteredOut {
		rec.chosen--
		return
	}
	rec.done++
	select {
	case rec.changed <- struct{}{}:
	default: // The write that is waiting will include this.
	}
	switch line := fmt.Sprintf("[%d/%d] %s %s", rec.done, rec.chosen, outcome.Status, outcome.ID); {
	case outcome.Status == reports.Passed:
		rec.job.Progress.Printf("%s (%.1fs)", line, outcome.Seconds)
	case outcome.KnownFailure != "":
		rec.job.Progress.Printf("%s, as expected: %s", line, outcome.KnownFailure)
	case outcome.Status != reports.Interrupted:
		rec.job.Progress.Printf("%s: %s", line, outcome.Reason)
	}
}

// describe records and shows what the run is on.
func (rec *recorder) describe(s *session) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	e := s.Cluster.Environment
	e.Plimsoll = rec.results.Environment.Plimsoll
	rec.results.Environment, rec.results.Notes = e, s.notes
	s.display.Printf("run %s: Kubernetes %s, driver %s, %s, %s, claims of %s, %s at a time",
		s.ID, e.Kubernetes, e.Driver, plural(e.Nodes, "node"), plural(e.Zones, "zone"), e.ClaimSize, plural(s.limits.Parallel, "check"))
	for _, note := range s.notes {
		s.display.Printf("%s", note)
	}
}

// setCapabilities sets what the driver declares beside how the checks that need it ended.
func (rec *recorder) setCapabilities(c *target.Cluster, items []runner.Item) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for _, f := range feature.Capabilities() {
		capability := reports.Capability{Name: string(f), Declared: c.Driver.Capabilities.Has(f), Observed: reports.Untested}
		for _, item := range items {
			if item.Subject != reports.Driver || !slices.Contains(item.Features, f) {
				continue
			}
			if status := rec.observed[item.ID]; status == reports.Failed {
				capability.Observed = reports.Broken
			} else if status == reports.Passed && capability.Observed == reports.Untested {
				capability.Observed = reports.Works
			}
		}
		rec.results.Capabilities = append(rec.results.Capabilities, capability)
	}
}

// finish writes the final reports, with what stopped the run, if anything did.
func (rec *recorder) finish(ctx context.Context, stopped error) (*reports.Results, error) {
	close(rec.changed)
	<-rec.saved
	r := rec.results
	r.Seconds, r.Error = math.Round(time.Since(r.Started).Seconds()), ""
	if stopped != nil {
		r.Error = stopped.Error()
	} else if slices.ContainsFunc(r.Checks, func(c reports.Check) bool { return c.Status == reports.Interrupted }) && ctx.Err() != nil {
		r.Error = context.Cause(ctx).Error()
	}
	if err := reports.Write(rec.job.Out, r); err != nil {
		return r, errors.Join(stopped, fmt.Errorf("cannot write the reports: %w", err))
	}
	return r, nil
}
