package suites_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/internal/cli"
	"github.com/plimsoll/plimsoll/internal/job"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

var (
	options     job.Options
	environment env.Environment
)

func TestMain(m *testing.M) {
	flag.StringVar(&options.Out, "out", "out", "folder for the reports")
	flag.StringVar(&options.Config, "plimsoll-config", "", "configuration file")
	flag.StringVar(&options.Driver, "driver", "", "lvm, hostpath or a driver file")
	flag.StringVar(&options.Cluster, "cluster", "", "use this cluster, which `plimsoll up` left running")
	flag.StringVar(&options.StorageClass, "storage-class", "", "with -kubeconfig, the class to test")
	flag.BoolVar(&options.Full, "full", false, "take enough samples for figures to quote")
	config, err := envconf.NewFromFlags()
	if err == nil {
		// `go test` starts in this folder, but people name files from the module's root.
		err = os.Chdir("..")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	// The framework would also take $KUBECONFIG, but only a cluster named here may be contacted.
	flag.Visit(func(f *flag.Flag) {
		switch f.Name {
		case "kubeconfig":
			options.Kubeconfig = f.Value.String()
		case "context":
			options.Context = f.Value.String()
		}
	})
	environment = env.NewWithConfig(config)
	os.Exit(m.Run())
}

// TestStorage is the main job, with a feature for each check and benchmark.
// Those that pass the filters sign up and pause; the first to resume starts one run of them all.
func TestStorage(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out all that needs a cluster")
	}
	defeatTestCache(t)
	var chosen []string
	run := sync.OnceValues(func() (*reports.Results, error) { return runJob(t, chosen) })

	var all []features.Feature
	for _, item := range suites.Items(suites.Catalogue(), bench.Options{}) {
		area, _, _ := strings.Cut(item.ID, "-")
		all = append(all, features.NewWithDescription(item.ID, item.Proves).
			WithLabel("area", area).WithLabel("profile", string(item.Profile)).WithLabel("subject", string(item.Subject)).
			Setup(func(ctx context.Context, t *testing.T, _ *envconf.Config) context.Context {
				chosen = append(chosen, regexp.QuoteMeta(item.ID))
				t.Parallel()
				return ctx
			}).
			Assess("verdict", func(ctx context.Context, t *testing.T, _ *envconf.Config) context.Context {
				results, _ := run()
				judge(t, results, item.ID)
				return ctx
			}).Feature())
	}
	environment.Test(t, all...)

	t.Cleanup(func() {
		if len(chosen) == 0 {
			t.Error("the filters leave nothing to run")
		} else if results, err := run(); err != nil {
			t.Error(err)
		} else if results.ExitCode() != 0 {
			t.Errorf("the run ended with exit code %d %s", results.ExitCode(), results.Error)
		}
	})
}

func runJob(t *testing.T, ids []string) (*reports.Results, error) {
	ctx, stop := cli.Interruptible(context.Background())
	defer stop()
	// At its deadline `go test` panics with no teardown, so the run must have ended by then.
	if deadline, ok := t.Deadline(); ok {
		reserve := 30 * time.Second
		if options.Kubeconfig != "" {
			reserve = 5 * time.Minute // Real disks are slow to delete.
		}
		if time.Until(deadline) < reserve {
			return nil, fmt.Errorf("-timeout must leave %s for cleaning up", reserve)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, deadline.Add(-reserve), errors.New("stopped ahead of go test's deadline; raise -timeout"))
		defer cancel()
	}
	display := progress.New(os.Stderr)
	options.Focus = "^(" + strings.Join(ids, "|") + ")$"
	if options.Kubeconfig != "" && !options.Full && slices.ContainsFunc(ids, func(id string) bool { return !strings.HasPrefix(id, "bench-") }) {
		options.Skip = "^bench-" // On an existing cluster, only a choice of benchmarks alone asks for them.
	}
	results, err := job.Run(ctx, options, display)
	display.Close()
	if results != nil {
		err = errors.Join(err, reports.PrintSummary(os.Stdout, results))
	}
	return results, err
}

func judge(t *testing.T, results *reports.Results, id string) {
	if results == nil {
		t.Fatal("it did not run")
	}
	check := results.Checks[slices.IndexFunc(results.Checks, func(c reports.Check) bool { return c.ID == id })]
	switch {
	case check.Status == reports.Passed:
	case check.KnownFailure != "":
		t.Skipf("failed, as expected: %s", check.KnownFailure)
	case check.Status == reports.Unsupported, check.Status == reports.Skipped:
		t.Skipf("%s: %s", check.Status, check.Reason)
	default:
		t.Fatalf("%s: %s", check.Status, check.Reason)
	}
}

// defeatTestCache opens a file in the module that is dated in the future. Go caches no result that read so new a file.
func defeatTestCache(t *testing.T) {
	// Go would take a relative path to start from this folder, as it did not see TestMain leave it.
	path, err := filepath.Abs(filepath.Join("out", ".never-cached"))
	tomorrow := time.Now().Add(24 * time.Hour)
	if err := errors.Join(err, os.MkdirAll("out", 0o755), os.WriteFile(path, nil, 0o644), os.Chtimes(path, tomorrow, tomorrow)); err != nil {
		t.Fatal(err)
	}
}
