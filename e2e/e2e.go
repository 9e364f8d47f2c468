// Package e2e puts Plimsoll in a test that uses sigs.k8s.io/e2e-framework: its cluster as the
// environment's set-up and finish steps, and its checks and benchmarks as features.
package e2e

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
)

// Harness is one cluster and what runs on it. Its zero value makes a cluster with the bundled driver.
type Harness struct {
	// Options choose the cluster and the driver, and may add suites. With Kubeconfig or Cluster, no cluster is made.
	Options plimsoll.Options

	skipExtended bool

	ctx     context.Context
	stop    func()
	cluster *clusters.Cluster
	err     error
}

// AddFlags defines the flags that stand for those of `plimsoll run`. Call it before NewEnvironment.
func (h *Harness) AddFlags(flags *flag.FlagSet) {
	o := &h.Options
	flags.StringVar(&o.Out, "out", cmp.Or(o.Out, "out"), "directory for the reports")
	flags.StringVar(&o.Config, "plimsoll-config", o.Config, "configuration file")
	flags.StringVar(&o.Driver, "driver", o.Driver, "lvm, hostpath or a driver file")
	flags.StringVar(&o.Cluster, "cluster", o.Cluster, "use this cluster, which `plimsoll up` left running")
	flags.StringVar(&o.StorageClass, "storage-class", o.StorageClass, "with -kubeconfig, the class to test")
	flags.StringVar(&o.Image, "image", o.Image, "with -kubeconfig, the busybox image")
	flags.BoolVar(&h.skipExtended, "skip-extended", false, "leave out the extended checks, however long -timeout is")
	flags.BoolVar(&o.Full, "full", o.Full, "take enough samples for figures to quote")
}

// NewEnvironment parses the flags, and returns an environment that has none of the harness's steps yet.
func (h *Harness) NewEnvironment() (env.Environment, error) {
	config, err := envconf.NewFromFlags()
	if err != nil {
		return nil, err
	}
	// The framework would also take $KUBECONFIG, but only a cluster named here may be contacted.
	flag.Visit(func(f *flag.Flag) {
		switch f.Name {
		case "kubeconfig":
			h.Options.Kubeconfig = f.Value.String()
		case "context":
			h.Options.Context = f.Value.String()
		}
	})
	return env.NewWithConfig(config), nil
}

// Setup is a set-up step. It makes the cluster, and points the environment's client at it.
// The context that it returns ends at Ctrl-C, and early enough before go test's timeout for Finish to run.
func (h *Harness) Setup(ctx context.Context, config *envconf.Config) (context.Context, error) {
	h.Options.Progress = progress.New(os.Stderr)
	ctx, stopSignals := command.Interruptible(ctx)
	ctx, cancel, err := h.beforeDeadline(ctx)
	h.ctx, h.stop = ctx, func() { cancel(); stopSignals() }
	if err == nil {
		err = h.open(ctx, config)
	}
	if err != nil {
		// An earlier run's reports must not be taken for this one's.
		out := cmp.Or(h.Options.Out, "out")
		failed := &reports.Results{FormatVersion: reports.FormatVersion, Error: err.Error(), Checks: []reports.Check{}, Benchmarks: []reports.Series{}}
		return ctx, h.fail(errors.Join(err, os.MkdirAll(out, 0o755), reports.Write(out, failed)))
	}
	return ctx, nil
}

// testTimeout is go test's -timeout, or 0 for none.
func testTimeout() time.Duration {
	return flag.Lookup("test.timeout").Value.(flag.Getter).Get().(time.Duration)
}

// beforeDeadline ends ctx ahead of -timeout, at which go test panics with no teardown.
func (h *Harness) beforeDeadline(ctx context.Context) (context.Context, context.CancelFunc, error) {
	timeout, reserve := testTimeout(), 30*time.Second
	if h.Options.Kubeconfig != "" {
		reserve = 5 * time.Minute // Real disks are slow to delete.
	}
	switch {
	case timeout == 0:
		return ctx, func() {}, nil
	case timeout < reserve:
		return ctx, func() {}, fmt.Errorf("-timeout must leave %s for cleaning up", reserve)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout-reserve, errors.New("stopped ahead of go test's deadline; raise -timeout"))
	return ctx, cancel, nil
}

func (h *Harness) open(ctx context.Context, config *envconf.Config) (err error) {
	kubeconfig, name := h.Options.Kubeconfig, h.Options.Cluster
	if kubeconfig == "" && name == "" {
		if h.cluster, err = plimsoll.Up(ctx, h.Options); err != nil {
			return err
		}
		name = h.cluster.Name
	}
	if name != "" {
		cache, err := images.CacheDir()
		if err != nil {
			return err
		}
		if _, err := clusters.ReadRecord(cache, name); err != nil {
			return err
		}
		kubeconfig = clusters.KubeconfigPath(cache, name)
	}
	rest, _, err := kube.LoadKubeconfig(kubeconfig, h.Options.Context)
	if err != nil {
		return err
	}
	client, err := klient.New(rest)
	config.WithKubeconfigFile(kubeconfig).WithClient(client)
	return err
}

// Finish is a finish step. It removes the cluster that Setup made, unless Options.Keep is set.
func (h *Harness) Finish(ctx context.Context, _ *envconf.Config) (context.Context, error) {
	if h.stop == nil {
		return ctx, nil
	}
	defer h.stop()
	defer h.Options.Progress.Close()
	switch {
	case h.cluster == nil:
		return ctx, nil
	case h.Options.Keep:
		h.cluster.Release()
		return ctx, nil
	}
	return ctx, h.fail(h.cluster.Down(ctx))
}

// fail shows and keeps an error, since the framework drops that of a finish step.
func (h *Harness) fail(err error) error {
	if err != nil {
		h.Options.Progress.Printf("plimsoll: %v", err)
		h.err = errors.Join(h.err, err)
	}
	return err
}

// Run runs the tests in an environment that has Setup and Finish, and returns the exit code, which is not 0 if either failed.
func (h *Harness) Run(environment env.Environment, m *testing.M) int {
	if code := environment.Run(m); code != 0 || h.err == nil {
		return code
	}
	return 1
}
