package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
)

func reclaimProtectionChecks() []Check {
	const claimProtection, volumeProtection = "kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"
	return []Check{{
		ID:            "reclaim-pvc-protection",
		Description:   "A claim that is deleted under a running pod stays Bound and usable, and goes when the pod does.",
		Note:          "The delete call succeeds, but only marks the claim. Terminating is kubectl's word for that, not a phase.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.Create(t, storageclass.Create(t))
			pod := pods.Run(t, pods.Mount(claim))
			text := files.Write(t, pod, noteOnVolume)
			pvc.AwaitBound(t, claim)

			t.Delete(claim)

			awaitClaimProtection(t)
			files.Expect(t, pod, noteOnVolume, text)
			files.Write(t, pod, noteOnVolume)
			expectHeldBy(t, claim, claimProtection)
			fixtures.Equal(t, "the claim's phase", claim.Status.Phase, corev1.ClaimBound)

			t.DeleteAndWait(pod)
			t.AwaitDeleted(claim)
		},
	}, {
		ID:            "reclaim-protection-scope",
		Description:   "A finished pod holds a deleted claim until the pod is deleted too; a new pod is refused that claim and, having no node, does not hold it.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.Create(t, storageclass.Create(t))
			finished := pods.Create(t, pods.Mount(claim), pods.Script("true"))
			t.Await(finished, "to finish", func() bool { return kube.IsFinished(finished) })

			t.Delete(claim)
			awaitClaimProtection(t)
			// The scheduler cannot know of the second claim without knowing of the deletion, so it never acts on a stale view.
			waiting := pods.Create(t, pods.Mount(claim), pods.MountAt(pvc.Create(t, ""), "/later"))
			pods.AwaitUnschedulable(t, waiting, `persistentvolumeclaim "`+claim.Name+`" is being deleted`)
			expectHeldBy(t, claim, claimProtection)

			t.DeleteAndWait(finished)
			t.AwaitDeleted(claim)
			t.Must(t.TryGet(waiting), "find the pod with no node still there")
		},
	}, {
		ID:          "reclaim-pv-protection",
		Description: "A deleted volume is held for as long as it is Bound, and no longer.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim, volume := pv.CreateBound(t)
			unbound := pv.CreateAvailable(t, t.Name("class"))

			t.Delete(volume)

			// The same controller lets this one go, and comes to it second.
			t.DeleteAndWait(unbound)
			expectHeldBy(t, volume, volumeProtection)
			fixtures.Equal(t, "the volume's phase", volume.Status.Phase, corev1.VolumeBound)

			t.DeleteAndWait(claim)
			t.AwaitDeleted(volume)
		},
	}}
}
