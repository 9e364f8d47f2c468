// Package driverfile reads the file that describes a CSI driver: Kubernetes'
// own -storage.testdriver format, with further keys that say how to install it.
package driverfile

import (
	"time"

	groupsnapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
)

// Driver is a driver to test.
type Driver struct {
	// Name is the CSI driver's name.
	Name string

	// Objects are the manifests, in the order to apply them. A namespaced
	// object that names no namespace belongs in "default".
	Objects []*unstructured.Unstructured
	// Images are loaded into the nodes from the local engine, which pulls those that it lacks.
	Images []string
	// Wait lists what must be ready before the checks start.
	Wait []Workload
	// Backend lists the workloads that hold the volumes' data, such as an NFS server.
	Backend []Workload
	// Earlier is a version of the driver from which this one can be upgraded, or nil. Images has its images too.
	Earlier *Driver
	// SpareDevice is the size of an empty block device for each worker, or zero for none.
	SpareDevice resource.Quantity
	// SnapshotController asks for the snapshot CRDs and their controller, ahead of Objects.
	SnapshotController bool
	// DistributedSnapshotting has that controller hand each snapshot to the snapshotter on its volume's node.
	DistributedSnapshotting bool

	// Class or ExistingClass is the class under test. A file may give neither.
	Class         *storagev1.StorageClass
	ExistingClass string
	// SnapshotClass or ExistingSnapshotClass is set when Capabilities has Snapshots.
	SnapshotClass         *snapshotv1.VolumeSnapshotClass
	ExistingSnapshotClass string
	// GroupSnapshotClass or ExistingGroupSnapshotClass is set when Capabilities has GroupSnapshots.
	GroupSnapshotClass         *groupsnapshotv1.VolumeGroupSnapshotClass
	ExistingGroupSnapshotClass string
	// AttributesClass or ExistingAttributesClass is set when Capabilities has VolumeAttributes.
	AttributesClass         *storagev1.VolumeAttributesClass
	ExistingAttributesClass string
	// InlineVolumes has at least one entry when Capabilities has InlineVolumes.
	InlineVolumes []InlineVolume
	Stress        Stress
	// ListVolumes prints the handles of the backend's volumes, one a line. It is nil if the file gives no such command.
	ListVolumes *ContainerCommand

	// Capabilities are those of feature.Capabilities that the file declares.
	Capabilities sets.Set[feature.Feature]
	// MountOption is set when Capabilities has MountOptions.
	MountOption string
	// MinSize is the smallest volume that the driver makes, or zero if the file does not say.
	MinSize resource.Quantity
	// WaitTimeout is the longest of the file's timeouts, or zero if it gives none.
	WaitTimeout      time.Duration
	ExpectedFailures []ExpectedFailure
}

// InlineVolume is a CSI ephemeral volume that the driver accepts.
type InlineVolume struct {
	// Attributes are its volumeAttributes.
	Attributes map[string]string
	// Shared is true if all pods that ask for these attributes see the same data.
	Shared bool
	// ReadOnly is true if it cannot be written to.
	ReadOnly bool
}

// Stress sizes the checks that do many things at once. Zero leaves a count to its check.
type Stress struct {
	// Pods each have a volume, and are each replaced Restarts times.
	Pods, Restarts int
	// SnapshotPods each have a volume, of which Snapshots are taken.
	SnapshotPods, Snapshots int
	// GroupPods each have a volume, all in one group of which GroupSnapshots are taken.
	GroupPods, GroupSnapshots int
	// ModifyPods each have a volume whose attributes are changed.
	ModifyPods int
}

// ContainerCommand is a command to run in each of the driver's containers of one name.
type ContainerCommand struct {
	Container string
	Command   []string
}

// Workload names a Deployment, a DaemonSet or a StatefulSet.
type Workload struct {
	Kind            string `oneof:"Deployment DaemonSet StatefulSet"`
	Namespace, Name string `format:"objectName"`
}

// ExpectedFailure is a check that the driver is known to fail.
type ExpectedFailure struct {
	ID, Reason string
	// MayPass is for a fault that does not always show.
	MayPass bool
	// Place is FILE:LINE, for a message about an ID that no check has.
	Place string
}
