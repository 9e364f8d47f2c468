package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func reclaimProtectionChecks() []Check {
	const claimProtection, volumeProtection = "kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"
	return []Check{{
		ID:       "reclaim-pvc-protection",
		Proves:   "A claim that is deleted under a running pod stays Bound and usable, and goes when the pod does.",
		Surprise: "The delete call succeeds, but only marks the claim. Terminating is kubectl's word for that, not a phase.",
		Subject:  kubernetes,
		Holds:    holds{Claims: 1},
		Run: func(t *T) {
			claim := t.Claim(t.Class())
			pod := t.RunningPod(fixtures.Mount(claim), t.WhereDriverRuns())
			text := t.Write(pod, noteOnVolume)
			t.AwaitBound(claim)

			t.Delete(claim)

			t.AwaitClaimProtection()
			t.ExpectFile(pod, noteOnVolume, text)
			t.Write(pod, noteOnVolume)
			t.ExpectHeldBy(claim, claimProtection)
			fixtures.Equal(t, "the claim's phase", claim.Status.Phase, corev1.ClaimBound)

			t.Remove(pod)
			t.AwaitGone(claim)
		},
	}, {
		ID:      "reclaim-protection-scope",
		Proves:  "A finished pod holds a deleted claim until the pod is deleted too; a new pod is refused that claim and, having no node, does not hold it.",
		Subject: kubernetes,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.Claim(t.Class())
			finished := t.Pod(fixtures.Mount(claim), t.WhereDriverRuns(), fixtures.Script("true"))
			t.Await(finished, "to finish", func() bool { return fixtures.IsFinished(finished) })

			t.Delete(claim)
			t.AwaitClaimProtection()
			// The scheduler cannot know of the second claim without knowing of the deletion, so it never acts on a stale view.
			waiting := t.Pod(fixtures.Mount(claim), fixtures.MountAt(t.Claim(""), "/later"))
			t.AwaitUnschedulable(waiting, `persistentvolumeclaim "`+claim.Name+`" is being deleted`)
			t.ExpectHeldBy(claim, claimProtection)

			t.Remove(finished)
			t.AwaitGone(claim)
			t.Must(t.TryGet(waiting), "find the pod with no node still there")
		},
	}, {
		ID:      "reclaim-pv-protection",
		Proves:  "A deleted volume is held for as long as it is Bound, and no longer.",
		Subject: kubernetes,
		Run: func(t *T) {
			claim, volume := t.StaticPair()
			unbound := t.AvailableVolume(t.Name("class"))

			t.Delete(volume)

			// The same controller lets this one go, and comes to it second.
			t.Remove(unbound)
			t.ExpectHeldBy(volume, volumeProtection)
			fixtures.Equal(t, "the volume's phase", volume.Status.Phase, corev1.VolumeBound)

			t.Remove(claim)
			t.AwaitGone(volume)
		},
	}}
}
