package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/runner"
)

// Test runs each check and benchmark as a feature of the environment, in a subtest of its own, and writes the reports.
// Plimsoll's runner says when each starts, so checks run side by side whatever -parallel is. It must follow Setup.
func (h *Harness) Test(t *testing.T, environment env.Environment) {
	if h.ctx == nil {
		t.Fatal("the environment has not run the harness's Setup")
	}
	o := h.Options
	o.Held = h.cluster
	// On an existing cluster, only a choice of benchmarks alone asks for them. They come last, so by then that is known.
	onlyIfAlone := o.Kubeconfig != "" && !o.Full && !o.Benchmarks
	var checkChosen atomic.Bool
	o.Benchmarks = true
	short := h.skipExtended || leavesOutExtended(testTimeout(), o.Focus != "" || hasFilter())
	var leftOut atomic.Int32
	o.Wrap = func(item runner.Item, run func() runner.Outcome) {
		if item.Extended && short {
			leftOut.Add(1)
			environment.Test(t, featureOf(item, func() runner.Outcome {
				return runner.Outcome{Check: item.Entry(reports.Skipped, "it is an extended check, and needs -timeout "+extendedTimeout.String())}
			}))
			return
		}
		if item.IsBenchmark() && onlyIfAlone && checkChosen.Load() {
			return
		}
		environment.Test(t, featureOf(item, func() runner.Outcome {
			if !item.IsBenchmark() {
				checkChosen.Store(true)
			}
			return run()
		}))
	}
	results, err := plimsoll.Run(h.ctx, o)
	if results != nil {
		err = errors.Join(err, reports.PrintSummary(os.Stdout, results))
	}
	if n := leftOut.Load(); n > 0 {
		fmt.Printf("%d extended checks were left out, to keep within go test's timeout. They run with -timeout %s or more, and no -skip-extended.\n", n, extendedTimeout)
	}
	if err != nil {
		t.Fatal(err)
	}
	if code := results.ExitCode(); code != 0 {
		t.Errorf("the run ended with exit code %d %s", code, results.Error)
	}
}

// extendedTimeout is the least -timeout under which a small machine gets through every check.
const extendedTimeout = 20 * time.Minute

func leavesOutExtended(timeout time.Duration, filtered bool) bool {
	return !filtered && timeout > 0 && timeout < extendedTimeout
}

// hasFilter reports whether the flags choose among the checks.
func hasFilter() (has bool) {
	flag.Visit(func(f *flag.Flag) {
		has = has || f.Name == "feature" || f.Name == "labels" || f.Name == "test.run" && strings.Contains(f.Value.String(), "/")
	})
	return has
}

func featureOf(item runner.Item, run func() runner.Outcome) features.Feature {
	area, _, _ := strings.Cut(item.ID, "-")
	return features.NewWithDescription(item.ID, item.Description).
		WithLabel("area", area).WithLabel("profile", string(item.Profile)).WithLabel("subject", string(item.Subject)).
		// As a set-up step it runs in the feature's own subtest, which an assessment's skip would leave as passed.
		Setup(func(ctx context.Context, t *testing.T, _ *envconf.Config) context.Context {
			judge(t, run())
			return ctx
		}).Feature()
}

func judge(t *testing.T, outcome runner.Outcome) {
	for _, line := range slices.Concat(outcome.Log, outcome.Notes) {
		fmt.Fprintln(t.Output(), line)
	}
	switch {
	case outcome.Status == reports.Passed:
	case outcome.KnownFailure != "":
		t.Skipf("failed, as expected: %s", outcome.KnownFailure)
	case outcome.Status == reports.Unsupported, outcome.Status == reports.Skipped:
		t.Skipf("%s: %s", outcome.Status, outcome.Reason)
	default:
		t.Errorf("%s: %s", outcome.Status, outcome.Reason)
	}
}
