package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func reclaimChecks() []Check {
	return []Check{{
		ID:       "reclaim-retain",
		Proves:   "Under Retain, a deleted claim leaves its volume Released, still naming that claim.",
		Surprise: "The claimRef is not cleared.",
		Subject:  kubernetes,
		Holds:    holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class(fixtures.Retain))
			volume := t.VolumeOf(claim)

			t.Remove(claim)

			t.AwaitPhase(volume, corev1.VolumeReleased)
			t.Expect(volume.Spec.ClaimRef != nil, "the volume to keep its claimRef", "none")
			fixtures.Equal(t, "the claimRef's UID", volume.Spec.ClaimRef.UID, claim.UID)
		},
	}}
}
