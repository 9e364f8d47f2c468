package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func reclaimRetainChecks() []Check {
	return []Check{{
		ID:       "reclaim-retain",
		Proves:   "Under Retain, a deleted claim leaves its volume Released, with its data, and still naming that claim.",
		Surprise: "The claimRef is not cleared.",
		Subject:  driver,
		Holds:    holds{Claims: 1},
		Run: func(t *T) {
			claim := t.Claim(t.Class(fixtures.Retain))
			volume, text := t.VolumeOf(claim), t.Seed(claim, noteOnVolume, t.WhereDriverRuns())

			releaseVolume(t, claim, volume)

			expectClaimRef(t, volume, claim)
			// Only a claim can read the data, so the volume is handed to another.
			reader := t.NewClaim(volume.Spec.StorageClassName, fixtures.AskingFor(volume))
			makeAvailable(t, volume, func() { fixtures.ReservedFor(reader)(volume) })
			t.Create(reader)
			t.ExpectBindsTo(reader, volume)
			expectNoteOn(t, reader, text)
		},
	}, {
		ID:      "reclaim-released-stays",
		Proves:  "A Released volume stays Released, even when a new claim has the old one's name.",
		Subject: kubernetes,
		Takes:   2 * fixtures.BinderResync,
		Run: func(t *T) {
			claim, volume := t.StaticPair()
			releaseVolume(t, claim, volume)

			again := t.Claim(volume.Spec.StorageClassName, namesakeOf(claim))

			awaitClassNotFound(t, again)
			t.Allowing(2 * fixtures.BinderResync).AwaitResync()
			t.ExpectPending(again)
			t.ExpectVolumePhase(volume, corev1.VolumeReleased)
			expectClaimRef(t, volume, claim)
		},
	}, {
		ID:      "reclaim-rebind",
		Proves:  "Removing a Released volume's claimRef, or only the UID in it, lets the next claim have the volume and its data.",
		Subject: driver,
		Holds:   holds{Claims: 2},
		Run: func(t *T) {
			class := t.Class(fixtures.Retain)
			first := t.Claim(class)
			volume, text := t.VolumeOf(first), t.Seed(first, noteOnVolume, t.WhereDriverRuns())

			releaseVolume(t, first, volume)
			makeAvailable(t, volume, func() { volume.Spec.ClaimRef.UID = "" })
			second := t.Claim(class, namesakeOf(first))
			t.ExpectBindsTo(second, volume)

			releaseVolume(t, second, volume)
			makeAvailable(t, volume, func() { volume.Spec.ClaimRef = nil })
			third := t.Claim(class)
			t.ExpectBindsTo(third, volume)

			expectNoteOn(t, third, text)
		},
	}}
}

func expectNoteOn(t *T, claim *corev1.PersistentVolumeClaim, text string) {
	t.ExpectFile(t.RunningPod(fixtures.Mount(claim), t.WhereDriverRuns()), noteOnVolume, text)
}

func releaseVolume(t *T, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) {
	t.Remove(claim)
	t.AwaitPhase(volume, corev1.VolumeReleased)
}

func makeAvailable(t *T, volume *corev1.PersistentVolume, editClaimRef func()) {
	t.Patch(volume, editClaimRef)
	t.AwaitPhase(volume, corev1.VolumeAvailable)
}

func namesakeOf(old *corev1.PersistentVolumeClaim) fixtures.ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) { claim.Name = old.Name }
}

// expectClaimRef reads the volume again, and expects it to refer to that very claim.
func expectClaimRef(t *T, volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) {
	t.Get(volume)
	t.Expect(volume.Spec.ClaimRef != nil, "the volume to have a claimRef", "none")
	fixtures.Equal(t, "the claimRef's UID", volume.Spec.ClaimRef.UID, claim.UID)
}
