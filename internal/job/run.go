package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

// target is a cluster that is ready for checks.
type target struct {
	*fixtures.Cluster
	environment reports.Environment
	limits      suites.Limits
	// leave removes what the run made: the cluster, or its objects on one that stays.
	leave func(context.Context) error
}

// Run does the job, and writes the reports however it ends. It returns an error
// only if there are no reports: the results hold any other, and give the exit code.
func Run(ctx context.Context, o Options, display *progress.Display) (*reports.Results, error) {
	j, err := newJob(o, display)
	if err != nil {
		return nil, err
	}
	book, err := openBook(j)
	if err != nil {
		return nil, err
	}
	return book.close(ctx, j.run(ctx, book))
}

func (j *job) run(ctx context.Context, book *book) error {
	t, err := j.open(ctx)
	if err != nil {
		return err
	}
	book.setEnvironment(t.environment)
	e := t.environment
	j.display.Printf("run %s: Kubernetes %s, driver %s, %s, %s, claims of %s, %s at a time",
		t.Run, e.Kubernetes, e.Driver, plural(e.Nodes, "node"), plural(e.Zones, "zone"), &t.Unit, plural(t.limits.Parallel, "check"))

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	lost := make(chan error, 1)
	go func() {
		err := t.AwaitLoss(running)
		stop(err)
		lost <- err
	}()
	runner := suites.Runner{Cluster: t.Cluster, Limits: t.limits, Required: j.required, Display: j.display, Report: book.add}
	if j.driver != nil {
		runner.KnownFailures = map[string]string{}
		for _, known := range j.driver.ExpectedFailures {
			runner.KnownFailures[known.ID] = known.Reason
		}
	}
	items := j.selected(t)
	stopped := runner.Run(running, items)
	stop(nil)
	book.setCapabilities(runner, items)
	if ctx.Err() != nil {
		j.display.Printf("%v: cleaning up", context.Cause(ctx))
	}
	t.Close()
	if err := errors.Join(stopped, <-lost, t.leave(context.WithoutCancel(ctx))); err != nil {
		return errors.New(t.Redact(err.Error()))
	}
	return nil
}

func (j *job) open(ctx context.Context) (*target, error) {
	if j.Kubeconfig != "" {
		return j.openExisting(ctx)
	}
	return j.openOwn(ctx)
}

func (j *job) selected(t *target) []suites.Item {
	return slices.DeleteFunc(j.items(t.limits), func(item suites.Item) bool { return j.skips[item.ID] != "" })
}

// tune applies the settings that hold for any cluster. unit is the claim size where no file gives one.
func (j *job) tune(c *fixtures.Cluster, unit resource.Quantity, limits config.Limits) suites.Limits {
	c.Scale, c.Unit = j.config.TimeoutScale, unit
	if !j.config.ClaimSize.IsZero() {
		c.Unit = j.config.ClaimSize
	}
	if d := j.driver; d != nil {
		c.Patience, c.MountOption = max(c.Patience, d.WaitTimeout), d.MountOption
		if c.Unit.Cmp(d.MinSize) < 0 {
			c.Unit = d.MinSize
		}
	}
	bound := suites.Limits{Parallel: cmp.Or(j.config.Parallel, min(6*runtime.NumCPU(), 32)), Claims: cmp.Or(j.config.Limits.Claims, limits.Claims)}
	if storage := cmp.Or(j.config.Limits.Storage.Value(), limits.Storage.Value()); storage > 0 {
		// A cap under one claim must admit none, not all.
		bound.Units = cmp.Or(int(storage/c.Unit.Value()), -1)
	}
	return bound
}

// clean removes the run's objects from a cluster that stays.
func (j *job) clean(ctx context.Context, c *fixtures.Cluster) error {
	ctx, cancel := context.WithTimeout(ctx, c.Scaled(max(c.Patience, 2*time.Minute)))
	defer cancel()
	return j.display.Step("remove the run's objects", func(*progress.Task) error {
		if err := c.Clean(ctx, c.Run); err != nil {
			return fmt.Errorf("%w\n`plimsoll clean --kubeconfig FILE --run %s` removes what is left", err, c.Run)
		}
		return nil
	})
}

// DryRun prints what Run would make on an existing cluster, and makes nothing.
func DryRun(ctx context.Context, o Options, out io.Writer, display *progress.Display) error {
	j, err := newJob(o, display)
	if err != nil {
		return err
	}
	t, err := j.openExisting(ctx)
	if err != nil {
		return err
	}
	defer t.Close()
	return printPlan(out, t, j.selected(t))
}

func plural(n int, noun string) string { return english.Plural(n, noun, "") }
