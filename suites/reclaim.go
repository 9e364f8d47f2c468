package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func reclaimChecks() []Check {
	return slices.Concat(reclaimDeleteChecks(), reclaimRetainChecks(), reclaimProtectionChecks())
}

func reclaimDeleteChecks() []Check {
	return []Check{{
		ID:      "reclaim-defaults",
		Proves:  "A provisioned volume has the reclaim policy of its class, and one made by hand has Retain.",
		Subject: driver,
		Holds:   holds{Claims: 2},
		Run: func(t *T) {
			deleted, retained := t.Claim(t.Class()), t.Claim(t.Class(fixtures.Retain))
			policyIs := func(of string, volume *corev1.PersistentVolume, want corev1.PersistentVolumeReclaimPolicy) {
				fixtures.Equal(t, "the policy of "+of, volume.Spec.PersistentVolumeReclaimPolicy, want)
			}

			policyIs("a Delete class's volume", t.VolumeOf(deleted), corev1.PersistentVolumeReclaimDelete)
			policyIs("a Retain class's volume", t.VolumeOf(retained), corev1.PersistentVolumeReclaimRetain)
			policyIs("a static volume", t.AvailableVolume(t.Name("class")), corev1.PersistentVolumeReclaimRetain)
		},
	}, {
		ID:      "reclaim-delete",
		Proves:  "Under Delete, a deleted claim's volume is Released and then removed with its storage; one that nothing can delete is Failed.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			volumes := fixtures.Record[*corev1.PersistentVolume](t)
			claim := t.Claim(t.Class())
			volume := t.VolumeOf(claim)
			expectStorage(t, volume, true)

			t.Remove(claim)

			volumes.Gone(t, claim.Name)
			volumes.ExpectSteps(t, claim.Name, fixtures.VolumePhase(corev1.VolumeBound), fixtures.VolumePhase(corev1.VolumeReleased))
			expectStorage(t, volume, false)

			claim, volume = t.StaticPair(fixtures.DeletedOnRelease)
			t.Remove(claim)
			t.AwaitPhase(volume, corev1.VolumeFailed)
			t.AwaitEvent(volume, corev1.EventTypeWarning, "VolumeFailedDelete")
		},
	}, {
		ID:      "reclaim-pv-first",
		Proves:  "A CSI volume that is deleted before its claim is held for its provisioner, so its storage still goes.",
		Subject: driver,
		Needs:   needs{fixtures.CSI},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			const finalizer = "external-provisioner.volume.kubernetes.io/finalizer"
			claim := t.Claim(t.Class())
			volume := t.VolumeOf(claim)
			// Without it the next step would strand the storage, so the check ends here.
			t.Await(volume, "to have the finalizer "+finalizer, func() bool { return slices.Contains(volume.Finalizers, finalizer) })

			t.Delete(volume)
			t.ExpectHeldBy(volume, finalizer)
			expectStorage(t, volume, true)

			t.Remove(claim)
			t.AwaitGone(volume)
			expectStorage(t, volume, false)
		},
	}}
}

// expectStorage expects the storage behind a volume to exist or not, where the driver lets us look.
func expectStorage(t *T, volume *corev1.PersistentVolume, exists bool) {
	if t.Has(fixtures.Bundled) {
		fixtures.Equal(t, "whether LVM has a logical volume for "+volume.Name, t.HasLogicalVolume(volume), exists)
	} else if !exists {
		t.Notef("That the storage of %s is gone rests on the provisioner's word.", volume.Name)
	}
}
