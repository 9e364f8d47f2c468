package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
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
	}, {
		ID:            "volume-size-decimal",
		Description:   "A request in decimal units, such as 2G, gets at least that many bytes.",
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1, Units: 2},
		Owns:          fixtures.Rounding,
		Run: func(t *T) {
			unit := int64(1)
			for unit*10 <= t.ClaimSize.Value() {
				unit *= 10
			}

			expectServedInFull(t, (t.ClaimSize.Value()/unit+1)*unit)
		},
	}, {
		ID:            "volume-size-odd",
		Description:   "A request for an odd number of bytes gets at least that many.",
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			expectServedInFull(t, t.ClaimSize.Value()+1)
		},
	}, {
		ID:            "volume-size-holds",
		Description:   "A volume holds two thirds of what was asked for, whatever df says.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			pod := podOn(t, newClaim(t))

			expectFill(t, pod, files.Path(t), t.ClaimSize.Value()*2/3)
		},
	}, {
		ID:            "volume-full",
		Description:   "A full volume refuses writes, keeps its data, and takes writes again once there is room.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := newClaim(t)
			pod := podOn(t, claim)
			data := files.Put(t, pod)

			fillUp(t, pod, claim)

			data.Expect(t, pod)
			pods.Sh(t, pod, `rm "$1"`, filler)
			// Some filesystems free a file's blocks in the background.
			t.Poll("a write to succeed again", func() (string, bool) {
				out := files.TryFill(t, pod, filler, t.ClaimSize.Value()/8)
				return out.Stderr, out.Code == 0
			})
			data.Expect(t, pod)
		},
	}}
}

// expectServedInFull expects a claim's capacity, and a raw block volume's device, to be at least the request.
func expectServedInFull(t *T, bytes int64) {
	t = t.Involving(fixtures.Rounding)
	claim := newClaim(t, pvc.WithSize(*resource.NewQuantity(bytes, resource.DecimalSI)))
	pod, capacity := podOn(t, claim), claim.Status.Capacity.Storage().Value()
	t = t.During(fixtures.Provisioning, claim)
	t.Expect(capacity >= bytes, fmt.Sprintf("a capacity of at least %d bytes", bytes), "%d", capacity)
	if t.Pattern == fixtures.Block {
		size := files.Size(t, pod)
		t.Expect(size >= bytes, fmt.Sprintf("a device of at least %d bytes", bytes), "%d", size)
	}
}

func expectFill(t *T, pod *corev1.Pod, path string, bytes int64) {
	out := files.TryFill(t, pod, path, bytes)
	t.During(fixtures.Mounting, pod).Expect(out.Code == 0, fmt.Sprintf("%s in %s to take %d bytes", path, kube.Describe(pod), bytes), "%s", out.Stderr)
}

// isSized reports whether a filesystem of so many bytes is the volume's own. One of about the capacity is, whatever the driver declares.
func isSized(t *T, size int64, capacity resource.Quantity) bool {
	return t.Has(feature.SizedFilesystem) || capacity.Value()*2/3 <= size && size <= capacity.Value()
}

// filler is the file that fills a volume.
const filler = pods.DataDir + "/filler"

// fillUp writes to the claim's filesystem until it is full.
func fillUp(t *T, pod *corev1.Pod, claim *corev1.PersistentVolumeClaim) {
	capacity := claim.Status.Capacity.Storage()
	if !isSized(t, files.Size(t, pod), *capacity) {
		t.Unsupportedf("the driver's volumes have no size of their own in df")
	}
	requireFillable(t, claim)
	// The bound spares the node if the limit does not hold. A quota may be enforced late.
	out := files.TryFill(t, pod, filler, 2*capacity.Value())
	t.Contains("the end of a write of twice the capacity", out.Stderr, "No space left on device", "Disk quota exceeded")
}

// requireFillable keeps a check from writing much more than the run was given, where the driver rounds a claim far up.
func requireFillable(t *T, claim *corev1.PersistentVolumeClaim) {
	if capacity := claim.Status.Capacity.Storage(); capacity.Cmp(t.Size(2)) > 0 {
		t.Unsupportedf("the driver rounds a claim of %s up to %s: set claimSize to that, to have it filled", new(t.Size(1)), capacity)
	}
}
