package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func expansionGrowthChecks() []Check {
	return []Check{{
		ID:      "expansion-grow",
		Proves:  "A larger request grows the volume, the claim's capacity and the filesystem by the next mount, and the data is kept.",
		Subject: driver,
		Needs:   needs{fixtures.Expansion},
		Holds:   holds{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())
			before := t.RunningPod(fixtures.Mount(claim))
			text, size := t.Write(before, "/data/file"), t.FilesystemSize(before, "/data")
			t.Remove(before)

			added := doubleClaim(t, claim)
			after := t.RunningPod(fixtures.Mount(claim))

			t.AwaitCapacity(claim, t.Size(2))
			t.ExpectFile(after, "/data/file", text)
			expectFilesystemGrew(t, after, size, added)
		},
	}, {
		ID:      "expansion-filesystem",
		Proves:  "An unused claim whose growth has a step on the node shows FileSystemResizePending, and its old capacity, until a pod mounts it.",
		Subject: driver,
		Needs:   needs{fixtures.Expansion, fixtures.NodeExpansion},
		Holds:   holds{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())
			capacity := claim.Status.Capacity.Storage().Value()

			doubleClaim(t, claim)

			t.Expect(fixtures.NeedsNodeResize(claim), "the claim to show FileSystemResizePending", "conditions %v", claim.Status.Conditions)
			fixtures.Equal(t, "the capacity before a pod mounts it", claim.Status.Capacity.Storage().Value(), capacity)

			t.RunningPod(fixtures.Mount(claim))
			t.AwaitCapacity(claim, t.Size(2))
			t.Await(claim, "to lose FileSystemResizePending", func() bool { return !fixtures.NeedsNodeResize(claim) })
		},
	}}
}

// doubleClaim asks for two units, waits until all is done but any step on the node, and returns the bytes added.
func doubleClaim(t *T, claim *corev1.PersistentVolumeClaim) int64 {
	size, volume := t.Size(2), t.VolumeOf(claim)
	added := size.Value() - volume.Spec.Capacity.Storage().Value()
	t.Expect(added > 0, "a claim of "+t.Unit.String()+" to get less than twice that (if the driver rounds up, test with larger claims)",
		"%s", volume.Spec.Capacity.Storage())

	t.Resize(claim, size)
	t.Await(volume, "to have a capacity of "+size.String(), func() bool { return volume.Spec.Capacity.Storage().Cmp(size) >= 0 })
	// The kubelet leaves a claim alone until the resizer has handed it over.
	t.Await(claim, "to grow, or to wait for its node", func() bool {
		return fixtures.NeedsNodeResize(claim) || claim.Status.Capacity.Storage().Cmp(size) >= 0
	})
	return added
}

// expectFilesystemGrew expects df to show most of what was added. The filesystem keeps some for itself.
func expectFilesystemGrew(t *T, pod *corev1.Pod, before, added int64) {
	// A filesystem of about the claim's size is the volume's own, whether or not the driver says so.
	if unit := t.Unit.Value(); !t.Has(fixtures.SizedFilesystem) && (before < unit*2/3 || before > unit) {
		t.Notef("The driver's volumes have no size of their own in df, so only the reported capacity was checked.")
		return
	}
	after := t.FilesystemSize(pod, "/data")
	t.Expect(after-before > added/2, fmt.Sprintf("the filesystem of %d bytes to gain most of the %d added", before, added), "%d bytes", after)
}
