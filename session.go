package plimsoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/rest"

	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/probe"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/target"
)

// session is a cluster that is ready for checks.
type session struct {
	*fixtures.Run
	limits  runner.Limits
	display *progress.Display
	// notes are what reports must say of the run as a whole.
	notes []string
}

// withCluster opens the job's cluster for use, and afterwards removes what the run made: the cluster, or its objects on one that stays.
func (j *job) withCluster(ctx context.Context, use func(*session) error) error {
	open := j.withOwnCluster
	if j.Kubeconfig != "" {
		open = j.withExistingCluster
	}
	return open(ctx, func(s *session, stays bool) error {
		defer s.Close()
		err := use(s)
		if ctx.Err() != nil {
			j.Progress.Printf("%v: cleaning up", context.Cause(ctx))
		}
		if stays {
			err = errors.Join(err, s.deleteObjects(context.WithoutCancel(ctx)))
		}
		if err != nil {
			return errors.New(s.Client.Redact(err.Error()))
		}
		return nil
	})
}

// defaults are what a kind of cluster gets where no file says otherwise.
type defaults struct {
	image       string
	claimSize   resource.Quantity
	waitTimeout time.Duration
	parallel    int
	limits      config.Limits
}

func (j *job) connect(ctx context.Context, config *rest.Config) (*kube.Client, error) {
	config = rest.CopyConfig(config)
	limit := j.config.RateLimits.Plimsoll
	config.QPS, config.Burst = float32(limit.QPS), limit.Burst
	api, err := kube.NewClient(config)
	if err != nil {
		return nil, err
	}
	return api, api.Ping(ctx, time.Duration(max(j.config.TimeoutScale, 1)*float64(15*time.Second)))
}

// discover finds the driver, lets each suite add what it knows, and starts the run. The nodes must be known.
func (j *job) discover(ctx context.Context, api *kube.Client, c *target.Cluster, d defaults) (*session, error) {
	server, err := api.Core.Discovery().ServerVersion()
	if err != nil {
		return nil, err
	}
	if c.Features.Has(feature.Volumes) {
		if err := j.driver.describe(ctx, api, c, j.StorageClass); err != nil {
			return nil, err
		}
		if j.probing {
			probe.DeclareAll(&c.Driver)
		}
		if err := c.DiscoverDriver(ctx, api); err != nil {
			return nil, err
		}
	}
	for _, suite := range j.allSuites() {
		if suite.Discover != nil {
			if err := suite.Discover(ctx, api, c); err != nil {
				return nil, err
			}
		}
	}
	for _, warning := range c.Warnings {
		j.Progress.Printf("warning: %s", warning)
	}
	settings := j.settings(d)
	e := &c.Environment
	e.Kubernetes, e.ClaimSize, e.RateLimits = server.GitVersion, settings.ClaimSize.String(), "plimsoll "+rate(j.config.RateLimits.Plimsoll)+e.RateLimits
	if e.Driver = j.driver.label; !c.Disposable {
		e.Driver = cmp.Or(e.Provisioner, "unknown")
	}
	s := &session{Run: fixtures.NewRun(api, c, settings), limits: j.limits(d, settings.ClaimSize), display: j.Progress, notes: c.DescribeLeftOut()}
	if len(c.NotTried) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("With no driver file, these were not tried: %s. `plimsoll probe` tries them, and writes the file.", joinFeatures(c.NotTried)))
	}
	return s, nil
}

func (j *job) settings(d defaults) fixtures.Settings {
	file := j.driver.file()
	settings := fixtures.Settings{
		Image: cmp.Or(j.Image, d.image), ClaimSize: d.claimSize, WaitTimeout: max(d.waitTimeout, file.WaitTimeout), TimeoutScale: j.config.TimeoutScale,
		User: int64(j.config.Pods.User),
	}
	if !j.config.ClaimSize.IsZero() {
		settings.ClaimSize = j.config.ClaimSize
	}
	if settings.ClaimSize.Cmp(file.MinSize) < 0 {
		settings.ClaimSize = file.MinSize
	}
	return settings
}

func (j *job) limits(d defaults, claimSize resource.Quantity) runner.Limits {
	limits := runner.Limits{Parallel: cmp.Or(j.config.Parallel, d.parallel), Claims: cmp.Or(j.config.Limits.Claims, d.limits.Claims)}
	if storage := cmp.Or(j.config.Limits.Storage.Value(), d.limits.Storage.Value()); storage > 0 {
		// A cap under one claim must admit none, not all.
		limits.Units = cmp.Or(int(storage/claimSize.Value()), -1)
	}
	return limits
}

func (s *session) runner(report func(runner.Outcome)) *runner.Runner {
	return &runner.Runner{Run: s.Run, Limits: s.limits, Display: s.display, Report: report}
}

// deleteObjects deletes the run's objects from a cluster that stays.
func (s *session) deleteObjects(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.Scaled(max(s.WaitTimeout, 2*time.Minute)))
	defer cancel()
	return s.display.Step("remove the run's objects", func(task *progress.Task) error {
		if err := s.Cleanup(ctx, showStuck(s.display, task)); err != nil {
			return fmt.Errorf("%w\n`plimsoll clean --kubeconfig FILE --run %s` removes what is left", err, s.ID)
		}
		return nil
	})
}

func plural(n int, noun string) string { return english.Plural(n, noun, "") }

func joinFeatures(features []feature.Feature) string {
	names := make([]string, len(features))
	for i, f := range features {
		names[i] = string(f)
	}
	return strings.Join(names, ", ")
}

func rate(limit config.RateLimit) string {
	if limit.QPS == 0 {
		return "none"
	}
	return strconv.Itoa(limit.QPS) + "/" + strconv.Itoa(limit.Burst)
}
