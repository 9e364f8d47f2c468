package suites

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

// kubeletRetry is the longest that the kubelet waits before it tries a failed pod again.
const kubeletRetry = 15 * time.Second

func bindingLateChecks() []Check {
	return []Check{{
		ID:      "binding-wffc-waits",
		Proves:  "Under WaitForFirstConsumer, a claim that no pod uses stays Pending with no node, no provisioner and no volume.",
		Subject: kubernetes,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			class := t.Class(fixtures.Late)

			claim := t.Claim(class)

			awaitHeldForConsumer(t, claim)
			expectNotHandedOver(t, claim)
			t.ExpectVolumeCount(class, 0)
		},
	}, {
		ID:       "binding-wffc-unschedulable",
		Proves:   "A late-binding claim stays Pending while its pod fits no node, and its event then names that pod.",
		Surprise: "Making a pod does not start provisioning; finding it a node does.",
		Subject:  kubernetes,
		Takes:    fixtures.BinderResync,
		Run: func(t *T) {
			claim := t.Claim(t.KnownClass(fixtures.Late, unserved))
			awaitHeldForConsumer(t, claim)

			pod := t.Pod(fixtures.Mount(claim), fixtures.SelectingNoNode)

			t.AwaitUnschedulable(pod, "didn't match Pod's node affinity/selector")
			t.Allowing(fixtures.BinderResync).AwaitEvent(claim, corev1.EventTypeNormal, "WaitForPodScheduled", pod.Name)
			expectNotHandedOver(t, claim)
		},
	}, {
		ID:      "binding-wffc-order",
		Proves:  "In late binding a node is selected, the claim is handed over, a volume is made and bound, and only then is the pod scheduled.",
		Subject: kubernetes,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claims, volumes := fixtures.Record[*corev1.PersistentVolumeClaim](t), fixtures.Record[*corev1.PersistentVolume](t)
			claim := t.Claim(t.Class(fixtures.Late))

			pod := t.Pod(fixtures.Mount(claim), t.WhereDriverRuns())

			// Two watches have no common order, so the claim is read afresh as soon as the other object moves.
			claimHas := func(when, key string) {
				t.Get(claim)
				t.Expect(claim.Annotations[key] != "", "the claim to have "+key+" by the time "+when, "%v", claim.Annotations)
			}
			volumes.First(t, claim.Name, "to have a volume", func(*corev1.PersistentVolume) bool { return true })
			claimHas("its volume exists", fixtures.ProvisionerAnnotation)
			t.AwaitPlaced(pod)
			claimHas("the pod has a node", fixtures.BindCompletedAnnotation)
			claims.ExpectSteps(t, claim.Name,
				fixtures.AnnotatedWith(fixtures.SelectedNodeAnnotation),
				fixtures.AnnotatedWith(fixtures.ProvisionerAnnotation),
				fixtures.AnnotatedWith(fixtures.BindCompletedAnnotation),
				fixtures.ClaimPhase(corev1.ClaimBound))
		},
	}, {
		ID:      "binding-reschedule",
		Proves:  "When a provisioner gives a claim back by removing its selected node, the scheduler selects again and the pod is placed.",
		Subject: kubernetes,
		Run: func(t *T) {
			claim := t.Claim(t.Class(fixtures.Late, unserved))
			pod := t.Pod(fixtures.Mount(claim))
			t.AwaitAnnotation(claim, fixtures.ProvisionerAnnotation)

			t.Patch(claim, func() { delete(claim.Annotations, fixtures.SelectedNodeAnnotation) })

			node := t.AwaitAnnotation(claim, fixtures.SelectedNodeAnnotation)
			fixtures.Equal(t, "the provisioner annotation", claim.Annotations[fixtures.ProvisionerAnnotation], fixtures.AbsentProvisioner)
			t.ExpectBindsTo(claim, t.Provision(claim))
			t.AwaitPlaced(pod)
			fixtures.Equal(t, "the pod's node", pod.Spec.NodeName, node)
		},
	}, {
		ID:      "binding-wffc-nodename",
		Proves:  "A pod that sets nodeName skips the scheduler, so its late-binding claim stays Pending and the pod cannot start.",
		Subject: kubernetes,
		// The kubelet's first try can fail for another cause: it may not yet be allowed to read the claim.
		Takes: kubeletRetry,
		Run: func(t *T) {
			claim := t.Claim(t.Class(fixtures.Late, unserved))

			pod := t.Pod(fixtures.Mount(claim), func(pod *corev1.Pod) { pod.Spec.NodeName = t.Workers[0].Name })

			t.Allowing(kubeletRetry).AwaitEvent(pod, corev1.EventTypeWarning, "FailedMount", "PVC is not bound")
			t.NudgeClaim(claim)
			awaitHeldForConsumer(t, claim)
			expectNotHandedOver(t, claim)
		},
	}}
}

// expectNotHandedOver expects a Pending claim for which neither a node nor a provisioner has been chosen.
func expectNotHandedOver(t *T, claim *corev1.PersistentVolumeClaim) {
	t.ExpectPending(claim)
	t.ExpectNoAnnotations(claim, fixtures.SelectedNodeAnnotation, fixtures.ProvisionerAnnotation, fixtures.BetaProvisionerAnnotation)
}
