package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func reclaimRetainChecks() []Check {
	return []Check{{
		ID:            "reclaim-retain",
		Description:   "Under Retain, a deleted claim leaves its volume Released, with its data, and still naming that claim.",
		Note:          "The claimRef is not cleared.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t, storageclass.Retain))
			volume := pv.Of(t, claim)
			data, writer := seedWithWriter(t, claim)

			releaseVolume(t, claim, volume)

			expectClaimRef(t, volume, claim)
			// Only a claim can read the data, so the volume is handed to another.
			reader := pvc.New(t, volume.Spec.StorageClassName, pvc.WithVolumeName(volume))
			makeAvailable(t, volume, func() { pv.WithClaimRef(reader)(volume) })
			t.Create(reader)
			pvc.ExpectBindsTo(t, reader, volume)
			data.Expect(t, podOn(t, reader, pods.Beside(t, writer)))
		},
	}, {
		ID:           "reclaim-released-stays",
		Description:  "A Released volume stays Released, even when a new claim has the old one's name.",
		Subject:      kubernetes,
		ExtraTimeout: 2 * binderResync,
		Run: func(t *T) {
			claim, volume := pv.CreateBound(t)
			releaseVolume(t, claim, volume)

			again := pvc.Create(t, volume.Spec.StorageClassName, namesakeOf(claim))

			awaitClassNotFound(t, again)
			awaitResync(t.WithExtraTimeout(2 * binderResync))
			pvc.ExpectPending(t, again)
			pv.ExpectPhase(t, volume, corev1.VolumeReleased)
			expectClaimRef(t, volume, claim)
		},
	}, {
		ID:            "reclaim-rebind",
		Description:   "Removing a Released volume's claimRef, or only the UID in it, lets the next claim have the volume and its data.",
		Subject:       driver,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			class := storageclass.Create(t, storageclass.Retain)
			first := pvc.CreateBound(t, class)
			volume := pv.Of(t, first)
			data, writer := seedWithWriter(t, first)

			releaseVolume(t, first, volume)
			makeAvailable(t, volume, func() { volume.Spec.ClaimRef.UID = "" })
			second := pvc.Create(t, class, namesakeOf(first))
			pvc.ExpectBindsTo(t, second, volume)

			releaseVolume(t, second, volume)
			makeAvailable(t, volume, func() { volume.Spec.ClaimRef = nil })
			third := pvc.Create(t, class)
			// Under WaitForFirstConsumer only a pod gets it bound, and on another node it would get a new volume.
			reader := pods.Run(t, pods.Mount(third), pods.Beside(t, writer))

			pvc.ExpectBindsTo(t, third, volume)
			data.Expect(t, reader)
		},
	}}
}

func releaseVolume(t *T, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) {
	t.DeleteAndWait(claim)
	pv.AwaitPhase(t, volume, corev1.VolumeReleased)
}

func makeAvailable(t *T, volume *corev1.PersistentVolume, editClaimRef func()) {
	t.Patch(volume, editClaimRef)
	pv.AwaitPhase(t, volume, corev1.VolumeAvailable)
}

func namesakeOf(old *corev1.PersistentVolumeClaim) pvc.Option {
	return func(claim *corev1.PersistentVolumeClaim) { claim.Name = old.Name }
}

// expectClaimRef reads the volume again, and expects it to refer to that very claim.
func expectClaimRef(t *T, volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) {
	t.Get(volume)
	t.Expect(volume.Spec.ClaimRef != nil, "the volume to have a claimRef", "none")
	fixtures.Equal(t, "the claimRef's UID", volume.Spec.ClaimRef.UID, claim.UID)
}
