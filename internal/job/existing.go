package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/fixtures"
)

func (j *job) connect(ctx context.Context, config *rest.Config) (*fixtures.Cluster, error) {
	config = rest.CopyConfig(config)
	limit := j.config.RateLimits.Plimsoll
	config.QPS, config.Burst = float32(limit.QPS), limit.Burst
	return fixtures.Connect(ctx, config)
}

// reach connects to the cluster of --kubeconfig, and withholds all that could disturb its other users.
func (j *job) reach(ctx context.Context) (*fixtures.Cluster, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		&clientcmd.ClientConfigLoadingRules{ExplicitPath: j.Kubeconfig}, &clientcmd.ConfigOverrides{CurrentContext: j.Context})
	raw, err := loader.RawConfig()
	if err != nil {
		// A parser's message can quote the file, and with it a key.
		return nil, fmt.Errorf("--kubeconfig: %s", new(fixtures.Cluster).Redact(err.Error()))
	}
	// Unlike the loader, this never falls back to the cluster that Plimsoll itself runs in.
	direct := clientcmd.NewNonInteractiveClientConfig(raw, j.Context, &clientcmd.ConfigOverrides{}, nil)
	config, err := direct.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig %s: %s", j.Kubeconfig, new(fixtures.Cluster).Redact(err.Error()))
	}
	namespace, _, err := direct.Namespace()
	if err != nil {
		return nil, err
	}
	c, err := j.connect(ctx, config)
	if err != nil {
		return nil, err
	}
	c.Withhold("it tests the bundled lvm driver, on a cluster that Plimsoll made", fixtures.Bundled, fixtures.DeviceMapper, fixtures.OnlineExt4)
	c.Withhold("it would change the default class, which other people's claims use", fixtures.DefaultClass)
	c.Withhold("it would fill a node's disk", fixtures.DiskPressure)
	c.Withhold("it needs access to the nodes, which only a cluster that Plimsoll made gives",
		fixtures.NodeExec, fixtures.NodeRestart, fixtures.SharedFolder, fixtures.QuickEviction)
	for _, feature := range Allowable() {
		if !slices.Contains(j.Allow, string(feature)) {
			c.Withhold(fmt.Sprintf("it could affect other people's workloads; --allow %s runs it", feature), feature)
		}
	}
	missing, err := c.CheckPermissions(ctx, namespace)
	if err != nil {
		c.Close()
		return nil, err
	}
	if len(missing) > 0 {
		j.display.Printf("warning: some checks cannot run, as this user may not:\n  %s", strings.Join(missing, "\n  "))
	}
	return c, nil
}

// openExisting readies a cluster that is taken to be production.
func (j *job) openExisting(ctx context.Context) (_ *target, err error) {
	c, err := j.reach(ctx)
	if err != nil {
		return nil, err
	}
	t := &target{Cluster: c, leave: func(ctx context.Context) error { return j.clean(ctx, c) }}
	defer func() {
		if err != nil {
			c.Close()
			err = errors.New(c.Redact(err.Error()))
		}
	}()
	c.Patience = 3 * time.Minute // Cloud disks are slow to attach, and slower to detach.
	t.limits = j.tune(c, resource.MustParse("1Gi"), config.Limits{Claims: 10, Storage: resource.MustParse("20Gi")})
	t.limits.Parallel = cmp.Or(j.config.Parallel, 8)
	busybox, err := images.Mirrored(images.PublishedBusybox, j.config.Images.Mirror)
	if err != nil {
		return nil, err
	}
	c.Image = cmp.Or(j.Image, j.config.Images.Busybox, busybox.String())

	nodes, err := c.DiscoverNodes(ctx)
	if err != nil {
		return nil, err
	}
	if t.environment, err = j.environment(c, nodes); err != nil {
		return nil, err
	}
	if c.Has(fixtures.Pressure) {
		if err := c.DiscoverStatsPeriod(ctx); err != nil {
			return nil, err
		}
		t.environment.VolumeStatsAggPeriod = c.Workers[0].StatsPeriod.String()
	}
	if !c.Has(fixtures.Volumes) {
		c.BaseClass = &storagev1.StorageClass{}
		c.Withhold(c.Lacks(fixtures.Volumes), fixtures.Capabilities()...)
	} else if err := j.describeDriver(ctx, c, j.StorageClass); err != nil {
		return nil, err
	}
	if err := refuseSharedFolder(c.BaseClass); err != nil {
		return nil, err
	}
	t.environment.Provisioner = c.BaseClass.Provisioner
	t.environment.Driver = cmp.Or(c.BaseClass.Provisioner, "unknown")
	if !j.DryRun {
		if t.environment.Cgroup, err = tryPod(ctx, c); err != nil {
			return nil, errors.Join(err, t.leave(context.WithoutCancel(ctx)))
		}
	}
	return t, nil
}

// tryPod runs one pod and returns its cgroup version. If pods cannot run, one message says so, and not one for each check.
func tryPod(ctx context.Context, c *fixtures.Cluster) (cgroup string, err error) {
	err = c.Begin(ctx, "probe", nil, fixtures.Holding{}).Perform(func(t *fixtures.T) {
		pod := t.RunningPod()
		cgroup = t.Sh(pod, cgroupScript)
		t.Delete(pod)
	})
	if err != nil {
		err = fmt.Errorf("cannot run a pod of %s (--image names another busybox): %w", c.Image, err)
	}
	return cgroup, err
}
