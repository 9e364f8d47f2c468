package suites

import (
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
)

func lvmCrashChecks() []Check {
	return []Check{{
		ID:      "lvm-driver-killed",
		Proves:  "A driver killed while it copies a frozen volume leaves nothing frozen, leaks no volume, and finishes the clone.",
		Touches: TheWholeCluster,
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			source := t.BoundClaim(class, mebibytes(320))
			pod := t.RunningPod(fixtures.Mount(source))
			// Enough data that the copy is still under way when the signal comes.
			sum := t.Sh(pod, `dd if=/dev/urandom of="$1" bs=1M count=192 conv=fsync; md5sum "$1"`, lvmFile)
			awaitRestart := t.CrashDriverAfter(group, 32*mebibyte)

			clone := t.BoundClaim(class, mebibytes(320), fixtures.CloneOf(source))

			awaitRestart()
			t.Write(pod, fixtures.DataDir+"/thawed")
			fixtures.Equal(t, "the clone's checksum", t.Sh(t.RunningPod(fixtures.Mount(clone)), `md5sum "$1"`, lvmFile), sum)
			fixtures.Equal(t, "the number of logical volumes", len(t.LogicalVolumes(group)), 2)
		},
	}, {
		ID:      "lvm-node-restart",
		Proves:  "After a node restarts under a mounted volume, a new pod has that volume again, with its data.",
		Needs:   needs{fixtures.NodeRestart},
		Touches: TheWholeCluster,
		Takes:   time.Minute,
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim := t.BoundClaim(class, mebibytes(32))
			old := t.RunningPod(fixtures.Mount(claim))
			text := t.Write(old, lvmFile)

			t.Must(t.Machines.Restart(t.Ctx, group.Spec.Local.NodeName), "restart the node")

			t.Delete(old)
			t.ExpectFile(t.Within(t.Patience+time.Minute).RunningPod(fixtures.Mount(claim)), lvmFile, text)
		},
	}}
}
