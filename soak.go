package plimsoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/soak"
	"github.com/plimsoll/plimsoll/suites"
)

// SoakOptions are the flags that only `plimsoll soak` has.
type SoakOptions struct {
	// For is how long new rounds are started. Left out, it is 30 minutes.
	For time.Duration
	// Seed chooses the rounds. Left out, it is drawn.
	Seed uint64
	// Without lists actions and faults, or "proxy", to draw none of: those that the driver is known to fail.
	Without []string
	// Replay is a file with one round, to run in place of drawn ones.
	Replay string
}

// shrinkTime is how long after a failure smaller rounds are started.
const shrinkTime = 10 * time.Minute

// ReplayPath is where a soak that fails writes the round that shows it.
func (o Options) ReplayPath() string { return filepath.Join(cmp.Or(o.Out, "out"), "replay.yaml") }

// Soak runs rounds of random operations under faults until one fails or the time is up. It reports as Run does, with one check.
func Soak(ctx context.Context, o Options, so SoakOptions) (*reports.Results, error) {
	switch {
	case o.Kubeconfig != "":
		return nil, errors.New("a soak restarts kubelets, and so runs only on a cluster that Plimsoll makes")
	case so.For < 0:
		return nil, errors.New("--for must not be negative")
	case so.Replay != "" && (so.For != 0 || so.Seed != 0 || len(so.Without) > 0):
		return nil, errors.New("--replay runs one given round: leave out --for, --seed and --without")
	}
	if _, err := (soak.Offer{}).Without(so.Without); err != nil {
		return nil, fmt.Errorf("--without: %w", err)
	}
	var replay soak.Round
	j, err := newJob(o)
	if err != nil {
		return nil, err
	}
	defer j.close()
	if so.Replay != "" {
		replay, err = soak.Load(so.Replay)
	} else if err = os.Remove(o.ReplayPath()); errors.Is(err, os.ErrNotExist) { // An earlier soak's must not be taken for this one's.
		err = nil
	}
	if err != nil {
		return nil, err
	}
	j.only, j.skips = []suites.Suite{{Checks: []suites.Check{suites.SoakCheck(soak.Round{}, nil)}}}, nil
	j.again = []string{"soak", "--replay", cmp.Or(so.Replay, o.ReplayPath())}
	return j.record(ctx, func(s *session, recorder *recorder) error {
		k := &soaker{session: s, without: so.Without}
		var outcome runner.Outcome
		if so.Replay != "" {
			outcome, _ = k.run(ctx, replay)
		} else {
			outcome = k.soak(ctx, cmp.Or(so.Seed, 1+rand.Uint64N(1e9)), cmp.Or(so.For, 30*time.Minute), o.ReplayPath())
		}
		recorder.add(outcome)
		return k.err
	})
}

// soaker runs rounds on one cluster.
type soaker struct {
	*session
	without []string
	// err is why no more can run.
	err error
}

func (k *soaker) soak(ctx context.Context, seed uint64, length time.Duration, replayPath string) (outcome runner.Outcome) {
	k.display.Printf("soak with seed %d, for %s", seed, length)
	offer, _ := suites.SoakOffer(k.Cluster).Without(k.without) // Soak has checked the names.
	started, operations := time.Now(), 0
	defer func() { outcome.Seconds = time.Since(started).Round(time.Second).Seconds() }()
	for number := 1; ; number++ {
		round := soak.Draw(seed, number, offer)
		outcome, culprit := k.run(ctx, round)
		operations += round.Size()
		k.display.Printf("round %d %s (%.0fs)", number, outcome.Status, outcome.Seconds)
		summary := fmt.Sprintf("The seed was %d, and %s drew %d operations.", seed, plural(number, "round"), operations)
		if len(k.without) > 0 {
			summary += " These were left out: " + strings.Join(k.without, ", ") + "."
		}
		if outcome.Status == reports.Failed {
			k.display.Printf("%s", outcome.Reason)
			outcome = k.shrink(ctx, round.Until(culprit), culprit, outcome, replayPath)
		} else if outcome.Status == reports.Passed && k.err == nil && time.Since(started) < length {
			continue
		}
		outcome.Notes = append([]string{summary}, outcome.Notes...)
		return outcome
	}
}

// shrink saves the smallest failing round so far at each gain, so that an interruption loses none. It returns that round's outcome.
func (k *soaker) shrink(ctx context.Context, failed soak.Round, culprit *soak.Operation, first runner.Outcome, path string) runner.Outcome {
	last, deadline, saved := first, time.Now().Add(shrinkTime), soak.Save(path, failed)
	small := soak.Shrink(failed, culprit, func(round soak.Round) bool {
		if ctx.Err() != nil || k.err != nil || time.Now().After(deadline) {
			return false
		}
		outcome, _ := k.run(ctx, round)
		k.display.Printf("%s %s (%.0fs)", plural(round.Size(), "operation"), outcome.Status, outcome.Seconds)
		if outcome.Status == reports.Failed {
			last, saved = outcome, soak.Save(path, round)
		}
		return outcome.Status == reports.Failed
	})
	k.err = errors.Join(k.err, saved)
	if small.String() == failed.String() {
		last.Notes = append(last.Notes, "No smaller round failed, so the failure may depend on timing.")
	} else {
		last.Notes = append(last.Notes, fmt.Sprintf("It was cut down from %d operations to these: %s.", failed.Size(), small))
		for _, evidence := range first.Evidence {
			evidence.Title = "Before it was cut down: " + evidence.Title
			last.Evidence = append(last.Evidence, evidence)
		}
	}
	return last
}

// run gives a round a fixtures.Run of its own, whose records of events and objects end with it. So a soak's memory does not grow.
func (k *soaker) run(ctx context.Context, round soak.Round) (outcome runner.Outcome, culprit *soak.Operation) {
	s := *k.session
	s.Run, s.limits.Claims, s.limits.Units = fixtures.NewRun(k.Client, k.Cluster, k.Settings), 0, 0
	defer s.Close()
	item := runner.Item{Check: suites.SoakCheck(round, func(o soak.Operation) { culprit = cmp.Or(culprit, &o) })}
	outcome.Check = item.Entry(reports.Interrupted, unfinished)
	err := s.runner(func(o runner.Outcome) { outcome = o }).RunAll(ctx, []runner.Item{item})
	k.err = errors.Join(k.err, err, s.deleteObjects(context.WithoutCancel(ctx)))
	return outcome, culprit
}
