package suites

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

// kubeletRetry is the longest that the kubelet waits before it tries a failed pod again.
const kubeletRetry = 15 * time.Second

func bindingWFFCChecks() []Check {
	return []Check{{
		ID:            "binding-wffc-waits",
		Description:   "Under WaitForFirstConsumer, a claim that no pod uses stays Pending with no node, no provisioner and no volume.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			class := storageclass.Create(t, storageclass.WaitForFirstConsumer)

			claim := pvc.Create(t, class)

			awaitHeldForConsumer(t, claim)
			expectNotHandedOver(t, claim)
			pv.ExpectCount(t, class, 0)
		},
	}, {
		ID:           "binding-wffc-unschedulable",
		Description:  "A WaitForFirstConsumer claim stays Pending while its pod fits no node, and its event then names that pod.",
		Note:         "Making a pod does not start provisioning; finding it a node does.",
		Subject:      kubernetes,
		ExtraTimeout: binderResync,
		Run: func(t *T) {
			claim := pvc.Create(t, storageclass.CreateAndSync(t, unserved, storageclass.WaitForFirstConsumer))
			awaitHeldForConsumer(t, claim)

			pod := pods.Create(t, pods.Mount(claim), selectNoNode)

			pods.AwaitUnschedulable(t, pod, "didn't match Pod's node affinity/selector")
			t.WithExtraTimeout(binderResync).AwaitEvent(claim, corev1.EventTypeNormal, "WaitForPodScheduled", pod.Name)
			expectNotHandedOver(t, claim)
		},
	}, {
		ID:            "binding-wffc-order",
		Description:   "Under WaitForFirstConsumer a node is selected, the claim is handed over, a volume is made and bound, and only then is the pod scheduled.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claims, volumes := fixtures.Record[*corev1.PersistentVolumeClaim](t), fixtures.Record[*corev1.PersistentVolume](t)
			claim := pvc.Create(t, storageclass.Create(t, storageclass.WaitForFirstConsumer))

			pod := pods.Create(t, pods.Mount(claim))

			// Two watches have no common order, so the claim is read afresh as soon as the other object moves.
			claimHas := func(when, key string) {
				t.Get(claim)
				t.Expect(claim.Annotations[key] != "", "the claim to have "+key+" by the time "+when, "%v", claim.Annotations)
			}
			volumes.First(t, claim.Name, "to have a volume", func(*corev1.PersistentVolume) bool { return true })
			claimHas("its volume exists", storagehelpers.AnnStorageProvisioner)
			pods.AwaitScheduled(t, pod)
			claimHas("the pod has a node", storagehelpers.AnnBindCompleted)
			expectSteps(t, claims, claim.Name,
				annotatedWith(storagehelpers.AnnSelectedNode),
				annotatedWith(storagehelpers.AnnStorageProvisioner),
				annotatedWith(storagehelpers.AnnBindCompleted),
				claimPhase(corev1.ClaimBound))
		},
	}, {
		ID:          "binding-reschedule",
		Description: "When a provisioner gives a claim back by removing its selected node, the scheduler selects again and the pod is placed.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := pvc.Create(t, storageclass.Create(t, unserved, storageclass.WaitForFirstConsumer))
			pod := pods.Create(t, pods.Mount(claim))
			pvc.AwaitAnnotation(t, claim, storagehelpers.AnnStorageProvisioner)

			t.Patch(claim, func() { delete(claim.Annotations, storagehelpers.AnnSelectedNode) })

			node := pvc.AwaitAnnotation(t, claim, storagehelpers.AnnSelectedNode)
			fixtures.Equal(t, "the provisioner annotation", claim.Annotations[storagehelpers.AnnStorageProvisioner], storageclass.AbsentProvisioner)
			pvc.ExpectBindsTo(t, claim, pv.Provision(t, claim))
			pods.AwaitScheduled(t, pod)
			fixtures.Equal(t, "the pod's node", pod.Spec.NodeName, node)
		},
	}, {
		ID:          "binding-wffc-nodename",
		Description: "A pod that sets nodeName skips the scheduler, so its WaitForFirstConsumer claim stays Pending and the pod cannot start.",
		Subject:     kubernetes,
		// The kubelet's first try can fail for another cause: it may not yet be allowed to read the claim.
		ExtraTimeout: kubeletRetry,
		Run: func(t *T) {
			claim := pvc.Create(t, storageclass.Create(t, unserved, storageclass.WaitForFirstConsumer))

			pod := pods.Create(t, pods.Mount(claim), func(pod *corev1.Pod) { pod.Spec.NodeName = t.Cluster.Workers[0].Name })

			t.WithExtraTimeout(kubeletRetry).AwaitEvent(pod, corev1.EventTypeWarning, "FailedMount", "PVC is not bound")
			pvc.Touch(t, claim)
			awaitHeldForConsumer(t, claim)
			expectNotHandedOver(t, claim)
		},
	}}
}

// expectNotHandedOver expects a Pending claim for which neither a node nor a provisioner has been chosen.
func expectNotHandedOver(t *T, claim *corev1.PersistentVolumeClaim) {
	pvc.ExpectPending(t, claim)
	expectNoAnnotations(t, claim, storagehelpers.AnnSelectedNode, storagehelpers.AnnStorageProvisioner, storagehelpers.AnnBetaStorageProvisioner)
}
