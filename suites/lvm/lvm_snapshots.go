package lvm

import (
	"strconv"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
)

// countBothEnds writes each number to the first block of device $1 and then to its last, until /tmp/stop exists.
const countBothEnds = `last=$(($(blockdev --getsize64 "$1") / 4096 - 1)); n=0
until [ -e /tmp/stop ]; do
	n=$((n + 1))
	for block in 0 $last; do echo $n | dd of="$1" bs=4096 seek=$block conv=notrunc,sync,fsync 2>/dev/null; done
	: >/tmp/started
done`

func lvmSnapshotChecks() []Check {
	return []Check{{
		ID:          "lvm-snapshot-under-writes",
		Description: "A snapshot of a raw block volume that a pod is writing to is of one moment, or is refused until the writes stop.",
		Features:    features{feature.Snapshots},
		Run: func(t *T) {
			_, class := classInNewGroup(t)
			source := pvc.CreateBound(t, class, pvc.Block, mebibytes(256))
			writer := pods.Run(t, pods.AsRoot, pods.Mount(source))
			pods.Sh(t, writer, "("+countBothEnds+") >/dev/null 2>&1 & until [ -e /tmp/started ]; do sleep 0.05; done", pods.DevicePath)
			snapshot := snapshots.New(t, snapshots.CreateClass(t), source)

			t.Create(snapshot)

			t.Await(snapshot, "to be ready, or refused", func() bool {
				return snapshots.IsReady(snapshot) || snapshot.Status != nil && snapshot.Status.Error != nil
			})
			pods.Sh(t, writer, ": >/tmp/stop")
			snapshots.AwaitReady(t, snapshot)
			reader := pods.Run(t, pods.AsRoot, pods.Mount(pvc.CreateBound(t, class, pvc.Block, pvc.RestoreOf(snapshot))))
			numberIn := func(block int) int64 {
				return fixtures.Number(t, pods.Sh(t, reader, `dd if="$1" bs=4096 skip="$2" count=1 | tr -d '\0'`, pods.DevicePath, strconv.Itoa(block)))
			}
			first, last := numberIn(0), numberIn(256*mebibyte/4096-1)
			t.Expect(first == last || first == last+1, "the two ends to be of one moment", "%d in the first block and %d in the last", first, last)
		},
	}, {
		ID:          "lvm-snapshot-pre-provisioned",
		Description: "A VolumeSnapshotContent that is created by hand for an existing snapshot's handle becomes ready, and restores.",
		Features:    features{feature.Snapshots},
		Run: func(t *T) {
			_, class := classInNewGroup(t)
			source := pvc.CreateBound(t, class)
			text := files.Seed(t, source, lvmFile)
			taken := &snapshotv1.VolumeSnapshotContent{ObjectMeta: metav1.ObjectMeta{Name: *snapshots.CreateReady(t, source).Status.BoundVolumeSnapshotContentName}}
			t.Get(taken)
			name := t.Name("imported")
			snapshot := &snapshotv1.VolumeSnapshot{ObjectMeta: metav1.ObjectMeta{Name: name}}
			snapshot.Spec.Source.VolumeSnapshotContentName = &name

			t.Create(&snapshotv1.VolumeSnapshotContent{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: snapshotv1.VolumeSnapshotContentSpec{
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
