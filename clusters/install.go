package clusters

import (
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
)

// SpareDevice is where each worker has the empty block device that a driver file asks for.
const SpareDevice = "/dev/plimsoll-spare"

// Driver is a driver to install: what a driver file says, and optional hooks for what only Go can say.
type Driver struct {
	*driverfile.Driver
	// Validate refuses a configuration, before anything is made.
	Validate func(config.Config) error
	// Render adds the objects that depend on the cluster, or on the images that Plimsoll provides.
	Render func(Record, images.Set) (Manifests, error)
	// Configure runs once the driver's workloads are ready.
	Configure func(context.Context, *Cluster) error
}

// Manifests are objects to apply in order, and the images that nodes must hold for them.
type Manifests struct {
	Objects                          []*unstructured.Unstructured
	ControlPlaneImages, WorkerImages []images.Image
}

// installation is a Driver with all that it needs at hand.
type installation struct {
	Driver
	manifests Manifests
}

// Workloads are what must be ready before the checks start, and whose logs are kept if the cluster does not come up.
func (d Driver) Workloads() []driverfile.Workload {
	if !d.SnapshotController {
		return d.Wait
	}
	return append(slices.Clone(d.Wait), driverfile.Workload{Kind: "Deployment", Namespace: deploy.Namespace, Name: deploy.SnapshotControllerName})
}

// installation gets the images for a driver, and renders its objects.
func (c *Cluster) installation(ctx context.Context, store *images.Store, driver Driver) (set images.Set, install installation, err error) {
	// A missing image should not be found only after a long build.
	names := slices.Clone(driver.Images)
	if override := c.Config.Images.Busybox; override != "" {
		names = append(names, override)
	}
	named, err := store.Named(ctx, names...)
	if err != nil {
		return set, install, err
	}
	if set, err = store.Get(ctx); err != nil {
		return set, install, err
	}
	var m Manifests
	if driver.Render != nil {
		if m, err = driver.Render(c.Record, set); err != nil {
			return set, install, err
		}
	}
	var first []*unstructured.Unstructured
	if driver.SnapshotController {
		m.ControlPlaneImages = append(m.ControlPlaneImages, set.SnapshotController)
		first, err = deploy.SnapshotController(set.SnapshotController.Name, c.APIServer(), deploy.SnapshotOptions{
			Distributed: driver.DistributedSnapshotting, Groups: driver.Capabilities.Has(feature.GroupSnapshots),
		})
	}
	// A manifest may tolerate the control plane, so every node gets the file's images.
	everywhere := append(slices.Clone(named), set.Busybox)
	return set, installation{driver, Manifests{
		Objects:            slices.Concat(first, m.Objects, driver.Objects),
		ControlPlaneImages: slices.Concat(m.ControlPlaneImages, everywhere), WorkerImages: slices.Concat(m.WorkerImages, everywhere),
	}}, err
}

// applyDriver can run as soon as the API server answers.
func (c *Cluster) applyDriver(ctx context.Context, install installation) error {
	if !install.SpareDevice.IsZero() {
		for _, worker := range c.Workers() {
			const script = `device=$("$1" attach --owner "$2" --file /var/lib/plimsoll-spare --size "$3"); ln -s "$device" "$4"; cp -P "$4" /var/lib/plimsoll-spare.link`
			size := strconv.FormatInt(install.SpareDevice.Value(), 10)
			if _, err := c.Exec(ctx, worker, kube.Shell(script, helper, c.Owner, size, SpareDevice)...); err != nil {
				return err
			}
		}
	}
	return c.apply(ctx, install.manifests.Objects)
}

func (c *Cluster) awaitDriver(ctx context.Context, driver Driver, outdated registrations) error {
	// A DaemonSet counts only the nodes that take pods, and would look ready too soon.
	if err := c.awaitNodes(ctx); err != nil {
		return err
	}
	if err := c.awaitWorkloads(ctx, driver.Workloads()...); err != nil {
		return err
	}
	if err := c.awaitHooks(ctx, driver.Objects); err != nil {
		return err
	}
	if driver.Configure != nil {
		if err := driver.Configure(ctx, c); err != nil {
			return err
		}
	}
	return c.awaitRegistered(ctx, driver, outdated)
}
