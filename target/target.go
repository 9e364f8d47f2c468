// Package target finds out, and holds, what the cluster under test and its driver are and offer.
package target

import (
	"context"

	groupsnapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
)

// Cluster describes the cluster under test. Checks know nothing else of how it was made.
type Cluster struct {
	Features feature.Set
	Driver   Driver
	// Environment is the cluster as reports show it.
	Environment reports.Environment

	// NodeSelector and Tolerations are those of the pods under test. They are set before discovery.
	NodeSelector labels.Set
	Tolerations  []corev1.Toleration
	// Workers are the nodes that take ordinary pods.
	Workers []Node
	// LeftOut says, for each node that is no worker or that the driver does not serve, why not.
	LeftOut []LeftOutNode
	// NotTried lists the capabilities that, with no driver file, nothing speaks for or against.
	NotTried []feature.Feature
	// Warnings say what the driver file asks for and this cluster or this user cannot give.
	Warnings []string
	// QuickNode is set with feature.QuickEviction, and takes only pods that are pinned to it.
	QuickNode Node
	// NodeExecutor is set with feature.NodeExec and feature.NodeRestart.
	NodeExecutor NodeExecutor
	// NodeProgram is Plimsoll's own program on each node. It is set with feature.NodeExec.
	NodeProgram string
	// FioImage returns an image with fio that the node can run. It is set with feature.Fio.
	FioImage func(ctx context.Context, node string) (string, error)
	// SharedDir is set with feature.SharedDirectory.
	SharedDir string
	// Namespace is where to work without feature.Namespaces.
	Namespace string
	// OpenShift is true of a cluster that gives each namespace a range of user ids.
	OpenShift bool
	// Disposable is true of a cluster that Plimsoll made, where a stray volume costs nothing.
	Disposable bool

	nodes []corev1.Node
}

// NodeExecutor reaches the nodes from outside Kubernetes.
type NodeExecutor interface {
	// Exec runs a command as root on a node and returns its standard output.
	Exec(ctx context.Context, node string, argv ...string) (string, error)
	// Stop cuts a node's power.
	Stop(ctx context.Context, node string) error
	// Restart reboots a node, or starts a stopped one, and returns once it has started again.
	Restart(ctx context.Context, node string) error
}

// Driver describes the driver under test.
type Driver struct {
	// Name is the class's provisioner, or the CSI driver that replaced it if that is an in-tree plugin.
	Name string
	// Class is the class under test. Checks use copies of it, never the class itself.
	Class *storagev1.StorageClass
	// SnapshotClass is set with feature.Snapshots.
	SnapshotClass *snapshotv1.VolumeSnapshotClass
	// GroupSnapshotClass is set with feature.GroupSnapshots, and AttributesClass with feature.VolumeAttributes.
	GroupSnapshotClass *groupsnapshotv1.VolumeGroupSnapshotClass
	AttributesClass    *storagev1.VolumeAttributesClass
	// InlineVolumes has at least one entry with feature.InlineVolumes.
	InlineVolumes []driverfile.InlineVolume
	Stress        driverfile.Stress
	// Declared is what the driver file promises, or nil without a file.
	Declared sets.Set[feature.Feature]
	// Capabilities adds to that what the cluster's objects show. The host or the user's permissions may keep some from being tested.
	Capabilities sets.Set[feature.Feature]
	// MountOption is one that the driver accepts and that shows in /proc/mounts.
	MountOption string
	// MinSize is the smallest volume that the driver makes, or zero if that is not known.
	MinSize resource.Quantity

	// Nodes are the workers that the class serves.
	Nodes []Node
	// UsableTopologies keeps a volume within reach of Nodes. It is set only if the driver could put one out of their reach.
	UsableTopologies []corev1.TopologySelectorTerm
	// VolumeLimits has, by node name, the limit that each CSINode gives, if it gives one.
	VolumeLimits map[string]int
	// AlwaysAppliesFSGroup is true of a CSIDriver whose fsGroupPolicy is File.
	AlwaysAppliesFSGroup bool
	// NeedsRoot is true if only root can write to a new volume.
	NeedsRoot bool
	// Pods finds the pods of the driver's own workloads, which the snapshot controller is not among.
	Pods []kube.PodSelector
	// BackendPods is set with feature.Backend.
	BackendPods []kube.PodSelector
	// Downgrade installs the driver's earlier version, and Upgrade the one under test again. They are set with feature.Upgrade.
	Downgrade, Upgrade func(context.Context) error

	// ListVolumes, if the driver file or a hook sets it, returns the handles of the volumes that the backend holds.
	ListVolumes func(context.Context) ([]string, error)
	// Unthrottled, if a hook sets it, says that the driver's API clients have no rate limit to wait out between trials.
	Unthrottled bool
}

// Hook adds to a Cluster what Plimsoll cannot find out by itself. It runs once, after discovery and before any check.
type Hook func(context.Context, *kube.Client, *Cluster) error
