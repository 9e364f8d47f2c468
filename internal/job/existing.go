package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/internal/config"
	"github.com/plimsoll/plimsoll/internal/progress"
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
	if len(c.Workers) == 0 {
		c.Withhold(c.Lacks(fixtures.NodeStatus), fixtures.Pressure)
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

// perVolume matches the templates by which file drivers give each volume a folder of its own.
var perVolume = regexp.MustCompile(`(?i)pvc?\.(metadata\.)?name\b|PVName`)

// refuseSharedFolder refuses a class that gives every claim the same folder: we would write to it, and then have it deleted.
func refuseSharedFolder(class *storagev1.StorageClass) error {
	for key, value := range class.Parameters {
		if slices.Contains([]string{"subdir", "pathpattern", "subpathpattern"}, strings.ToLower(key)) && value != "" && !perVolume.MatchString(value) {
			return fmt.Errorf("StorageClass %s has a %s that is the same for different claims, so testing it could delete other people's files", class.Name, key)
		}
	}
	return nil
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

// describeDriver settles the class under test, from the flag, the driver file or the cluster's default, and what its driver offers.
func (j *job) describeDriver(ctx context.Context, c *fixtures.Cluster, class string) (err error) {
	var declared sets.Set[fixtures.Feature]
	if d := j.driver; d != nil {
		declared, class = d.Capabilities, cmp.Or(class, d.ExistingClass)
		c.BaseClass, c.BaseSnapshotClass = d.Class, d.SnapshotClass
		if d.ExistingSnapshotClass != "" && c.Has(fixtures.Snapshots) {
			c.BaseSnapshotClass = &snapshotv1.VolumeSnapshotClass{}
			if err := c.Client.Get(ctx, client.ObjectKey{Name: d.ExistingSnapshotClass}, c.BaseSnapshotClass); err != nil {
				return err
			}
		}
	}
	if class != "" || c.BaseClass == nil {
		if c.BaseClass, err = readClass(ctx, c, class); err != nil {
			return err
		}
	}
	return c.DiscoverDriver(ctx, declared)
}

// readClass reads the named class, or for "" the cluster's one default.
func readClass(ctx context.Context, c *fixtures.Cluster, name string) (*storagev1.StorageClass, error) {
	var classes storagev1.StorageClassList
	if err := c.Client.List(ctx, &classes); err != nil {
		return nil, err
	}
	var names []string
	var matches []*storagev1.StorageClass
	for i, class := range classes.Items {
		if class.Name == name || name == "" && fixtures.IsDefault(&class) {
			matches = append(matches, &classes.Items[i])
		}
		if class.Labels[fixtures.RunLabel] == "" {
			names = append(names, class.Name)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case name == "":
		return nil, fmt.Errorf("the cluster has no single default class: give --storage-class, one of %q", names)
	}
	return nil, fmt.Errorf("%w; the cluster has %q", apierrors.NewNotFound(storagev1.Resource("storageclasses"), name), names)
}

// Clean removes from an existing cluster what the given run left, or with "" what any run left.
func Clean(ctx context.Context, o Options, run string, display *progress.Display) error {
	j := &job{Options: o, display: display, config: config.Default()}
	c, err := j.reach(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	left, err := c.Leftovers(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(left, func(id string, _ int) bool { return run != "" && id != run })
	if len(left) == 0 {
		display.Printf("nothing of Plimsoll's is in what this user may list")
	}
	var errs []error
	for _, id := range slices.Sorted(maps.Keys(left)) {
		if o.DryRun {
			display.Printf("run %s has %d objects", id, left[id])
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
		errs = append(errs, display.Step(fmt.Sprintf("remove the %d objects of run %s", left[id], id), func(*progress.Task) error { return c.Clean(ctx, id) }))
		cancel()
	}
	return errors.Join(errs...)
}
