package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func expansionGrowthChecks() []Check {
	return []Check{{
		ID:            "expansion-grow",
		Description:   "A larger request grows an unused volume, the claim's capacity and the filesystem by the next mount, and the data is kept.",
		Subject:       driver,
		Features:      features{feature.Expansion, feature.OfflineExpansion},
		StorageBudget: budget{Claims: 1, Units: 2},
		Owns:          fixtures.Expanding,
		Run: func(t *T) {
			claim := expandableClaim(t)
			before := pods.Run(t, pods.Mount(claim))
			text, size := files.Write(t, before, noteOnVolume), files.FilesystemSize(t, before, pods.DataDir)
			t.DeleteAndWait(before)
			pv.AwaitDetached(t, pv.Of(t, claim))

			growth := expandByOneUnit(t, claim)
			after := pods.Run(t, pods.Mount(claim))

			pvc.AwaitCapacity(t, claim, growth.to)
			files.Expect(t, after, noteOnVolume, text)
			expectFilesystemGrew(t, after, size, growth)
		},
	}, {
		ID:            "expansion-filesystem",
		Description:   "An unused claim whose growth has a step on the node shows FileSystemResizePending, and its old capacity, until a pod mounts it.",
		Subject:       driver,
		Features:      features{feature.Expansion, feature.OfflineExpansion, feature.NodeExpansion},
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := expandableClaim(t)

			growth := expandByOneUnit(t, claim)

			// CSI lets the controller say for each call whether the node has work to do.
			if !pvc.NeedsNodeResize(claim) {
				t.Unsupportedf("the driver grew the volume with no step on the node")
			}
			fixtures.Equal(t, "the capacity before a pod mounts it", claim.Status.Capacity.Storage().Value(), growth.from.Value())
			pods.Run(t, pods.Mount(claim))
			pvc.AwaitCapacity(t, claim, growth.to)
			t.Await(claim, "to lose FileSystemResizePending", func() bool { return !pvc.NeedsNodeResize(claim) })
		},
	}, {
		ID:            "volume-expand-online",
		Description:   "A volume and its filesystem grow under a running pod, which is not restarted and keeps its data.",
		Subject:       driver,
		Features:      features{feature.Expansion, feature.OnlineExpansion},
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := expandableClaim(t)
			pod := pods.Run(t, pods.Mount(claim))
			text, size := files.Write(t, pod, noteOnVolume), files.FilesystemSize(t, pod, pods.DataDir)

			growth := expandByOneUnit(t, claim)
			pods.Touch(t, pod)

			pvc.AwaitCapacity(t, claim, growth.to)
			expectFilesystemGrew(t, pod, size, growth)
			files.Expect(t, pod, noteOnVolume, text)
		},
	}}
}

func expandableClaim(t *T) *corev1.PersistentVolumeClaim {
	return pvc.CreateBound(t, storageclass.Create(t, storageclass.AllowExpansion))
}

// growth is a claim's capacity before an expansion, and its new request.
type growth struct{ from, to resource.Quantity }

// expandByOneUnit asks for ClaimSize more than the driver gave, and waits until all is done but any step on the node.
func expandByOneUnit(t *T, claim *corev1.PersistentVolumeClaim) growth {
	volume := pv.Of(t, claim)
	g := growth{claim.Status.Capacity.Storage().DeepCopy(), claim.Status.Capacity.Storage().DeepCopy()}
	g.to.Add(t.ClaimSize)

	pvc.Resize(t, claim, g.to)
	// The kubelet leaves a claim alone until the resizer has handed it over.
	t.Await(claim, "to grow, or to wait for its node", func() bool {
		return pvc.NeedsNodeResize(claim) || claim.Status.Capacity.Storage().Cmp(g.to) >= 0
	})
	t.During(fixtures.Expanding, claim).Await(volume, "to have a capacity of "+g.to.String(), func() bool { return volume.Spec.Capacity.Storage().Cmp(g.to) >= 0 })
	return g
}

// expectFilesystemGrew expects df to show most of what was added. The filesystem keeps some for itself.
func expectFilesystemGrew(t *T, pod *corev1.Pod, before int64, g growth) {
	// A filesystem of about the claim's size is the volume's own, whether or not the driver says so.
	if capacity := g.from.Value(); !t.Has(feature.SizedFilesystem) && (before < capacity*2/3 || before > capacity) {
		t.Notef("The driver's volumes have no size of their own in df, so only the reported capacity was checked.")
		return
	}
	after, added := files.FilesystemSize(t, pod, pods.DataDir), g.to.Value()-g.from.Value()
	t.During(fixtures.Expanding, pod).Expect(after-before > added/2,
		fmt.Sprintf("the filesystem of %d bytes to gain most of the %d added", before, added), "%d bytes", after)
}
