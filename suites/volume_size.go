package suites

import (
	"fmt"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func volumeSizeChecks() []Check {
	return []Check{{
		ID:            "volume-block-size",
		Description:   "A Block claim's device is at least as large as was asked for, and its last bytes can be used.",
		Subject:       driver,
		Features:      features{feature.Block, feature.RootPods},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			const last = "the last bytes"
			pod := pods.Run(t, pods.Mount(pvc.CreateBound(t, storageclass.Create(t), pvc.Block)), pods.AsRoot)

			size := fixtures.Number(t, pods.Sh(t, pod, `blockdev --getsize64 "$1"`, pods.DevicePath))

			t.Expect(size >= t.ClaimSize.Value(), fmt.Sprintf("a device of at least %d bytes", t.ClaimSize.Value()), "%d", size)
			read := pods.Sh(t, pod, `printf %s "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc,fsync; dd if="$1" bs=1 skip="$2"`,
				pods.DevicePath, fmt.Sprint(size-int64(len(last))), last)
			fixtures.Equal(t, "the end of the device", read, last)
		},
	}, {
		ID:            "volume-filesystem-size",
		Description:   "A claim's filesystem has most of the size that was asked for, and no more than the claim's capacity.",
		Subject:       driver,
		Features:      features{feature.SizedFilesystem},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))

			size := files.FilesystemSize(t, pods.Run(t, pods.Mount(claim)), "/data")

			// The journal and tables of a small filesystem take up to a quarter of it.
			least, most := t.ClaimSize.Value()*2/3, claim.Status.Capacity.Storage().Value()
			t.Expect(least <= size && size <= most, fmt.Sprintf("a filesystem of %d to %d bytes", least, most), "%d", size)
		},
	}}
}
