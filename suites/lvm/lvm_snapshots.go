package lvm

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
)

func lvmSnapshotChecks() []Check {
	return []Check{{
		ID:          "lvm-snapshot-pre-provisioned",
		Description: "A VolumeSnapshotContent that is created by hand, and names no node, becomes ready, and restores.",
		Features:    features{feature.Snapshots},
		Run: func(t *T) {
			_, class := classInNewGroup(t)
			source := pvc.CreateBound(t, class)
			text := files.Seed(t, source, lvmFile)
			taken := &snapshotv1.VolumeSnapshotContent{Name: *snapshots.CreateReady(t, source).Status.BoundVolumeSnapshotContentName}
			t.Get(taken)
			name := t.Name("imported")
			snapshot := &snapshotv1.VolumeSnapshot{Name: name}
			snapshot.Spec.Source.VolumeSnapshotContentName = &name

			t.Create(&snapshotv1.VolumeSnapshotContent{Name: name, Spec: snapshotv1.VolumeSnapshotContentSpec{
				Driver: params.DriverName, DeletionPolicy: snapshotv1.VolumeSnapshotContentRetain,
				Source:            snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: taken.Status.SnapshotHandle},
				VolumeSnapshotRef: corev1.ObjectReference{Namespace: t.Namespace, Name: name},
			}})
			t.Create(snapshot)

			snapshots.AwaitReady(t, snapshot)
			files.Expect(t, pods.Run(t, pods.Mount(pvc.CreateBound(t, class, pvc.RestoreOf(snapshot)))), lvmFile, text)
		},
	}}
}
