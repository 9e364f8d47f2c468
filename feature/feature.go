// Package feature names what a check can need of a cluster or a driver, and records which of those a run has.
package feature

// Feature is something that a check needs. Other packages may declare their own.
type Feature string

// What a cluster may offer.
const (
	// Volumes is permission to create claims, classes and volumes.
	Volumes Feature = "volumes"
	// Namespaces is permission to create namespaces and quotas.
	Namespaces Feature = "namespaces"
	// NodeStatus is permission to read nodes. Volumes implies it.
	NodeStatus Feature = "node-status"
	// PodResize is permission to use a pod's resize subresource.
	PodResize Feature = "pod-resize"
	TwoNodes  Feature = "two-nodes"
	TwoZones  Feature = "two-zones"
	// RootPods allows pods that run as root, at the baseline Pod Security level.
	RootPods Feature = "root-pods"
	// HostPath allows pods that mount a node's directories, or are privileged.
	HostPath Feature = "host-path"
	// SharedDirectory is one directory that every worker sees. It implies HostPath.
	SharedDirectory Feature = "shared-directory"
	// NodeExec allows running commands on nodes, and NodeRestart allows stopping and restarting them.
	NodeExec    Feature = "node-exec"
	NodeRestart Feature = "node-restart"
	// DriverRestarts allows deleting the driver's pods.
	DriverRestarts Feature = "driver-restarts"
	// NodeChanges allows labelling nodes.
	NodeChanges Feature = "node-changes"
	// DefaultClass allows changing the default storage and snapshot classes. No default exists at first.
	DefaultClass Feature = "default-class"
	// Pressure allows causing OOM kills and evictions.
	Pressure Feature = "pressure"
	// QuickEviction is a node whose kubelet samples volumes every second.
	QuickEviction Feature = "quick-eviction"
	// DiskPressure allows putting a node under disk pressure.
	DiskPressure Feature = "disk-pressure"
	HugePages    Feature = "huge-pages"
	// KubeletStats is permission to read a kubelet's statistics.
	KubeletStats Feature = "kubelet-stats"
	// SnapshotContents is permission to create, patch and delete VolumeSnapshotContents.
	SnapshotContents Feature = "snapshot-contents"
	// Secrets and PriorityClasses allow creating those.
	Secrets         Feature = "secrets"
	PriorityClasses Feature = "priority-classes"
	// StaleHandles allows using the handle of a deleted volume or snapshot, which a backend may since have given to somebody else.
	StaleHandles Feature = "stale-handles"
	// StrayVolumes allows steps after which a faulty driver leaves storage that no object names.
	StrayVolumes Feature = "stray-volumes"
	// Fio is an image with fio.
	Fio Feature = "fio"
	// OnlineExt4 is a kernel that lets a privileged pod grow a mounted ext3 or ext4.
	OnlineExt4 Feature = "online-ext4"
)

// What a run finds out about a driver.
const (
	// CSI is a class that a CSI driver serves, also under the name of an in-tree plugin.
	CSI Feature = "csi"
	// DriverOnTwoNodes is a driver that serves two workers or more.
	DriverOnTwoNodes Feature = "driver-on-two-nodes"
	// DriverPods is a driver whose pods are known, and whose logs this user may read.
	DriverPods Feature = "driver-pods"
	// Backend is a driver whose file names the workloads that hold its volumes' data.
	Backend Feature = "backend"
	// Upgrade is a driver whose file names an earlier version.
	Upgrade Feature = "upgrade"
)

// What a driver may declare.
const (
	// ImmediateBinding is provisioning with no node selected.
	ImmediateBinding Feature = "immediate-binding"
	Block            Feature = "block"
	// Expansion is growth of a volume: OnlineExpansion while a pod uses it, and OfflineExpansion while none does.
	Expansion        Feature = "expansion"
	OnlineExpansion  Feature = "online-expansion"
	OfflineExpansion Feature = "offline-expansion"
	// NodeExpansion is growth that may have a step on the node.
	NodeExpansion    Feature = "node-expansion"
	Snapshots        Feature = "snapshots"
	Clone            Feature = "clone"
	ReadWriteOncePod Feature = "read-write-once-pod"
	ReadWriteMany    Feature = "read-write-many"
	ReadOnlyMany     Feature = "read-only-many"
	// MultiplePods is use of one ReadWriteOnce volume by several pods on a node.
	MultiplePods Feature = "multiple-pods"
	// Attach is a driver with a ControllerPublishVolume step.
	Attach Feature = "attach"
	// Topology is volumes that carry a node affinity.
	Topology     Feature = "topology"
	MountOptions Feature = "mount-options"
	FSGroup      Feature = "fs-group"
	// Capacity is capacity tracking with CSIStorageCapacity.
	Capacity Feature = "capacity"
	// SizedFilesystem is a filesystem of the volume's own size, as df shows it.
	SizedFilesystem Feature = "sized-filesystem"
	// StrictParameters is refusal of class parameters that the driver does not know.
	StrictParameters Feature = "strict-parameters"
	// Exec is a filesystem from which programs can run.
	Exec Feature = "exec"
	// Ext3, Ext4 and XFS are filesystem types that a class may ask for.
	Ext3 Feature = "ext3"
	Ext4 Feature = "ext4"
	XFS  Feature = "xfs"
	// ResizeFromSource is growth of the filesystem of a clone or a restore that asks for more than its source has.
	ResizeFromSource Feature = "resize-from-source"
	// SingleNodeVolume is volumes that cannot move to another node, whatever their node affinity says.
	SingleNodeVolume Feature = "single-node-volume"
	// VolumeMountGroup is a driver that applies a pod's fsGroup itself, and so knows no fsGroupChangePolicy.
	VolumeMountGroup Feature = "volume-mount-group"
	// SharedHandle is use of one volume through two PersistentVolumes.
	SharedHandle Feature = "shared-handle"
	// VolumeLimits is a limit on each node's volumes, which its CSINode gives.
	VolumeLimits Feature = "volume-limits"
	// VolumeStats is usage that NodeGetVolumeStats reports.
	VolumeStats Feature = "volume-stats"
	// InlineVolumes is CSI ephemeral volumes, which a pod's spec describes.
	InlineVolumes Feature = "inline-volumes"
	// VolumeAttributes is VolumeAttributesClass, when a volume is created and later.
	VolumeAttributes Feature = "volume-attributes"
	GroupSnapshots   Feature = "group-snapshots"
)

// Capabilities lists the features that a driver file can declare.
func Capabilities() []Feature {
	return []Feature{
		ImmediateBinding, Block, Expansion, OnlineExpansion, OfflineExpansion, NodeExpansion, Snapshots, Clone, ReadWriteOncePod,
		ReadWriteMany, ReadOnlyMany, MultiplePods, Attach, Topology, MountOptions, FSGroup, Capacity, SizedFilesystem, StrictParameters,
		Exec, Ext3, Ext4, XFS, ResizeFromSource, SingleNodeVolume, VolumeMountGroup, SharedHandle, VolumeLimits, VolumeStats,
		InlineVolumes, VolumeAttributes, GroupSnapshots,
	}
}
