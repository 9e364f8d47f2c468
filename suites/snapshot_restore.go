package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func snapshotRestoreChecks() []Check {
	return []Check{{
		ID:      "snapshot-restore",
		Proves:  "A restored claim holds what was synced before the snapshot and nothing written after it, and the source is untouched.",
		Subject: driver,
		Needs:   needs{fixtures.Snapshots},
		Holds:   holds{Claims: 2},
		Run: func(t *T) {
			class := t.Class()
			source := t.BoundClaim(class)
			writer := t.RunningPod(fixtures.Mount(source))
			before := t.Write(writer, "/data/file")
			snapshot := t.ReadySnapshot(source)
			after := t.Write(writer, "/data/file")
			t.Write(writer, "/data/later")

			reader := t.RunningPod(fixtures.Mount(t.BoundClaim(class, fixtures.RestoreOf(snapshot))))

			t.ExpectFile(reader, "/data/file", before)
			fixtures.Equal(t, "the later files in the restore", t.Sh(reader, "find /data -maxdepth 1 -name later"), "")
			t.Write(reader, "/data/file")
			t.ExpectFile(writer, "/data/file", after)
		},
	}, {
		ID:      "snapshot-restore-size",
		Proves:  "A restore that asks for less than the snapshot's restoreSize is accepted, but stays Pending with ProvisioningFailed.",
		Subject: driver,
		Needs:   needs{fixtures.Snapshots},
		Holds:   holds{Claims: 2},
		Run: func(t *T) {
			class := t.Class()
			snapshot := t.ReadySnapshot(t.BoundClaim(class))
			size := snapshot.Status.RestoreSize
			t.Expect(size != nil && size.Value() > 1, "the snapshot to have a restoreSize", "%v", size)

			claim := t.Claim(class, fixtures.RestoreOf(snapshot), fixtures.Sized(halfOf(*size)))

			t.AwaitEvent(claim, corev1.EventTypeWarning, "ProvisioningFailed", "is less than the size")
			t.ExpectPending(claim)
			// A pending restore holds up its snapshot's deletion.
			t.Remove(claim)
		},
	}, {
		ID:      "snapshot-consistency",
		Proves:  "A snapshot of a volume in use has every synced byte, even of a file that is still open and has unsynced bytes after them.",
		Subject: driver,
		Needs:   needs{fixtures.Snapshots},
		Holds:   holds{Claims: 2},
		Run: func(t *T) {
			class := t.Class()
			source := t.BoundClaim(class)
			writer := t.RunningPod(fixtures.Mount(source), fixtures.Script("exec 3>>/data/log; "+fixtures.Idle))
			synced := t.Write(writer, "/data/log")
			t.Sh(writer, "printf unsynced >>/data/log")

			snapshot := t.ReadySnapshot(source)

			reader := t.RunningPod(fixtures.Mount(t.BoundClaim(class, fixtures.RestoreOf(snapshot))))
			t.ExpectFile(reader, "/data/log", synced)
			if t.Sh(reader, "cat /data/log") == synced+"unsynced" {
				t.Notef("The unsynced write was in the snapshot too, which nothing promises.")
			} else {
				t.Notef("The unsynced write was not in the snapshot.")
			}
		},
	}}
}
