package lvm

import (
	"context"
	"errors"
	"fmt"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
)

// What the bundled driver's cluster comes with.
const (
	// ClassName is a LocalStorageClass, and so a StorageClass, over the default groups.
	ClassName = "plimsoll"
	// defaultGroupLabel is "true" on each worker's LVMVolumeGroup, which has the worker's name.
	defaultGroupLabel = "plimsoll/default"
	// defaultPool is in each default group where the kernel has device-mapper.
	defaultPool = "thin"
)

// Driver describes the bundled driver as a driver file would, with hooks for what depends on the cluster.
func Driver() clusters.Driver {
	return clusters.Driver{
		Driver: &driverfile.Driver{
			Name: params.DriverName,
			Wait: []driverfile.Workload{
				{Kind: "DaemonSet", Namespace: deploy.Namespace, Name: deploy.NodeName},
				{Kind: "Deployment", Namespace: deploy.Namespace, Name: deploy.ControllerName},
			},
			SnapshotController: true, DistributedSnapshotting: true,
			ExistingClass: ClassName,
			SnapshotClass: &snapshotv1.VolumeSnapshotClass{Driver: params.DriverName},
			Capabilities: sets.New(
				feature.ImmediateBinding, feature.Block, feature.Expansion, feature.OnlineExpansion, feature.OfflineExpansion, feature.NodeExpansion,
				feature.Snapshots, feature.Clone, feature.ResizeFromSource, feature.ReadWriteOncePod, feature.MultiplePods, feature.SharedHandle,
				feature.Topology, feature.MountOptions, feature.FSGroup, feature.Capacity, feature.SizedFilesystem, feature.StrictParameters,
				feature.Exec, feature.Ext4, feature.XFS, feature.VolumeStats),
			MountOption: "noatime",
			WaitTimeout: time.Minute,
			MinSize:     resource.MustParse("1Mi"),
		},
		Validate: validate, Render: render, Configure: configure,
	}
}

func validate(c config.Config) error {
	if c.LVM.Type == config.Thin {
		return clusters.CheckThin()
	}
	return nil
}

func render(cluster clusters.Record, set images.Set) (clusters.Manifests, error) {
	objects, err := deploy.Objects(deploy.Options{
		Owner: cluster.Owner, APIServer: cluster.APIServer(), Image: set.Driver.Name,
		ProvisionerImage: set.Provisioner.Name, SnapshotterImage: set.Snapshotter.Name, ResizerImage: set.Resizer.Name,
	})
	return clusters.Manifests{
		Objects:            objects,
		ControlPlaneImages: []images.Image{set.Driver, set.Resizer},
		WorkerImages:       []images.Image{set.Driver, set.Provisioner, set.Snapshotter},
	}, err
}

// configure gives each worker a volume group, and the cluster a class over them.
func configure(ctx context.Context, c *clusters.Cluster) error {
	if err := v1alpha1.AddToScheme(c.Client.Scheme()); err != nil {
		return err
	}
	var groups []*v1alpha1.LVMVolumeGroup
	for _, worker := range c.Workers() {
		groups = append(groups, defaultGroup(worker, c.Config.LVM.VolumeGroupSize))
		if err := client.IgnoreAlreadyExists(c.Client.Create(ctx, groups[len(groups)-1])); err != nil {
			return err
		}
	}
	for _, group := range groups {
		if err := readyDefaultGroup(ctx, c, group); err != nil {
			return err
		}
	}
	class := defaultClass(c.Config.LVM.Type)
	if err := client.IgnoreAlreadyExists(c.Client.Create(ctx, class)); err != nil {
		return err
	}
	return c.Await(ctx, func() (string, error) {
		err := c.Client.Get(ctx, client.ObjectKeyFromObject(class), class)
		if !meta.IsStatusConditionTrue(class.Status.Conditions, v1alpha1.ConditionReady) {
			return "LocalStorageClass " + class.Name + " is not ready: " + class.Status.Reason, err
		}
		return "", err
	})
}

// readyDefaultGroup waits for the group, and gives it a thin pool if its node has device-mapper.
func readyDefaultGroup(ctx context.Context, c *clusters.Cluster, group *v1alpha1.LVMVolumeGroup) error {
	err := c.Await(ctx, func() (string, error) {
		if err := c.Client.Get(ctx, client.ObjectKeyFromObject(group), group); err != nil {
			return "", err
		}
		why := fmt.Sprintf("LVMVolumeGroup %s is not ready: %v", group.Name, group.Status.Conditions)
		switch {
		case group.Status.Phase == v1alpha1.GroupNotReady:
			return "", errors.New(why)
		case group.Status.Phase != v1alpha1.GroupReady || group.Status.ObservedGeneration != group.Generation:
			return why, nil
		case group.Status.Activation == string(deviceMapper) && len(group.Spec.ThinPools) == 0:
			before := group.DeepCopy()
			group.Spec.ThinPools = []v1alpha1.ThinPool{{Name: defaultPool, Size: "40%"}}
			return why, c.Client.Patch(ctx, group, client.MergeFrom(before))
		}
		return "", nil
	})
	if why := thinPoolFault(group.Status); err == nil && why != "" && c.Config.LVM.Type == config.Thin {
		return fmt.Errorf("lvm.type is Thin, but %s: use Thick", why)
	}
	return err
}

// thinPoolFault says why a default group has no thin pool that works, or is "" if it has one.
func thinPoolFault(status v1alpha1.LVMVolumeGroupStatus) string {
	switch {
	case len(status.ThinPools) == 0:
		return "this kernel has no device-mapper"
	case !status.ThinPools[0].Ready:
		return "this kernel runs no thin pool (" + status.ThinPools[0].Message + ")"
	}
	return ""
}

func defaultGroup(worker string, size resource.Quantity) *v1alpha1.LVMVolumeGroup {
	return &v1alpha1.LVMVolumeGroup{
		Name: worker, Labels: map[string]string{defaultGroupLabel: "true"},
		Spec: v1alpha1.LVMVolumeGroupSpec{
			Type: v1alpha1.GroupTypeLocal, Local: v1alpha1.LocalSpec{NodeName: worker}, ActualVGNameOnTheNode: "plimsoll",
			FileDevices: []v1alpha1.FileDevice{{Name: "disk", Directory: deploy.DataDir + "/default", Size: size}},
		},
	}
}

func defaultClass(kind config.LVMType) *v1alpha1.LocalStorageClass {
	groups := v1alpha1.GroupChoice{LabelSelector: &v1alpha1.LabelSelector{MatchLabels: map[string]string{defaultGroupLabel: "true"}}}
	if kind == config.Thin {
		groups.Thin = &v1alpha1.ThinChoice{PoolName: defaultPool}
	}
	return &v1alpha1.LocalStorageClass{
		Name: ClassName,
		Spec: v1alpha1.LocalStorageClassSpec{
			ReclaimPolicy: corev1.PersistentVolumeReclaimDelete, VolumeBindingMode: storagev1.VolumeBindingWaitForFirstConsumer,
			LVM: v1alpha1.LVMSpec{Type: v1alpha1.VolumeType(kind), LVMVolumeGroups: []v1alpha1.GroupChoice{groups}},
		},
	}
}
