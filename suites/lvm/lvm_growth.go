package lvm

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/suites"
)

func lvmGrowthChecks() []Check {
	return []Check{{
		ID:          "lvm-expand-past-neighbour",
		Description: "A claim that outgrows the room before its neighbour grows at once, or says why not and grows at its next mount, with its data.",
		Run: func(t *T) {
			group := createGroup(t)
			class := createLocalClass(t, inGroups(group), xfsVolumes).Name
			claim, size := pvc.CreateBound(t, class, mebibytes(300)), resource.MustParse("400Mi")
			pod := pods.Run(t, pods.Mount(claim))
			text := files.Write(t, pod, lvmFile)
			crowd(t, group, createLocalClass(t, inGroups(group)).Name, claim, size)

			handGrowthToNode(t, claim, size)
			pods.Touch(t, pod)

			if !t.Has(deviceMapper) {
				t.AwaitEvent(claim, corev1.EventTypeWarning, "VolumeResizeFailed")
				t.DeleteAndWait(pod)
				pv.AwaitReleased(t, pod.Spec.NodeName, pv.Of(t, claim))
				pod = pods.Run(t, pods.Mount(claim))
			}
			pvc.AwaitCapacity(t, claim, size)
			files.Expect(t, pod, lvmFile, text)
			filesystem := files.FilesystemSize(t, pod, pods.DataDir)
			t.Expect(filesystem > 300*mebibyte, "the filesystem to have grown", "%d bytes", filesystem)
		},
	}, {
		ID:          "lvm-expand-between-pods",
		Description: "Twelve claims in one group, each doubled just after its pod is deleted, have all grown once their next pods run.",
		Exclusive:   suites.WholeCluster,
		Run: func(t *T) {
			class := createLocalClass(t, inGroups(createGroup(t, withFiles("2Gi")))).Name
			claims := make([]*corev1.PersistentVolumeClaim, 12)
			t.Together(len(claims), func(t *T, i int) { claims[i] = pvc.CreateBound(t, class, mebibytes(48)) })

			t.Together(len(claims), func(t *T, i int) {
				text, size := files.Seed(t, claims[i], lvmFile), resource.MustParse("96Mi")

				pvc.Resize(t, claims[i], size)
				pod := pods.Run(t, pods.Mount(claims[i]))

				pods.Touch(t, pod)
				pvc.AwaitCapacity(t, claims[i], size)
				files.Expect(t, pod, lvmFile, text)
			})
		},
	}}
}

// crowd leaves the claim a neighbour that keeps it from growing to size in place, in a group that has room elsewhere.
func crowd(t *T, group *v1alpha1.LVMVolumeGroup, class string, claim *corev1.PersistentVolumeClaim, size resource.Quantity) {
	start := logicalVolume(t, group, claim).Segments[0].Offset
	var others []*corev1.PersistentVolumeClaim
	for {
		other := pvc.CreateBound(t, class, mebibytes(48))
		if offset := logicalVolume(t, group, other).Segments[0].Offset; offset > start && offset < start+size.Value() {
			break
		}
		others = append(others, other)
	}
	t.Together(len(others), func(t *T, i int) { pv.DeleteClaimAndWait(t, others[i]) })
}
