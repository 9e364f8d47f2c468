// Package job is Plimsoll's main job, from options to reports: configuration,
// cluster, checks and benchmarks, results.
package job

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

// Options are the flags of `plimsoll run`.
type Options struct {
	Focus, Skip string
	Require     []string
	Full        bool
	Out, Config string
	Driver      string

	// Name and Keep are for the cluster that the run makes.
	Name string
	Keep bool
	// Cluster names one that `up` left, to use instead.
	Cluster string

	// The rest are for a cluster that Plimsoll did not make.
	Kubeconfig, Context, StorageClass, Image string
	Allow                                    []string
	Benchmarks, DryRun                       bool

	// Checks replaces the catalogue.
	Checks []suites.Check
}

// The values of --driver that are not files.
const (
	bundledDriver  = clusters.BundledDriver
	hostPathDriver = "hostpath"
)

// Allowable lists what --allow takes: the features that are withheld on a cluster that is not ours.
func Allowable() []fixtures.Feature {
	return []fixtures.Feature{fixtures.Pressure, fixtures.HostPath, fixtures.NodeChanges}
}

// job is checked Options, with the files that they name read.
type job struct {
	Options
	display  *progress.Display
	config   config.Config
	required []reports.Profile
	// driver is nil for the bundled driver, and for a cluster whose driver is left to discovery.
	driver *driverfile.Driver
	// skips gives, by id, why an item is not selected.
	skips map[string]string
}

// newJob refuses whatever is wrong in the options and files, before anything is made.
func newJob(o Options, display *progress.Display) (*job, error) {
	j := &job{Options: o, display: display}
	if j.Checks == nil {
		j.Checks = suites.Catalogue()
	}
	if err := j.checkFlags(); err != nil {
		return nil, err
	}
	var err error
	if j.config, err = LoadConfig(o.Config); err != nil {
		return nil, err
	}
	if err := j.loadDriver(); err != nil {
		return nil, err
	}
	return j, j.choose()
}

// LoadConfig reads a configuration file, or gives the defaults for "".
func LoadConfig(path string) (config.Config, error) {
	if path == "" {
		return config.Default(), nil
	}
	return config.Load(path)
}

func (j *job) checkFlags() error {
	existing := j.Kubeconfig != ""
	switch {
	case !existing && (j.Context != "" || j.StorageClass != "" || j.Image != "" || len(j.Allow) > 0 || j.DryRun):
		return errors.New("--context, --storage-class, --image, --allow and --dry-run are for an existing cluster: name it with --kubeconfig")
	case existing && j.Cluster != "":
		return errors.New("give --kubeconfig or --cluster, not both")
	case (existing || j.Cluster != "") && (j.Keep || j.Name != ""):
		return errors.New("--keep and --name are for a cluster that the run makes")
	case existing && strings.EqualFold(j.Driver, bundledDriver):
		return errors.New("the lvm driver is installed only on clusters that Plimsoll makes; for one that `up` left, use --cluster NAME")
	case j.Cluster != "" && j.Driver != "":
		return errors.New("--cluster tests the driver that `up` installed: leave out --driver")
	}
	if name := cmp.Or(j.Name, j.Cluster); name != "" {
		if err := clusters.CheckName(name); err != nil {
			return err
		}
	}
	for _, name := range j.Require {
		profile := reports.Profile(strings.ToLower(name))
		if !slices.Contains(reports.Profiles(), profile) {
			return fmt.Errorf("--require %q is not a profile: choose from %v", name, reports.Profiles())
		}
		j.required = append(j.required, profile)
	}
	for _, name := range j.Allow {
		if !slices.Contains(Allowable(), fixtures.Feature(name)) {
			return fmt.Errorf("--allow %q is not known: choose from %v", name, Allowable())
		}
	}
	return nil
}

func (j *job) loadDriver() error {
	switch name := strings.ToLower(j.Driver); name {
	case "", bundledDriver:
		j.Driver = name
		return nil
	case hostPathDriver:
		j.Driver, j.driver = name, driverfile.HostPath()
		return nil
	}
	driver, warnings, err := driverfile.Load(j.Driver)
	if err != nil {
		return fmt.Errorf("--driver takes lvm, hostpath or a driver file: %w", err)
	}
	for _, warning := range warnings {
		j.display.Printf("warning: %s", warning)
	}
	var errs []error
	for _, known := range driver.ExpectedFailures {
		if !slices.ContainsFunc(j.items(suites.Limits{}), func(item suites.Item) bool { return item.ID == known.ID }) {
			errs = append(errs, fmt.Errorf("%s: no check has the id %q; `plimsoll list` shows them", known.Place, known.ID))
		}
	}
	if j.Kubeconfig == "" {
		errs = append(errs, driver.Installable())
	}
	j.driver = driver
	return errors.Join(errs...)
}

func (j *job) items(limits suites.Limits) []suites.Item {
	return suites.Items(j.Checks, bench.Options{
		Full: j.Full, Samples: bench.Samples(j.config.Samples), Bursts: j.config.Bursts, MaxClaims: limits.Claims, MaxUnits: limits.Units,
	})
}

// choose applies the filters.
func (j *job) choose() error {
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
	items := j.items(suites.Limits{})
	for _, item := range items {
		switch {
		case !focus.MatchString(item.ID) || j.Skip != "" && skip.MatchString(item.ID):
			j.skips[item.ID] = "filtered out"
		case item.IsBenchmark() && !measure:
			j.skips[item.ID] = "on an existing cluster, benchmarks run only with --benchmarks"
		}
	}
	if len(j.skips) == len(items) {
		return errors.New("the filters leave nothing to run; `plimsoll list` shows the ids")
	}
	return nil
}

// command is what runs against the same target again.
func (j *job) command() []string {
	words := []string{"plimsoll", "run"}
	for _, flag := range [][2]string{
		{"--driver", j.Driver}, {"--config", j.Config}, {"--cluster", j.Cluster}, {"--kubeconfig", j.Kubeconfig}, {"--context", j.Context},
		{"--storage-class", j.StorageClass}, {"--image", j.Image}, {"--allow", strings.Join(j.Allow, ",")}, {"--require", strings.Join(j.Require, ",")},
	} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return words
}

// spec is the cluster to make. It names a driver file by its whole path, so that `run --cluster` finds it from any folder.
func (j *job) spec(name string) clusters.Spec {
	spec := clusters.Spec{Name: name, Config: j.config, Driver: j.driver, DriverName: cmp.Or(j.Driver, bundledDriver)}
	if path, err := filepath.Abs(j.Driver); err == nil && j.driver != nil && j.Driver != hostPathDriver {
		spec.DriverName = path
	}
	return spec
}
