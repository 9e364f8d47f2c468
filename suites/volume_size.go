package suites

import (
	"fmt"

	"github.com/plimsoll/plimsoll/fixtures"
)

func volumeSizeChecks() []Check {
	return []Check{{
		ID:      "volume-block-size",
		Proves:  "A Block claim's device is at least as large as was asked for, and its last bytes can be used.",
		Subject: driver,
		Needs:   needs{fixtures.Block, fixtures.RootPods},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			const last = "the last bytes"
			pod := t.RunningPod(fixtures.Mount(t.BoundClaim(t.Class(), fixtures.RawBlock)), fixtures.AsRoot)

			size := t.Number(t.Sh(pod, `blockdev --getsize64 "$1"`, fixtures.DevicePath))

			t.Expect(size >= t.Unit.Value(), fmt.Sprintf("a device of at least %d bytes", t.Unit.Value()), "%d", size)
			read := t.Sh(pod, `printf %s "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc,fsync; dd if="$1" bs=1 skip="$2"`,
				fixtures.DevicePath, fmt.Sprint(size-int64(len(last))), last)
			fixtures.Equal(t, "the end of the device", read, last)
		},
	}, {
		ID:      "volume-filesystem-size",
		Proves:  "A claim's filesystem has most of the size that was asked for, and no more than the claim's capacity.",
		Subject: driver,
		Needs:   needs{fixtures.SizedFilesystem},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())

			size := t.FilesystemSize(t.RunningPod(fixtures.Mount(claim)), "/data")

			// The journal and tables of a small filesystem take up to a quarter of it.
			least, most := t.Unit.Value()*2/3, claim.Status.Capacity.Storage().Value()
			t.Expect(least <= size && size <= most, fmt.Sprintf("a filesystem of %d to %d bytes", least, most), "%d", size)
		},
	}, {
		ID:      "volume-expand-online",
		Proves:  "A volume and its filesystem grow under a running pod, which is not restarted and keeps its data.",
		Subject: driver,
		Needs:   needs{fixtures.Expansion, fixtures.OnlineExpansion},
		Holds:   holds{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())
			pod := t.RunningPod(fixtures.Mount(claim))
			text, size := t.Write(pod, "/data/file"), t.FilesystemSize(pod, "/data")

			added := doubleClaim(t, claim)
			t.Nudge(pod)

			t.AwaitCapacity(claim, t.Size(2))
			expectFilesystemGrew(t, pod, size, added)
			t.ExpectFile(pod, "/data/file", text)
		},
	}}
}
