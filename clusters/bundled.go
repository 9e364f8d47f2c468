package clusters

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driverfile"
)

// What the bundled driver's cluster comes with.
const (
	// DefaultGroupLabel is "true" on each worker's LVMVolumeGroup, which has the worker's name.
	DefaultGroupLabel = "plimsoll/default"
	// ThinPool is in each default group where the kernel has device-mapper.
	ThinPool = "thin"
	// BundledDriver is its name as --driver.
	BundledDriver = "lvm"
	// BundledClass is a LocalStorageClass, and so a StorageClass, over the default groups.
	BundledClass = "plimsoll"
)

var errNoThin = errors.New("lvm.type is Thin, which needs device-mapper, and this kernel has none: use Thick")

// BundledWorkloads are the bundled driver's.
func BundledWorkloads() []driverfile.Workload {
	return []driverfile.Workload{
		{Kind: "DaemonSet", Namespace: deploy.Namespace, Name: deploy.NodeName},
		{Kind: "Deployment", Namespace: deploy.Namespace, Name: deploy.ControllerName},
		snapshotController,
	}
}

var snapshotController = driverfile.Workload{Kind: "Deployment", Namespace: deploy.Namespace, Name: deploy.SnapshotControllerName}

func (c *Cluster) bundled(set images.Set) installation {
	return installation{
		controlPlane: []images.Image{set.Driver, set.Resizer, set.SnapshotController},
		workers:      []images.Image{set.Driver, set.Provisioner, set.Snapshotter},
		apply: func(ctx context.Context) error {
			if err := c.applySnapshotController(ctx, set, true); err != nil {
				return err
			}
			objects, err := deploy.Objects(deploy.Options{
				Owner: c.Owner, APIServer: c.apiServer(), Image: set.Driver.Name,
				ProvisionerImage: set.Provisioner.Name, SnapshotterImage: set.Snapshotter.Name, ResizerImage: set.Resizer.Name,
			})
			if err != nil {
				return err
			}
			return c.apply(ctx, objects)
		},
		await: c.awaitBundled,
	}
}

// apiServer is where a pod on the nodes' network reaches the API server without kube-proxy.
func (c *Cluster) apiServer() string { return c.ControlPlane() + ":6443" }

func (c *Cluster) applySnapshotController(ctx context.Context, set images.Set, distributed bool) error {
	objects, err := deploy.SnapshotController(set.SnapshotController.Name, c.apiServer(), distributed)
	if err != nil {
		return err
	}
	return c.apply(ctx, objects)
}

func (c *Cluster) awaitBundled(ctx context.Context) error {
	for _, worker := range c.Workers() {
		if err := c.ensure(ctx, c.defaultGroup(worker)); err != nil {
			return err
		}
	}
	if err := c.awaitWorkloads(ctx, BundledWorkloads()...); err != nil {
		return err
	}
	activation, err := c.Activation(ctx)
	if err != nil {
		return err
	}
	if activation == DeviceMapper {
		if err := c.addThinPools(ctx); err != nil {
			return err
		}
	} else if c.Config.LVM.Type == config.Thin {
		return errNoThin
	}
	class := c.defaultClass()
	if err := c.ensure(ctx, class); err != nil {
		return err
	}
	if err := await(ctx, func() (string, error) {
		err := c.client.Get(ctx, client.ObjectKeyFromObject(class), class)
		if !meta.IsStatusConditionTrue(class.Status.Conditions, "Ready") {
			return "LocalStorageClass " + class.Name + " is not ready: " + class.Status.Reason, err
		}
		return "", err
	}); err != nil {
		return err
	}
	return c.awaitRegistered(ctx, params.DriverName, len(c.Workers()))
}

// ensure makes an object whose CRD may be only just established.
func (c *Cluster) ensure(ctx context.Context, obj client.Object) error {
	return await(ctx, func() (string, error) {
		err := c.client.Create(ctx, obj)
		if meta.IsNoMatchError(err) {
			return err.Error(), nil
		}
		return "", client.IgnoreAlreadyExists(err)
	})
}

// DeviceMapper is the activation that has Thin volumes.
const DeviceMapper = "device-mapper"

// Activation waits until every default group is ready, and says how the driver turns volumes into devices.
func (c *Cluster) Activation(ctx context.Context) (activation string, err error) {
	err = await(ctx, func() (string, error) {
		for _, worker := range c.Workers() {
			var group v1alpha1.LVMVolumeGroup
			if err := c.client.Get(ctx, client.ObjectKey{Name: worker}, &group); err != nil {
				return "", err
			}
			status := group.Status
			why := fmt.Sprintf("LVMVolumeGroup %s is not ready: %v", worker, status.Conditions)
			if status.Phase == v1alpha1.GroupNotReady {
				return "", errors.New(why)
			}
			if status.Phase != v1alpha1.GroupReady || status.ObservedGeneration != group.Generation {
				return why, nil
			}
			activation = status.Activation
		}
		return "", nil
	})
	return activation, err
}

func (c *Cluster) addThinPools(ctx context.Context) error {
	for _, worker := range c.Workers() {
		group := c.defaultGroup(worker)
		before := group.DeepCopy()
		group.Spec.ThinPools = []v1alpha1.ThinPool{{Name: ThinPool, Size: "40%"}}
		if err := c.client.Patch(ctx, group, client.MergeFrom(before)); err != nil {
			return err
		}
	}
	_, err := c.Activation(ctx)
	return err
}

func (c *Cluster) defaultGroup(worker string) *v1alpha1.LVMVolumeGroup {
	return &v1alpha1.LVMVolumeGroup{
		ObjectMeta: metav1.ObjectMeta{Name: worker, Labels: map[string]string{DefaultGroupLabel: "true"}},
		Spec: v1alpha1.LVMVolumeGroupSpec{
			Type: v1alpha1.GroupTypeLocal, Local: v1alpha1.LocalSpec{NodeName: worker}, ActualVGNameOnTheNode: "plimsoll",
			FileDevices: []v1alpha1.FileDevice{{Name: "disk", Directory: deploy.DataDir + "/default", Size: c.Config.LVM.VolumeGroupSize}},
		},
	}
}

func (c *Cluster) defaultClass() *v1alpha1.LocalStorageClass {
	groups := v1alpha1.GroupChoice{LabelSelector: &v1alpha1.LabelSelector{MatchLabels: map[string]string{DefaultGroupLabel: "true"}}}
	if c.Config.LVM.Type == config.Thin {
		groups.Thin = &v1alpha1.ThinChoice{PoolName: ThinPool}
	}
	return &v1alpha1.LocalStorageClass{
		ObjectMeta: metav1.ObjectMeta{Name: BundledClass},
		Spec: v1alpha1.LocalStorageClassSpec{
			ReclaimPolicy: corev1.PersistentVolumeReclaimDelete, VolumeBindingMode: storagev1.VolumeBindingWaitForFirstConsumer,
			LVM: v1alpha1.LVMSpec{Type: v1alpha1.VolumeType(c.Config.LVM.Type), LVMVolumeGroups: []v1alpha1.GroupChoice{groups}},
		},
	}
}
