package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func reclaimChecks() []Check {
	return slices.Concat(reclaimDeleteChecks(), reclaimStorageChecks(), reclaimRetainChecks(), reclaimProtectionChecks())
}

func reclaimDeleteChecks() []Check {
	return []Check{{
		ID:            "reclaim-defaults",
		Description:   "A provisioned volume has the reclaim policy of its class, and one made by hand has Retain.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			deleted, retained := pvc.CreateBound(t, storageclass.Create(t, storageclass.Delete)), pvc.CreateBound(t, storageclass.Create(t, storageclass.Retain))
			policyIs := func(of string, volume *corev1.PersistentVolume, want corev1.PersistentVolumeReclaimPolicy) {
				fixtures.Equal(t, "the policy of "+of, volume.Spec.PersistentVolumeReclaimPolicy, want)
			}

			policyIs("a Delete class's volume", pv.Of(t, deleted), corev1.PersistentVolumeReclaimDelete)
			policyIs("a Retain class's volume", pv.Of(t, retained), corev1.PersistentVolumeReclaimRetain)
			policyIs("a static volume", pv.CreateAvailable(t, t.Name("class")), corev1.PersistentVolumeReclaimRetain)
		},
	}, {
		ID:            "reclaim-delete",
		Description:   "Under Delete, a deleted claim's volume is Released and then removed with its storage.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Deletion,
		Run: func(t *T) {
			volumes := fixtures.Record[*corev1.PersistentVolume](t)
			claim := pvc.CreateBound(t, storageclass.Create(t, storageclass.Delete))
			volume := pv.Of(t, claim)
			expectStorage(t, volume, true)

			t.DeleteAndWait(claim)

			volumes.Deleted(t, claim.Name)
			expectSteps(t, volumes, claim.Name, volumePhase(corev1.VolumeBound), volumePhase(corev1.VolumeReleased))
			expectStorage(t, volume, false)
		},
	}, {
		ID:          "reclaim-delete-fails",
		Description: "Under Delete, a released volume that no provisioner can delete is Failed, with a warning.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim, volume := pv.CreateBound(t, pv.ReclaimDelete)

			t.DeleteAndWait(claim)
			pv.AwaitPhase(t, volume, corev1.VolumeFailed)
			t.AwaitEvent(volume, corev1.EventTypeWarning, "VolumeFailedDelete")
		},
	}, {
		ID:            "reclaim-pv-first",
		Description:   "A CSI volume that is deleted before its claim is held for its provisioner, so its storage still goes.",
		Subject:       driver,
		Features:      features{feature.CSI},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			const finalizer = "external-provisioner.volume.kubernetes.io/finalizer"
			claim := pvc.CreateBound(t, storageclass.Create(t, storageclass.Delete))
			volume := pv.Of(t, claim)
			// Without it the next step would strand the storage, so the check ends here.
			t.Await(volume, "to have the finalizer "+finalizer, func() bool { return slices.Contains(volume.Finalizers, finalizer) })

			t.Delete(volume)
			expectHeldBy(t, volume, finalizer)
			expectStorage(t, volume, true)

			t.DeleteAndWait(claim)
			t.AwaitDeleted(volume)
			expectStorage(t, volume, false)
		},
	}}
}

// expectStorage expects the storage behind a volume to exist or not, where a hook lets us look.
func expectStorage(t *T, volume *corev1.PersistentVolume, exists bool) {
	source := pv.CSISource(volume)
	if t.Cluster.Driver.ListVolumes == nil || source == nil {
		if !exists {
			t.Notef("That the storage of %s is gone rests on the provisioner's word.", volume.Name)
		}
		return
	}
	fixtures.Equal(t.During(fixtures.Deletion, volume), "whether the backend has "+source.VolumeHandle, backendVolumes(t).Has(source.VolumeHandle), exists)
}
