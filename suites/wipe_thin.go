package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// thinClaimToWipe makes a raw block claim that is far larger than what markBlockClaim writes.
func thinClaimToWipe(t *T) (*fixtures.Group, *corev1.PersistentVolumeClaim) {
	group := t.Group(fixtures.WithPool("90%"))
	class := t.LocalClass(fixtures.InGroups(group), fixtures.ThinVolumes, fixtures.CleanedBy(params.RandomFillSinglePass))
	return group, t.BoundClaim(class.Name, fixtures.RawBlock, mebibytes(256))
}

func wipeThinChecks() []Check {
	return area(reports.LVM, needs{fixtures.DeviceMapper}, []Check{{
		ID:     "wipe-thin-mapped",
		Proves: "The wipe of a thin volume writes its mapped blocks and no others.",
		Run: func(t *T) {
			group, claim := thinClaimToWipe(t)
			marker := markBlockClaim(t, group, claim)
			meter := t.MeterWrites(group)

			t.Discard(claim)

			meter.ExpectPasses(t, 1, wipeMiB*mebibyte)
			expectNoMarker(t, group, marker)
		},
	}, {
		ID:     "wipe-thin-shared",
		Proves: "Blocks that a thin volume shares with its clone outlive it, and are wiped with their last owner.",
		Run: func(t *T) {
			group, claim := thinClaimToWipe(t)
			marker := markBlockClaim(t, group, claim)
			clone := t.BoundClaim(*claim.Spec.StorageClassName, fixtures.RawBlock, mebibytes(256), fixtures.CloneOf(claim))

			t.Discard(claim)
			expectMarkers(t, group, marker)

			meter := t.MeterWrites(group)
			t.Discard(clone)
			meter.ExpectPasses(t, 1, wipeMiB*mebibyte)
			expectNoMarker(t, group, marker)
		},
	}, {
		ID:     "wipe-thin-trimmed",
		Proves: "Blocks that a trim gave back to the pool keep none of a deleted thin volume's bytes.",
		Run: func(t *T) {
			group, claim := thinClaimToWipe(t)
			pod := t.RunningPod(fixtures.AsRoot, fixtures.Mount(claim))
			marker := t.Mark(pod, fixtures.DevicePath, wipeMiB*mebibyte)
			expectMarkers(t, group, marker)
			t.Sh(pod, `blkdiscard "$1"`, fixtures.DevicePath)
			t.Remove(pod)

			t.Discard(claim)

			expectNoMarker(t, group, marker)
		},
	}})
}
