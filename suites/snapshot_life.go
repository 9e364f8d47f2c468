package suites

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func snapshotLifeChecks() []Check {
	return []Check{{
		ID:            "snapshot-pre-provisioned",
		Description:   "A VolumeSnapshotContent that is created by hand for a snapshot's handle becomes ready, and restores.",
		Subject:       driver,
		Features:      features{feature.Snapshots, feature.SnapshotContents},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Owns:          fixtures.Importing,
		Run: func(t *T) {
			t = t.Involving(fixtures.Importing)
			source := newClaim(t)
			data := seed(t, source)

			imported := snapshots.Import(t, snapshots.ContentOf(t, snapshots.CreateReady(t, source)), snapshotv1.VolumeSnapshotContentRetain)

			data.Expect(t, podOn(t, restoreImported(t, imported, source)))
		},
	}, {
		ID:            "snapshot-retain",
		Description:   "Under Retain, a deleted snapshot leaves its content, and its data can still be restored.",
		Subject:       kubernetes,
		Features:      features{feature.Snapshots, feature.SnapshotContents},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			t = t.Involving(fixtures.Importing)
			source := newClaim(t)
			data, snapshot := seed(t, source), snapshots.CreateReady(t, source)
			content := snapshots.ContentOf(t, snapshot)
			// This one comes first, and has the policy Delete, so that at no moment could the storage be left behind.
			imported := snapshots.Import(t, content, snapshotv1.VolumeSnapshotContentDelete)
			t.Patch(content, func() {
				content.Labels, content.Spec.DeletionPolicy = labels.Merge(content.Labels, t.Labels()), snapshotv1.VolumeSnapshotContentRetain
			})
			// The controller's cache fills in order, so it has the new policy once it has bound a later content.
			snapshots.AwaitReady(t.During(fixtures.Snapshotting, source), snapshots.Import(t, content, snapshotv1.VolumeSnapshotContentRetain))

			t.DeleteAndWait(snapshot)

			t.Get(content)
			t.Expect(content.DeletionTimestamp == nil, "the content to stay", "it being deleted")
			data.Expect(t, podOn(t, restoreImported(t, imported, source)))
		},
	}, {
		ID:            "snapshot-delete",
		Description:   "Under Delete, a deleted snapshot's storage is gone: its handle cannot be restored.",
		Subject:       driver,
		Features:      features{feature.Snapshots, feature.SnapshotContents, feature.StaleHandles},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			source := newClaim(t)
			seed(t, source)
			snapshot := snapshots.CreateReady(t, source)
			content := snapshots.ContentOf(t, snapshot)

			snapshots.Delete(t, snapshot)

			imported := snapshots.Import(t, content, snapshotv1.VolumeSnapshotContentRetain)
			// With no ListSnapshots to ask, the snapshotter calls any handle ready.
			if snapshots.AwaitAnswer(t, imported) {
				snapshots.AwaitReady(t, imported)
				claim := pvc.Create(t, pvc.ClassName(source), pvc.RestoreOf(imported), near(t, pv.Of(t, source)))
				t.Expect(awaitRefusal(t, claim) != "", "a restore of the deleted snapshot to be refused", "it provisioned")
			}
		},
	}, {
		ID:            "snapshot-of-ephemeral",
		Description:   "A snapshot of a generic ephemeral volume restores the data that its pod wrote.",
		Subject:       driver,
		Features:      features{feature.Snapshots},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			class := storageclass.Create(t)
			pod := pods.Run(t, pods.Ephemeral(t, class))
			data := files.Put(t, pod)

			snapshot := snapshots.CreateReady(t, ephemeralClaimOf(pod))

			data.Expect(t, podOn(t, pvc.CreateBound(t, class, pvc.RestoreOf(snapshot))))
		},
	}, {
		ID:            "snapshot-delete-spares-restore",
		Description:   "A restored volume has its data after its snapshot is deleted.",
		Subject:       driver,
		Features:      features{feature.Snapshots},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			source := newClaim(t)
			data, snapshot := seed(t, source), snapshots.CreateReady(t, source)
			restored, content := pvc.CreateBound(t, pvc.ClassName(source), pvc.RestoreOf(snapshot)), snapshots.ContentOf(t, snapshot)

			t.Delete(snapshot)

			awaitDeletedOrRefused(t, content, "SnapshotDeleteError")
			data.Expect(t, podOn(t, restored))
		},
	}}
}

// restoreImported restores a pre-provisioned snapshot, which does not say where its source is or how large.
func restoreImported(t *T, imported *snapshotv1.VolumeSnapshot, source *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	snapshots.AwaitReady(t.During(fixtures.Snapshotting, source), imported)
	return pvc.CreateBound(t, pvc.ClassName(source), pvc.WithSize(*source.Status.Capacity.Storage()), pvc.RestoreOf(imported), near(t, pv.Of(t, source)))
}
