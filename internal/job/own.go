package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/progress"
)

// Up makes the cluster o.Name, leaves it running, and returns where its kubeconfig is.
func Up(ctx context.Context, o Options, display *progress.Display) (string, error) {
	j, err := newJob(o, display)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(o.Out, 0o755); err != nil {
		return "", err
	}
	kind, err := j.up(ctx, j.spec(o.Name))
	if err != nil {
		return "", err
	}
	path, err := j.writeKubeconfig(kind)
	if err != nil {
		return "", errors.Join(err, kind.Down(ctx))
	}
	kind.Release()
	return path, nil
}

// buildTime is what building the images and then running takes on a small machine.
const buildTime = 25 * time.Minute

func (j *job) up(ctx context.Context, spec clusters.Spec) (*clusters.Cluster, error) {
	host, err := clusters.OpenHost(ctx, clusters.ImageOptions(j.config), j.display)
	if err != nil {
		return nil, err
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < buildTime && host.Images.Source == images.Build && !host.Images.Cached() {
		return nil, fmt.Errorf("the images are not built, and %s is too little time for that: run `make images` first", time.Until(deadline).Round(time.Second))
	}
	shape := j.config.Cluster
	j.display.Printf("cluster %s: %s in %s on %s, images by %s, driver %s",
		spec.Name, plural(shape.Workers, "worker"), plural(shape.Zones, "zone"), host.Engine, host.Images.Source, j.driverName())
	return host.Up(ctx, spec)
}

func (j *job) writeKubeconfig(kind *clusters.Cluster) (string, error) {
	path := filepath.Join(j.Out, "kubeconfig")
	return path, renameio.WriteFile(path, kind.Kubeconfig, 0o600)
}

// openOwn makes a cluster, or takes the one that `up` left.
func (j *job) openOwn(ctx context.Context) (*target, error) {
	kind, err := j.ownCluster(ctx)
	if err != nil {
		return nil, err
	}
	t := &target{}
	t.leave = func(ctx context.Context) error {
		if j.Cluster == "" && !j.Keep {
			return kind.Down(ctx)
		}
		defer kind.Release()
		if j.Keep {
			path, err := j.writeKubeconfig(kind)
			j.display.Printf("cluster %[1]s is kept: its kubeconfig is %[2]s, and `plimsoll down --name %[1]s` removes it", kind.Name, path)
			if err != nil {
				return err
			}
		}
		if t.Cluster == nil {
			return nil
		}
		return j.clean(ctx, t.Cluster)
	}
	if err := j.describeOwn(ctx, kind, t); err != nil {
		return nil, errors.Join(err, t.leave(context.WithoutCancel(ctx)))
	}
	return t, nil
}

func (j *job) ownCluster(ctx context.Context) (*clusters.Cluster, error) {
	if j.Cluster == "" {
		// A name of its own lets runs share a host.
		spec := j.spec(cmp.Or(j.Name, clusters.DefaultName+"-"+rand.String(5)))
		spec.OfRun = true
		return j.up(ctx, spec)
	}
	cache, err := images.CacheDir()
	if err != nil {
		return nil, err
	}
	kind, err := clusters.Open(ctx, cache, j.Cluster, j.display)
	if err != nil {
		return nil, err
	}
	j.Driver = kind.Driver
	if j.Config == "" {
		j.config = kind.Config
	}
	if err := j.loadDriver(); err != nil {
		kind.Release()
		return nil, err
	}
	return kind, nil
}

func (j *job) describeOwn(ctx context.Context, kind *clusters.Cluster, t *target) (err error) {
	if t.Cluster, err = j.connect(ctx, kind.REST); err != nil {
		return err
	}
	c := t.Cluster
	t.limits = j.tune(c, resource.MustParse("64Mi"), config.Limits{})
	c.Image, c.Machines, c.SharedDir = cmp.Or(kind.Config.Images.Busybox, images.Busybox), kind, clusters.SharedDir
	c.Withhold("kind's nodes share the host's disk, so their kubelets have no disk threshold to cross", fixtures.DiskPressure)
	if err := c.GuardDefaultClass(ctx); err != nil {
		return err
	}
	nodes, err := c.DiscoverNodes(ctx)
	if err != nil {
		return err
	}
	for i := range c.Workers {
		c.Workers[i].StatsPeriod = kind.Config.Cluster.VolumeStatsAggPeriod
	}
	c.QuickNode = fixtures.NodeFrom(nodes[slices.IndexFunc(nodes, func(n corev1.Node) bool { return n.Name == kind.ControlPlane() })])
	c.QuickNode.StatsPeriod = clusters.QuickStatsPeriod

	if t.environment, err = j.environment(c, nodes); err != nil {
		return err
	}
	machine, err := probeMachine(ctx, kind)
	if err != nil {
		return err
	}
	machine.describe(&t.environment, kind.Record)
	if j.driver == nil {
		err = j.describeBundled(ctx, kind, t, engine.MayRaiseLimits(machine.status))
	} else {
		c.Withhold("it tests the bundled lvm driver", fixtures.Bundled, fixtures.DeviceMapper, fixtures.OnlineExt4)
		if c.DriverPods, err = kind.PodsOf(ctx, j.driver.Wait); err == nil {
			err = j.describeDriver(ctx, c, "")
		}
	}
	if err == nil {
		t.environment.Provisioner = c.BaseClass.Provisioner
	}
	return err
}

func (j *job) describeBundled(ctx context.Context, kind *clusters.Cluster, t *target, onlineExt4 bool) (err error) {
	c := t.Cluster
	if t.environment.Activation, err = kind.Activation(ctx); err != nil {
		return err
	}
	t.environment.VolumeType = string(kind.Config.LVM.Type)
	if t.environment.Activation != clusters.DeviceMapper {
		c.Withhold("this kernel has no device-mapper", fixtures.DeviceMapper)
	}
	if !onlineExt4 {
		c.Withhold("this host lacks CAP_SYS_RESOURCE, which growing a mounted ext4 needs", fixtures.OnlineExt4, fixtures.OnlineExpansion)
	}
	if c.DriverPods, err = kind.PodsOf(ctx, clusters.BundledWorkloads()); err != nil {
		return err
	}
	if c.BaseClass, err = readClass(ctx, c, clusters.BundledClass); err != nil {
		return err
	}
	c.BaseSnapshotClass = &snapshotv1.VolumeSnapshotClass{Driver: params.DriverName}
	c.MountOption = "noatime"
	return c.DiscoverDriver(ctx, sets.New(fixtures.Capabilities()...).Delete(fixtures.Attach, fixtures.ReadWriteMany, fixtures.ReadOnlyMany))
}

// driverName is the driver as reports name it.
func (j *job) driverName() string {
	if j.driver != nil && j.Driver != hostPathDriver {
		return j.driver.Name
	}
	if j.Kubeconfig != "" {
		return j.Driver
	}
	return cmp.Or(j.Driver, bundledDriver)
}
