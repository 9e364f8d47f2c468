package lvm

import (
	"time"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/suites"
)

func lvmCrashChecks() []Check {
	return []Check{{
		ID:          "lvm-driver-killed",
		Description: "A driver killed while it copies a frozen volume leaves nothing frozen, leaks no volume, and finishes the clone.",
		Exclusive:   suites.WholeCluster,
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			source := pvc.CreateBound(t, class, mebibytes(320))
			pod := pods.Run(t, pods.Mount(source))
			// Enough data that the copy is still under way when the signal comes.
			sum := pods.Sh(t, pod, `dd if=/dev/urandom of="$1" bs=1M count=192 conv=fsync; md5sum "$1"`, lvmFile)
			awaitRestart := crashDriverAfter(t, group, 32*mebibyte)

			clone := pvc.CreateBound(t, class, mebibytes(320), pvc.CloneOf(source))

			awaitRestart()
			files.Write(t, pod, pods.DataDir+"/thawed")
			fixtures.Equal(t, "the clone's checksum", pods.Sh(t, pods.Run(t, pods.Mount(clone)), `md5sum "$1"`, lvmFile), sum)
			fixtures.Equal(t, "the number of logical volumes", len(logicalVolumes(t, group)), 2)
		},
	}, {
		ID:           "lvm-node-restart",
		Description:  "After a node restarts under a mounted volume, a new pod has that volume again, with its data.",
		Features:     features{feature.NodeRestart},
		Exclusive:    suites.WholeCluster,
		ExtraTimeout: time.Minute,
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim := pvc.CreateBound(t, class, mebibytes(32))
			old := pods.Run(t, pods.Mount(claim))
			text := files.Write(t, old, lvmFile)

			t.Must(t.Cluster.NodeExecutor.Restart(t.Ctx, group.Spec.Local.NodeName), "restart the node")

			t.Delete(old)
			files.Expect(t, pods.Run(t.Within(t.WaitTimeout+time.Minute), pods.Mount(claim)), lvmFile, text)
		},
	}}
}
