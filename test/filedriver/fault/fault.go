// Package fault names the ways in which the file driver can be told to break a volume.
package fault

// Fault is one bug, as the class parameter `fault` spells it.
type Fault string

// The faults of CreateVolume and GetCapacity.
const (
	// RefusesCreate fails every CreateVolume.
	RefusesCreate Fault = "refuses-create"
	// RefusesImmediate fails CreateVolume for a claim with no selected node.
	RefusesImmediate Fault = "refuses-immediate"
	// IgnoresUnknownParameters accepts any class parameter.
	IgnoresUnknownParameters Fault = "ignores-unknown-parameters"
	// RefusesUnaligned refuses a request that is not a whole number of MiB.
	RefusesUnaligned Fault = "refuses-unaligned"
	// AllocatesHalf gives a volume half of the capacity that it reports.
	AllocatesHalf Fault = "allocates-half"
	// RoundsDown gives a volume the request rounded down to 4 MiB, and reports the request.
	RoundsDown Fault = "rounds-down"
	// WrongRegion says that a volume is in the other region, and attaches it anywhere.
	WrongRegion Fault = "wrong-region"
	// IgnoresTopology creates every volume in region one.
	IgnoresTopology Fault = "ignores-topology"
	// NoCapacity has GetCapacity report 0.
	NoCapacity Fault = "no-capacity"
	// RefusesSinglePod refuses ReadWriteOncePod.
	RefusesSinglePod Fault = "refuses-single-pod"
	// RefusesManyWriters refuses ReadWriteMany.
	RefusesManyWriters Fault = "refuses-many-writers"
	// RefusesManyReaders refuses ReadOnlyMany.
	RefusesManyReaders Fault = "refuses-many-readers"
	// AcceptsBlock creates a raw block volume for a class that has none, and publishes an empty file.
	AcceptsBlock Fault = "accepts-block"
	// ReusesDirty starts a volume with the data of the last deleted one of its kind and size.
	ReusesDirty Fault = "reuses-dirty"
	// SameVolume gives the claims of a namespace different handles and the same data.
	SameVolume Fault = "same-volume"
	// ConcurrentCreatesCollide has a volume that is created within 1 s of two others share the previous one's data.
	ConcurrentCreatesCollide Fault = "concurrent-creates-collide"
	// SlowCreateLeaks takes 2 s, and then fails for good but keeps the volume if its claim was deleted.
	SlowCreateLeaks Fault = "slow-create-leaks"
	// IgnoresFsType formats with xfs, or with ext4 when xfs was asked for.
	IgnoresFsType Fault = "ignores-fstype"
)

// The faults of deletion.
const (
	// LeaksVolume has DeleteVolume succeed and keep the volume.
	LeaksVolume Fault = "leaks-volume"
	// DeleteTakesCopies has DeleteVolume empty the volume's clones and snapshots.
	DeleteTakesCopies Fault = "delete-takes-copies"
	// SnapshotDeleteTakesRestores has DeleteSnapshot empty the volumes that were restored from it.
	SnapshotDeleteTakesRestores Fault = "snapshot-delete-takes-restores"
	// LeaksSnapshot has DeleteSnapshot succeed and keep the snapshot.
	LeaksSnapshot Fault = "leaks-snapshot"
)

// The faults of ControllerPublishVolume and ControllerUnpublishVolume.
const (
	// RefusesAttach fails every attach.
	RefusesAttach Fault = "refuses-attach"
	// NeverMoves attaches a volume to no node but its first.
	NeverMoves Fault = "never-moves"
	// MoveLosesData empties a volume that is attached to another node than its last.
	MoveLosesData Fault = "move-loses-data"
	// DetachFailsLong fails to detach for 90 s, or until the claim is deleted.
	DetachFailsLong Fault = "detach-fails-long"
	// LowLimit attaches only 4 such volumes to a node.
	LowLimit Fault = "low-limit"
)

// The faults of staging and publishing.
const (
	// RefusesMount fails every NodeStageVolume.
	RefusesMount Fault = "refuses-mount"
	// Reformats empties a volume at every stage.
	Reformats Fault = "reformats"
	// IgnoresMountOptions applies no mount flags.
	IgnoresMountOptions Fault = "ignores-mount-options"
	// IgnoresReadOnly publishes as writable what should be read-only.
	IgnoresReadOnly Fault = "ignores-read-only"
	// AlwaysReadOnly publishes as read-only what should be writable.
	AlwaysReadOnly Fault = "always-read-only"
	// RefusesReadOnly fails a read-only publish.
	RefusesReadOnly Fault = "refuses-read-only"
	// ReadOnlySpreads makes a filesystem read-only for all while one pod has it so. Of a raw block volume it affects only later pods.
	ReadOnlySpreads Fault = "read-only-spreads"
	// OnePublishOnly refuses a second target path on a node.
	OnePublishOnly Fault = "one-publish-only"
	// PrivateCopies gives a separate, empty volume to a publish beside another, on any node.
	PrivateCopies Fault = "private-copies"
	// UnpublishBreaksOthers leaves the other targets unusable when one is unpublished.
	UnpublishBreaksOthers Fault = "unpublish-breaks-others"
	// SecondHandleRefused refuses a publish for another PersistentVolume than one that is published.
	SecondHandleRefused Fault = "second-handle-refused"
	// NoExec mounts with noexec.
	NoExec Fault = "noexec"
	// ChmodsAtStage gives every file mode 0777 and the present time at each stage.
	ChmodsAtStage Fault = "chmods-at-stage"
	// ChownsAtPublish gives every file the group of the root directory at each publish.
	ChownsAtPublish Fault = "chowns-at-publish"
	// IgnoresFsGroup keeps the root directory world-writable, and within 20 ms undoes a change of group to the files that a publish found.
	IgnoresFsGroup Fault = "ignores-fsgroup"
	// TruncatesLargeFiles cuts files to 8 MiB at each stage, or zeroes the ninth MiB of a raw block volume.
	TruncatesLargeFiles Fault = "truncates-large-files"
	// LeaksMount leaves a mount of an unstaged volume on the node, until it is deleted or staged there again.
	LeaksMount Fault = "leaks-mount"
	// LeaksLoop leaves the loop device of a deleted volume.
	LeaksLoop Fault = "leaks-loop"
	// ReservesMost lets a filesystem hold only a third of its size.
	ReservesMost Fault = "reserves-most"
	// FullGoesReadOnly makes a full filesystem read-only, or shuts it down if a writer is in the way.
	FullGoesReadOnly Fault = "full-goes-read-only"
	// NoSizeLimit makes a filesystem 4 times the capacity that it reports.
	NoSizeLimit Fault = "no-size-limit"
	// StatsStale has NodeGetVolumeStats report that no bytes are used.
	StatsStale Fault = "stats-stale"
	// LogsSecrets logs the secrets of the volume's calls.
	LogsSecrets Fault = "logs-secrets"
	// Crashes ends the node plugin after the volume's first unpublish.
	Crashes Fault = "crashes"
	// EveryThirdPublishFailsForGood refuses the volume's third publish and all later ones.
	EveryThirdPublishFailsForGood Fault = "every-third-publish-fails-for-good"
)

// The faults of inline volumes.
const (
	// InlineRefused fails every publish.
	InlineRefused Fault = "inline-refused"
	// InlineShares gives all unshared volumes one directory.
	InlineShares Fault = "inline-shares"
	// InlinePrivate gives each pod its own directory of a shared volume.
	InlinePrivate Fault = "inline-private"
	// InlineLeaks keeps the data after unpublish, and gives it to the next volume.
	InlineLeaks Fault = "inline-leaks"
)

// The faults of expansion.
const (
	// RefusesExpand fails ControllerExpandVolume.
	RefusesExpand Fault = "refuses-expand"
	// FakesExpand reports the new size and grows nothing.
	FakesExpand Fault = "fakes-expand"
	// NoFilesystemGrowth grows the device and never the filesystem.
	NoFilesystemGrowth Fault = "no-filesystem-growth"
	// ExpandsOnce fakes every expansion but the first.
	ExpandsOnce Fault = "expands-once"
	// ExpandLosesData empties the volume.
	ExpandLosesData Fault = "expand-loses-data"
	// NodeExpandFails fails NodeExpandVolume, and grows no filesystem at stage.
	NodeExpandFails Fault = "node-expand-fails"
	// RefusesFullExpand does not grow a filesystem that is full.
	RefusesFullExpand Fault = "refuses-full-expand"
	// GrownSpaceUnwritable fills the new space with a hidden file, or keeps a raw block device at its old size.
	GrownSpaceUnwritable Fault = "grown-space-unwritable"
)

// The faults of volumes restored from a snapshot.
const (
	// RestoreEmpty creates an empty volume.
	RestoreEmpty Fault = "restore-empty"
	// RestoreRefused fails CreateVolume.
	RestoreRefused Fault = "restore-refused"
	// RestoreNoGrowth keeps the source's size when more is asked for.
	RestoreNoGrowth Fault = "restore-no-growth"
	// RestoreSameUUID refuses to stage the copy while the source volume is staged, as xfs does without nouuid.
	RestoreSameUUID Fault = "restore-same-uuid"
	// RestoreSharesData gives the source's own data, so that writes reach all who have it.
	RestoreSharesData Fault = "restore-shares-data"
	// RestoreOfCopyEmpty creates an empty volume if the source volume was itself a copy.
	RestoreOfCopyEmpty Fault = "restore-of-copy-empty"
	// RestoreLosesMetadata loses modes, times, symbolic links and hard links.
	RestoreLosesMetadata Fault = "restore-loses-metadata"
	// RestoreReadOnlyFails refuses to publish the copy read-only.
	RestoreReadOnlyFails Fault = "restore-read-only-fails"
	// RestoreCannotExpand refuses to expand the copy.
	RestoreCannotExpand Fault = "restore-cannot-expand"
)

// The faults of clones.
const (
	// CloneEmpty creates an empty volume.
	CloneEmpty Fault = "clone-empty"
	// CloneRefused fails CreateVolume.
	CloneRefused Fault = "clone-refused"
	// CloneNoGrowth keeps the source's size when more is asked for.
	CloneNoGrowth Fault = "clone-no-growth"
	// CloneSameUUID refuses to stage the copy while the source volume is staged, as xfs does without nouuid.
	CloneSameUUID Fault = "clone-same-uuid"
	// CloneSharesData gives the source's own data, so that writes reach all who have it.
	CloneSharesData Fault = "clone-shares-data"
	// CloneOfCopyEmpty creates an empty volume if the source volume was itself a copy.
	CloneOfCopyEmpty Fault = "clone-of-copy-empty"
	// CloneLosesMetadata loses modes, times, symbolic links and hard links.
	CloneLosesMetadata Fault = "clone-loses-metadata"
	// CloneReadOnlyFails refuses to publish the copy read-only.
	CloneReadOnlyFails Fault = "clone-read-only-fails"
	// CloneCannotExpand refuses to expand the copy.
	CloneCannotExpand Fault = "clone-cannot-expand"
)

// The faults of snapshots.
const (
	// RefusesSnapshot fails CreateSnapshot.
	RefusesSnapshot Fault = "refuses-snapshot"
	// SnapshotNeverReady never reports a snapshot as ready to use.
	SnapshotNeverReady Fault = "snapshot-never-ready"
	// SnapshotIsLive restores the source volume as it is at the time of the restore.
	SnapshotIsLive Fault = "snapshot-is-live"
	// SnapshotTorn takes parts of a snapshot 500 ms apart.
	SnapshotTorn Fault = "snapshot-torn"
	// SnapshotDropsOpenFiles snapshots a staged volume as it was when it was staged.
	SnapshotDropsOpenFiles Fault = "snapshot-drops-open-files"
	// SnapshotUnlisted leaves the snapshot out of ListSnapshots.
	SnapshotUnlisted Fault = "snapshot-unlisted"
	// SecondSnapshotIsFirst gives later snapshots of a volume the data of its first.
	SecondSnapshotIsFirst Fault = "second-snapshot-is-first"
	// GroupRefused fails CreateVolumeGroupSnapshot.
	GroupRefused Fault = "group-refused"
	// GroupStaggered snapshots the members of a group 700 ms apart.
	GroupStaggered Fault = "group-staggered"
	// GroupMixesMembers rotates the members' source volume ids by one.
	GroupMixesMembers Fault = "group-mixes-members"
)

// The faults of mutable parameters.
const (
	// RefusesAttributes fails a CreateVolume that has mutable parameters.
	RefusesAttributes Fault = "refuses-attributes"
	// RefusesModify fails ControllerModifyVolume.
	RefusesModify Fault = "refuses-modify"
	// ModifyLosesData empties a volume that is modified.
	ModifyLosesData Fault = "modify-loses-data"
	// ModifySticksAfterBad fails every modification after an invalid one.
	ModifySticksAfterBad Fault = "modify-sticks-after-bad"
	// AcceptsBadAttributes accepts any mutable parameter.
	AcceptsBadAttributes Fault = "accepts-bad-attributes"
)

// The faults that show only when something is killed or restarted.
const (
	// DiesWithPlugin publishes a filesystem through a FUSE server in the node plugin's own process.
	DiesWithPlugin Fault = "dies-with-plugin"
	// ForgetsStages leaves a mount of a volume that an earlier process staged, as a plugin does that keeps its state in memory.
	ForgetsStages Fault = "forgets-stages"
	// DuplicatesOnRetry takes 2 s to create a volume, and creates another if the call is repeated to a new process.
	DuplicatesOnRetry Fault = "duplicates-on-retry"
	// MountsAgain adds a mount each time that a publish is repeated.
	MountsAgain Fault = "mounts-again"
	// CrashLosesData empties a volume that was staged when its node lost power.
	CrashLosesData Fault = "crash-loses-data"
	// RefusesForcedDetach does not detach a volume that is still staged, until its claim is deleted.
	RefusesForcedDetach Fault = "refuses-forced-detach"
	// RestartLosesData empties a volume when the controller, which stands for the backend, starts.
	RestartLosesData Fault = "restart-loses-data"
	// RefusesOldVolumes does not stage a volume that the earlier version created, unless it is that version.
	RefusesOldVolumes Fault = "refuses-old-volumes"
)

// The faults that only the CSI wire shows, since Kubernetes lets them pass.
const (
	// RepeatLosesTopology answers a repeated CreateVolume with no topology.
	RepeatLosesTopology Fault = "repeat-loses-topology"
	// DeleteNotFound answers a repeated DeleteVolume with NotFound.
	DeleteNotFound Fault = "delete-not-found"
	// NoCreationTime leaves creation_time out of a snapshot.
	NoCreationTime Fault = "no-creation-time"
	// NodeExpandReportsLess has NodeExpandVolume report half of the size.
	NodeExpandReportsLess Fault = "node-expand-reports-less"
	// Duplicates creates another volume whenever CreateVolume is repeated.
	Duplicates Fault = "duplicates"
)

// The faults that need a history which no fixed check has. They are for the soak to find.
const (
	// CloneAfterExpandEmpty has a clone of a volume that was expanded start empty.
	CloneAfterExpandEmpty Fault = "clone-after-expand-empty"
	// CloneAfterMoveEmpty has a clone of a volume that has moved start empty.
	CloneAfterMoveEmpty Fault = "clone-after-move-empty"
	// ExpandUnderSnapshotLosesData empties a volume that is expanded while it has a snapshot.
	ExpandUnderSnapshotLosesData Fault = "expand-under-snapshot-loses-data"
)

// Planted returns the faults that are for the soak.
func Planted() []Fault {
	return []Fault{CloneAfterExpandEmpty, CloneAfterMoveEmpty, ExpandUnderSnapshotLosesData}
}

// All returns every fault.
func All() []Fault {
	return []Fault{
		RefusesCreate, RefusesImmediate, IgnoresUnknownParameters, RefusesUnaligned, AllocatesHalf, RoundsDown, WrongRegion,
		IgnoresTopology, NoCapacity, RefusesSinglePod, RefusesManyWriters, RefusesManyReaders, AcceptsBlock, ReusesDirty,
		SameVolume, ConcurrentCreatesCollide, SlowCreateLeaks, IgnoresFsType,
		LeaksVolume, DeleteTakesCopies, SnapshotDeleteTakesRestores, LeaksSnapshot,
		RefusesAttach, NeverMoves, MoveLosesData, DetachFailsLong, LowLimit,
		RefusesMount, Reformats, IgnoresMountOptions, IgnoresReadOnly, AlwaysReadOnly, RefusesReadOnly, ReadOnlySpreads, OnePublishOnly,
		PrivateCopies, UnpublishBreaksOthers, SecondHandleRefused, NoExec, ChmodsAtStage, ChownsAtPublish, IgnoresFsGroup,
		TruncatesLargeFiles, LeaksMount, LeaksLoop, ReservesMost, FullGoesReadOnly, NoSizeLimit, StatsStale, LogsSecrets,
		Crashes, EveryThirdPublishFailsForGood,
		InlineRefused, InlineShares, InlinePrivate, InlineLeaks,
		RefusesExpand, FakesExpand, NoFilesystemGrowth, ExpandsOnce, ExpandLosesData, NodeExpandFails, RefusesFullExpand,
		GrownSpaceUnwritable,
		RestoreEmpty, RestoreRefused, RestoreNoGrowth, RestoreSameUUID, RestoreSharesData, RestoreOfCopyEmpty,
		RestoreLosesMetadata, RestoreReadOnlyFails, RestoreCannotExpand,
		CloneEmpty, CloneRefused, CloneNoGrowth, CloneSameUUID, CloneSharesData, CloneOfCopyEmpty, CloneLosesMetadata,
		CloneReadOnlyFails, CloneCannotExpand,
		RefusesSnapshot, SnapshotNeverReady, SnapshotIsLive, SnapshotTorn, SnapshotDropsOpenFiles, SnapshotUnlisted,
		SecondSnapshotIsFirst, GroupRefused, GroupStaggered, GroupMixesMembers,
		RefusesAttributes, RefusesModify, ModifyLosesData, ModifySticksAfterBad, AcceptsBadAttributes,
		DiesWithPlugin, ForgetsStages, DuplicatesOnRetry, MountsAgain, CrashLosesData, RefusesForcedDetach, RestartLosesData, RefusesOldVolumes,
		RepeatLosesTopology, DeleteNotFound, NoCreationTime, NodeExpandReportsLess, Duplicates,
		CloneAfterExpandEmpty, CloneAfterMoveEmpty, ExpandUnderSnapshotLosesData,
	}
}
