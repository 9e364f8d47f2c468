package suites

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func snapshotRestoreChecks() []Check {
	return []Check{{
		ID:            "snapshot-restore",
		Description:   "A restored claim holds what was synced before the snapshot and nothing written after it, and the source is untouched.",
		Subject:       driver,
		Features:      features{feature.Snapshots},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Owns:          fixtures.Restoring,
		Run: func(t *T) {
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			writer := podOn(t, source)
			before := files.Put(t, writer)
			snapshot := snapshots.CreateReady(t, source)
			after := files.Put(t, writer)

			reader := podOn(t, pvc.CreateBound(t, class, pvc.RestoreOf(snapshot)))

			before.Expect(t, reader)
			files.Put(t, reader)
			after.Expect(t.Involving(fixtures.Restoring), writer)
		},
	}, {
		ID:            "snapshot-series",
		Description:   "Each of two snapshots of one volume restores the data of its own moment.",
		Subject:       driver,
		Features:      features{feature.Snapshots},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 3},
		Run: func(t *T) {
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			writer := podOn(t, source)
			var data [2]files.Data
			var taken [2]*snapshotv1.VolumeSnapshot

			for i := range taken {
				data[i], taken[i] = files.Put(t, writer), snapshots.CreateReady(t, source)
			}

			t.Together(len(taken), func(t *T, i int) { data[i].Expect(t, podOn(t, pvc.CreateBound(t, class, pvc.RestoreOf(taken[i])))) })
		},
	}, {
		ID:            "snapshot-restore-size",
		Description:   "A restore that asks for less than the snapshot's restoreSize is accepted, but stays Pending with ProvisioningFailed.",
		Subject:       kubernetes,
		Features:      features{feature.Snapshots},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			class := storageclass.Create(t)
			snapshot := snapshots.CreateReady(t, pvc.CreateBound(t, class))
			size := snapshot.Status.RestoreSize
			if size == nil || size.Value() <= 1 {
				t.Unsupportedf("the driver gives its snapshots no size, which CSI allows")
			}
			claim := pvc.New(t, class, pvc.RestoreOf(snapshot), pvc.WithSize(halfOf(*size)))
			pvc.SelectNode(t, claim)

			t.Create(claim)

			t.AwaitEvent(claim, corev1.EventTypeWarning, "ProvisioningFailed", "is less than the size")
			pvc.ExpectPending(t, claim)
			// A pending restore holds up its snapshot's deletion.
			t.DeleteAndWait(claim)
		},
	}, {
		ID:            "snapshot-consistency",
		Description:   "A snapshot of a volume in use has every synced byte, even of a file that is still open and has unsynced bytes after them.",
		Subject:       driver,
		Features:      features{feature.Snapshots},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			writer := pods.Run(t, pods.Mount(source), pods.Script("exec 3>>/data/log; "+pods.Idle))
			synced := files.Write(t, writer, "/data/log")
			pods.Sh(t, writer, "printf unsynced >>/data/log")

			snapshot := snapshots.CreateReady(t, source)

			reader := pods.Run(t, pods.Mount(pvc.CreateBound(t, class, pvc.RestoreOf(snapshot))))
			files.Expect(t, reader, "/data/log", synced)
			if pods.Sh(t, reader, "cat /data/log") == synced+"unsynced" {
				t.Notef("The unsynced write was in the snapshot too, which nothing promises.")
			} else {
				t.Notef("The unsynced write was not in the snapshot.")
			}
		},
	}}
}
