package plimsoll

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/suites/lvm"
)

// job is valid Options, with the files that they name read.
type job struct {
	Options
	config     config.Config
	driver     testedDriver
	required   []reports.Profile
	thresholds []reports.Threshold
	// skips gives, by id, why an item is not selected.
	skips map[string]string
	// probing takes the driver to declare all that a probe tries.
	probing bool
	// only, if set, runs in place of all other suites, and again is then the subcommand that repeats it.
	only  []suites.Suite
	again []string
	// close ends what newJob started.
	close func()
}

// newJob refuses whatever is wrong in the options and files, before anything is made.
func newJob(o Options) (*job, error) {
	j := &job{Options: o, close: func() {}}
	j.Out = cmp.Or(o.Out, "out")
	if err := o.validate(); err != nil {
		return nil, err
	}
	if err := j.readFiles(); err != nil {
		return nil, err
	}
	if err := runner.Validate(j.suites()...); err != nil {
		return nil, err
	}
	if err := errors.Join(j.checkExpectedFailures(), j.readRequired(), j.readThresholds(), j.applyFilters()); err != nil {
		return nil, err
	}
	if j.Progress == nil {
		j.Progress = progress.New(os.Stderr)
		j.close = j.Progress.Close
	}
	if j.Held == nil { // Up has shown them.
		for _, warning := range j.driver.warnings {
			j.Progress.Printf("warning: %s", warning)
		}
	}
	return j, nil
}

func (j *job) readFiles() (err error) {
	if j.config, err = LoadConfig(j.Config); err != nil {
		return err
	}
	driver := j.Driver
	if j.Cluster != "" {
		cache, err := images.CacheDir()
		if err != nil {
			return err
		}
		record, err := clusters.ReadRecord(cache, j.Cluster)
		if err != nil {
			return err
		}
		if driver = record.Driver; j.Config == "" {
			j.config = record.Config
		}
	}
	j.driver, err = loadDriver(driver, j.Kubeconfig != "")
	return err
}

// suites are those whose checks the job has.
func (j *job) suites() []suites.Suite {
	if j.only != nil {
		return j.only
	}
	return j.allSuites()
}

func (j *job) allSuites() []suites.Suite {
	return slices.Concat([]suites.Suite{suites.Portable()}, j.driver.suites, j.Suites)
}

func (j *job) items(limits runner.Limits) []runner.Item {
	items := runner.Items(bench.Options{
		Full: j.Full, Samples: bench.Samples(j.config.Samples), Bursts: j.config.Bursts, Judged: j.judged(),
		MaxClaims: limits.Claims, MaxUnits: limits.Units, MaxPods: limits.Pods, TimeBudget: j.timeBudget(),
	}, j.suites()...)
	for i, item := range items {
		// go test would otherwise leave the threshold unjudged, and pass.
		items[i].Extended = item.Extended && !j.hasThreshold(item.ID)
	}
	return items
}

// timeBudget bounds a slow driver's benchmarks, unless the user has asked for a number of samples or depends on one.
func (j *job) timeBudget() time.Duration {
	if j.Full || j.config.Samples != (config.Samples{}) || len(j.config.Thresholds) > 0 {
		return 0
	}
	return time.Duration(max(j.config.TimeoutScale, 1) * float64(time.Minute))
}

// judged lists the benchmarks that have thresholds.
func (j *job) judged() (ids []string) {
	for _, threshold := range j.thresholds {
		ids = append(ids, threshold.Benchmark)
	}
	return ids
}

func (j *job) hasThreshold(id string) bool { return slices.Contains(j.judged(), id) }

func (j *job) selected(limits runner.Limits) []runner.Item {
	return slices.DeleteFunc(j.items(limits), func(item runner.Item) bool { return j.skips[item.ID] != "" })
}

func (j *job) checkExpectedFailures() error {
	// The bundled driver's ids are known to every file, though they run for no other driver.
	known := append(j.items(runner.Limits{}), runner.Items(bench.Options{}, lvm.Suite())...)
	var errs []error
	for _, expected := range j.driver.file().ExpectedFailures {
		if !slices.ContainsFunc(known, func(item runner.Item) bool { return item.ID == expected.ID }) {
			errs = append(errs, fmt.Errorf("%s: no check has the id %q; `plimsoll list` shows them", expected.Place, expected.ID))
		}
	}
	return errors.Join(errs...)
}

func (j *job) readRequired() error {
	var profiles []reports.Profile
	for _, item := range j.items(runner.Limits{}) {
		if item.Profile != "" && !slices.Contains(profiles, item.Profile) {
			profiles = append(profiles, item.Profile)
		}
	}
	for _, name := range j.Require {
		at := slices.IndexFunc(profiles, func(p reports.Profile) bool { return strings.EqualFold(string(p), name) })
		if at < 0 {
			return fmt.Errorf("--require %q is not a profile of this driver's: choose from %v", name, profiles)
		}
		j.required = append(j.required, profiles[at])
	}
	return nil
}

func (j *job) readThresholds() error {
	known := runner.Items(bench.Options{}, j.allSuites()...)
	for _, text := range j.config.Thresholds {
		threshold, err := reports.ParseThreshold(text)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(known, func(item runner.Item) bool { return item.ID == threshold.Benchmark }) {
			return fmt.Errorf("the threshold %q names no benchmark of this driver's; `plimsoll list` shows them", text)
		}
		j.thresholds = append(j.thresholds, threshold)
	}
	return nil
}

func (j *job) applyFilters() error {
	focus, err := regexp.Compile(j.Focus)
	if err != nil {
		return fmt.Errorf("--focus: %w", err)
	}
	skip, err := regexp.Compile(j.Skip)
	if err != nil {
		return fmt.Errorf("--skip: %w", err)
	}
	// Disks cost money on another's cluster, so a filter that merely happens to match a benchmark is no request.
	measure := j.Kubeconfig == "" || j.Benchmarks || j.Full || strings.Contains(j.Focus, "bench")
	j.skips = map[string]string{}
	items := j.items(runner.Limits{})
	for _, item := range items {
		switch {
		case !focus.MatchString(item.ID) || j.Skip != "" && skip.MatchString(item.ID):
			j.skips[item.ID] = runner.FilteredOut
		case item.IsBenchmark() && !measure && !j.hasThreshold(item.ID):
			j.skips[item.ID] = "on an existing cluster, benchmarks run only with --benchmarks"
		}
	}
	if len(j.skips) == len(items) {
		return errors.New("the filters leave nothing to run; `plimsoll list` shows the ids")
	}
	return nil
}

// List returns the checks and benchmarks that a run with these options has, in order. It contacts no cluster.
func List(o Options) ([]runner.Item, error) {
	j := &job{Options: o}
	var err error
	// A file that only describes a driver has the same list as one that installs it.
	if j.driver, err = loadDriver(o.Driver, o.Driver != "" || o.Kubeconfig != ""); err != nil {
		return nil, err
	}
	return j.items(runner.Limits{}), runner.Validate(j.suites()...)
}
