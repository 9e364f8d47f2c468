package main

import "strings"

// mutant is the file driver with a fault, and the checks that must fail against it.
type mutant struct {
	// faults is the class parameter that breaks the driver.
	faults string
	// checks are ids. One that ends in * stands also for its raw block and filesystem variants.
	checks string
	// says matches what each check expected and saw, so that a failure for another reason does not count.
	says string
}

// What many failures say.
const (
	refusal   = "the storage backend reported an error"
	wrongData = `to hold "`
	noGrowth  = "to have at least"
)

func mutants() []mutant {
	all := []mutant{
		{"refuses-create", "volume-provision", refusal},
		{"refuses-immediate", "binding-immediate", refusal},
		{"ignores-unknown-parameters", "binding-bad-parameter", "to refuse an unknown parameter"},
		{"refuses-unaligned", "volume-size-decimal volume-size-odd", refusal},
		{"rounds-down", "volume-size-decimal-block volume-size-odd-block", "a device of at least"},
		{"allocates-half", "binding-capacity volume-block-size volume-filesystem-size", "a (filesystem|device) of"},
		{"no-size-limit", "volume-filesystem-size volume-full", "a filesystem of|No space left"},
		{"reserves-most", "volume-size-holds", "No space left"},
		{"full-goes-read-only", "volume-full", "Read-only file system|Input/output error"},
		{"wrong-region", "topology-wffc volume-topology", "to admit node"},
		{"ignores-topology", "topology-allowed topology-allowed-impossible", "to admit node|no volume"},
		{"no-capacity", "volume-capacity", "a CSIStorageCapacity with room"},
		{"refuses-single-pod", "access-rwop", "is not supported"},
		{"refuses-many-writers", "access-rwx*", "is not supported"},
		{"refuses-many-readers", "access-rox", "is not supported"},
		{"accepts-block", "volume-block-refused", "get device path"},
		{"reuses-dirty", "volume-fresh*", "the number of old lines"},
		{"same-volume", "volume-multiple volume-statefulset ephemeral-two-pods", wrongData},
		{"concurrent-creates-collide", "stress-claims*", wrongData},
		{"ignores-fstype", "volume-fstype*", "the filesystem's type"},

		{"leaks-volume", "reclaim-delete reclaim-pv-first reclaim-storage-gone*", "whether the backend has|not to hold"},
		{"slow-create-leaks", "reclaim-while-provisioning", "the claims' volumes to be gone"},

		{"refuses-attach", "binding-csi-attach binding-csi-roles", refusal},
		{"never-moves", "volume-move", refusal},
		{"move-loses-data", "volume-move* volume-move-at-once* volume-move-mixed-modes", wrongData},
		{"detach-fails-long", "volume-release-block", "VolumeAttachment .* to be gone"},
		{"low-limit", "volume-limits", "has its limit of 4"},

		{"refuses-mount", "volume-mount", refusal},
		{"always-read-only", "volume-mount volume-subpath", "Read-only file system|Permission denied"},
		{"reformats", "binding-persistence volume-block volume-mixed-modes reclaim-retain reclaim-rebind", wrongData},
		{"truncates-large-files", "volume-data-integrity volume-large-file*", "sum"},
		{"chmods-at-stage", "volume-metadata", "the files to be"},
		{"noexec", "volume-exec", "Permission denied|not to have noexec"},
		{"ignores-mount-options", "binding-mount-options", "to have the option"},
		{"ignores-read-only", "volume-read-only-publish", "mount to be read-only"},
		{"refuses-read-only", "volume-read-only* volume-subpath-read-only inline-read-only", refusal},
		{"read-only-spreads", "access-reader-beside-writer*", "Read-only file system|Operation not permitted"},
		{"one-publish-only", "access-rwo-same-node access-two-readers", refusal},
		{"private-copies", "access-rwo-same-node* access-rwx*", wrongData},
		{"unpublish-breaks-others", "access-one-pod-leaves* volume-subpath-pod-replaced", "(?i)input/output error|Invalid argument|No space left"},
		{"second-handle-refused", "access-same-handle", refusal},
		{"every-third-publish-fails-for-good", "stress-pod-churn*", refusal},
		{"ignores-fsgroup", "volume-fsgroup volume-fsgroup-always volume-fsgroup-root-mismatch volume-fsgroup-rwop", "group"},
		{"chowns-at-publish", "volume-fsgroup-root-matches", "the group of"},
		{"leaks-mount", "volume-release", "to be unmounted"},
		{"stats-stale", "volume-stats", "saw 0 bytes"},
		{"logs-secrets", "driver-no-secrets-logged", "no log to hold"},
		{"leaks-loop", "driver-no-leftovers", "nothing to be left"},
		{"crashes", "driver-no-restarts", "no container of the driver to end"},

		{"inline-refused", "inline-mount", refusal},
		{"inline-shares", "inline-two-pods inline-multiple", "to be false|" + wrongData},
		{"inline-private", "inline-two-pods", "to be true"},
		{"inline-leaks", "inline-fresh", "to be false"},

		{"refuses-expand", "expansion-grow", refusal},
		{"fakes-expand", "expansion-grow* volume-expand-online* expansion-pod-replaced* expansion-ephemeral*", noGrowth},
		{"no-filesystem-growth", "expansion-grow", noGrowth},
		{"expand-loses-data", "expansion-grow expansion-grow-block volume-expand-online", wrongData},
		{"node-expand-fails", "expansion-filesystem", refusal},
		{"expands-once", "expansion-twice*", noGrowth},
		{"refuses-full-expand", "expansion-full", "no room in which to grow"},
		{"grown-space-unwritable", "expansion-writable*", "No space left|" + noGrowth},

		{"refuses-snapshot", "snapshot-prerequisites", "to get a handle"},
		{"snapshot-never-ready", "snapshot-ready", "readyToUse false"},
		{"snapshot-is-live", "snapshot-restore*", wrongData},
		{"second-snapshot-is-first", "snapshot-series*", wrongData},
		{"snapshot-drops-open-files", "snapshot-consistency snapshot-of-ephemeral stress-snapshots", wrongData},
		{"snapshot-torn", "snapshot-under-writes*", "of one moment"},
		{"snapshot-unlisted", "snapshot-pre-provisioned*", "can not find snapshot"},
		{"leaks-snapshot", "snapshot-delete", "to be refused"},
		{"snapshot-delete-takes-restores", "snapshot-delete-spares-restore*", wrongData},
		{"delete-takes-copies", "volume-clone-source-deleted* snapshot-restore-source-deleted*", wrongData},
		{"group-refused", "snapshot-group", refusal},
		{"group-mixes-members", "snapshot-group stress-group-snapshots", wrongData},
		{"group-staggered", "snapshot-group-under-writes", "of one moment"},

		{"refuses-attributes", "attributes-create*", refusal},
		{"refuses-modify", "attributes-modify", refusal},
		{"modify-loses-data", "attributes-modify* stress-attributes", wrongData},
		{"accepts-bad-attributes", "attributes-recover", "the unknown parameter to be refused"},
		{"modify-sticks-after-bad", "attributes-recover", "an earlier modification was invalid"},

		{"refuses-create:filesystem", "csi-sanity-controller", refusal},
		{"refuses-mount:filesystem", "csi-sanity-node", refusal},
		{"refuses-snapshot:filesystem", "csi-sanity-snapshots", refusal},
		{"refuses-expand:filesystem", "csi-sanity-changes", refusal},
		{"repeat-loses-topology,delete-not-found,no-creation-time,node-expand-reports-less", "csi-idempotency csi-error-codes csi-required-fields csi-sizes",
			`and then volume \S+ of \d+ bytes in \[\]|it gave NotFound|no creation_time|bytes where \d+ were required`},
		{"duplicates", "csi-lost-replies csi-late-replies", "and then volume"},

		{"dies-with-plugin", "resilience-node-plugin-killed", "(?i)not connected"},
		{"forgets-stages", "resilience-node-plugin-killed-at-work", "to be unmounted"},
		{"duplicates-on-retry", "resilience-controller-killed", "the backend to hold none"},
		{"mounts-again", "resilience-kubelet-restarts", "the number of each volume's mounts"},
		{"leaks-mount:filesystem", "resilience-kubelet-down", "to be unmounted"},
		{"crash-loses-data", "resilience-node-restart", wrongData},
		{"move-loses-data:block", "resilience-node-drained", wrongData},
		{"refuses-forced-detach", "resilience-node-lost resilience-node-deleted", "FailedAttachVolume"},
		{"restart-loses-data", "resilience-backend-killed", wrongData},
		{"refuses-old-volumes", "resilience-driver-upgraded", refusal},
	}
	return append(append(all, copyMutants("clone", "volume-clone")...), copyMutants("restore", "snapshot-restore")...)
}

// copyMutants are those that clones and restores have alike.
func copyMutants(noun, id string) []mutant {
	all := []mutant{
		{"-refused", "ID", refusal},
		{"-empty", "ID*", wrongData},
		{"-shares-data", "ID-several*", wrongData},
		{"-of-copy-empty", "ID-of-copy*", wrongData},
		{"-loses-metadata", "ID-metadata", "the files to be"},
		{"-no-growth", "ID-larger*", noGrowth},
		{"-same-uuid", "ID-beside-source*", refusal},
		{"-read-only-fails", "ID-read-only* ID-rox*", refusal},
		{"-cannot-expand", "ID-expand", refusal},
	}
	for i, m := range all {
		all[i].faults, all[i].checks = noun+m.faults, strings.ReplaceAll(m.checks, "ID", id)
	}
	return all
}

// blame is a driver against which every check runs. Each of its faults must fail one check, and no other check may fail.
type blame []struct{ fault, check string }

func blames(long bool) map[string]blame {
	all := map[string]blame{
		// A fault that nearly every check meets needs a run of its own.
		"cannot-mount": {{"refuses-mount", "volume-mount"}},
		"many-faults": {
			{"noexec", "volume-exec"},
			{"ignores-mount-options", "binding-mount-options"},
			{"ignores-unknown-parameters", "binding-bad-parameter"},
			{"ignores-fstype:ext3", "volume-fstype-ext3"},
			{"refuses-single-pod", "access-rwop"},
			{"refuses-many-writers", "access-rwx"},
			{"move-loses-data", "volume-move"},
			{"clone-empty", "volume-clone"},
			{"snapshot-torn:block", "snapshot-under-writes-block"},
			{"group-mixes-members", "snapshot-group"},
			{"expands-once:block", "expansion-twice-block"},
			{"modify-loses-data", "attributes-modify"},
			{"inline-private", "inline-two-pods"},
			{"logs-secrets", "driver-no-secrets-logged"},
			{"stats-stale", "volume-stats"},
		},
	}
	if long {
		all["loses-all-data"] = blame{{"reformats", "binding-persistence"}}
	}
	return all
}
