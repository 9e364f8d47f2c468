package lvm

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

// thinClaimToWipe creates a raw block claim that is far larger than what markBlockClaim writes.
func thinClaimToWipe(t *T) (*v1alpha1.LVMVolumeGroup, *corev1.PersistentVolumeClaim) {
	group := createGroup(t, withPool("90%"))
	class := createLocalClass(t, inGroups(group), thinVolumes, withCleanup(params.RandomFillSinglePass))
	return group, pvc.CreateBound(t, class.Name, pvc.Block, mebibytes(256))
}

func wipeThinChecks() []Check {
	return suites.Group(reports.LVM, features{thinPools}, []Check{{
		ID:          "wipe-thin-mapped",
		Description: "The wipe of a thin volume writes its mapped blocks and no others.",
		Run: func(t *T) {
			group, claim := thinClaimToWipe(t)
			marker := markBlockClaim(t, group, claim)
			meter := meterWrites(t, group)

			pv.DeleteClaimAndWait(t, claim)

			meter.ExpectPasses(t, 1, wipeMiB*mebibyte)
			expectNoMarker(t, group, marker)
		},
	}, {
		ID:          "wipe-thin-shared",
		Description: "Blocks that a thin volume shares with its clone outlive it, and are wiped with their last owner.",
		Run: func(t *T) {
			group, claim := thinClaimToWipe(t)
			marker := markBlockClaim(t, group, claim)
			clone := pvc.CreateBound(t, *claim.Spec.StorageClassName, pvc.Block, mebibytes(256), pvc.CloneOf(claim))

			pv.DeleteClaimAndWait(t, claim)
			expectMarkers(t, group, marker)

			meter := meterWrites(t, group)
			pv.DeleteClaimAndWait(t, clone)
			meter.ExpectPasses(t, 1, wipeMiB*mebibyte)
			expectNoMarker(t, group, marker)
		},
	}, {
		ID:          "wipe-thin-trimmed",
		Description: "Blocks that a trim gave back to the pool keep none of a deleted thin volume's bytes.",
		Run: func(t *T) {
			group, claim := thinClaimToWipe(t)
			pod := pods.Run(t, pods.AsRoot, pods.Mount(claim))
			marker := writeMarker(t, pod, pods.DevicePath, wipeMiB*mebibyte)
			expectMarkers(t, group, marker)
			pods.Sh(t, pod, `blkdiscard "$1"`, pods.DevicePath)
			t.DeleteAndWait(pod)

			pv.DeleteClaimAndWait(t, claim)

			expectNoMarker(t, group, marker)
		},
	}})
}
