package suites

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func ephemeralChecks() []Check {
	return []Check{{
		ID:            "ephemeral-claim",
		Description:   "A generic ephemeral volume gets a claim that is named after the pod and the volume, and is controlled by the pod.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			pod := pods.Create(t, pods.Ephemeral(t, storageclass.Create(t)))

			claim := ephemeralClaimOf(pod)
			pvc.AwaitBound(t, claim)

			t.Expect(metav1.IsControlledBy(claim, pod), "the pod to control the claim", "owners %v", claim.OwnerReferences)
			pods.AwaitRunning(t, pod)
			files.Write(t, pod, "/data/file")
		},
	}, {
		ID:            "ephemeral-two-pods",
		Description:   "Two pods with the same template for a generic ephemeral volume each keep their own data.",
		Subject:       driver,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			volume := pods.Ephemeral(t, storageclass.Create(t, storageclass.WaitForFirstConsumer))

			first := pods.Run(t, volume)
			second := pods.Run(t, volume, pods.Beside(t, first))

			expectOwnData(t, []*corev1.Pod{first, second})
		},
	}, {
		ID:            "ephemeral-cleanup",
		Description:   "Deleting a pod deletes its ephemeral claim, and the volume is then deleted or retained as its class says.",
		Note:          "A pod that has only finished keeps its claim, and the storage with it.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			finished := pods.Create(t, pods.Ephemeral(t, storageclass.Create(t, storageclass.Delete)), pods.Script("true"))
			unstarted := pods.Create(t, pods.Ephemeral(t, storageclass.Create(t, storageclass.Retain)), func(pod *corev1.Pod) {
				pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "plimsoll.dev/never"}}
			})
			claim, retainedClaim := ephemeralClaimOf(finished), ephemeralClaimOf(unstarted)
			t.Await(retainedClaim, "to exist", func() bool { return true })
			pvc.Provision(t, retainedClaim)
			volume, retained := pv.Of(t, claim), pv.Of(t, retainedClaim)
			t.Patch(retained, func() {}) // This labels it as ours, since it will outlive its claim.
			t.Await(finished, "to succeed", func() bool { return finished.Status.Phase == corev1.PodSucceeded })

			t.DeleteAndWait(unstarted)
			t.AwaitDeleted(retainedClaim)
			pv.AwaitPhase(t, retained, corev1.VolumeReleased)

			// The garbage collector has acted on a later change, so it has seen the other pod finish.
			t.Get(claim)
			t.Expect(claim.DeletionTimestamp == nil, "the finished pod to keep its claim", "it being deleted")
			t.DeleteAndWait(finished)
			t.AwaitDeleted(claim)
			t.AwaitDeleted(volume)
		},
	}, {
		ID:          "ephemeral-name-clash",
		Description: "A claim that already has an ephemeral volume's name is not adopted, and the pod stays Pending.",
		Subject:     kubernetes,
		Run: func(t *T) {
			pod := pods.New(t, pods.Ephemeral(t, ""))
			claim := pvc.Create(t, "", func(claim *corev1.PersistentVolumeClaim) { claim.Name = ephemeralClaimOf(pod).Name })

			t.Create(pod)

			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedBinding", "pod is not owner")
			pods.AwaitUnschedulable(t, pod, "pod is not owner")
			t.Get(claim)
			t.Expect(len(claim.OwnerReferences) == 0, "the claim to have no owner", "%v", claim.OwnerReferences)
		},
	}, {
		ID:          "ephemeral-quota",
		Description: "When a quota refuses an ephemeral volume's claim, the pod is accepted but stays Pending, and there is no claim.",
		Subject:     kubernetes,
		Features:    features{feature.Namespaces},
		Run: func(t *T) {
			t = t.InNewNamespace()
			forbidClaims(t)

			pod := pods.Create(t, pods.Ephemeral(t, ""))

			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedBinding", "exceeded quota")
			pods.AwaitUnschedulable(t, pod, "waiting for ephemeral volume controller")
			err := t.TryGet(ephemeralClaimOf(pod))
			t.Expect(apierrors.IsNotFound(err), "no claim to exist", "a read of it end with error %v", err)
		},
	}}
}

// ephemeralClaimOf names the claim of the pod's first volume.
func ephemeralClaimOf(pod *corev1.Pod) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{Namespace: pod.Namespace, Name: pod.Name + "-" + pod.Spec.Volumes[0].Name}
}

// forbidClaims sets a quota of no claims, and waits until admission, which reads quotas from a cache, enforces it.
func forbidClaims(t *T) {
	t.Create(&corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{
		Hard: corev1.ResourceList{corev1.ResourcePersistentVolumeClaims: resource.MustParse("0")},
	}})
	t.Poll("the quota to refuse a claim", func() (string, bool) {
		answer := fmt.Sprint("error ", t.TryCreate(pvc.New(t, ""), client.DryRunAll))
		return answer, strings.Contains(answer, "exceeded quota")
	})
}
