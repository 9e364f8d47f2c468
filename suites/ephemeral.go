package suites

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
)

func ephemeralChecks() []Check {
	return []Check{{
		ID:      "ephemeral-claim",
		Proves:  "A generic ephemeral volume gets a claim that is named after the pod and the volume, and is controlled by the pod.",
		Subject: kubernetes,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			pod := t.Pod(t.Ephemeral(t.Class()))

			claim := ephemeralClaimOf(pod)
			t.AwaitBound(claim)

			t.Expect(metav1.IsControlledBy(claim, pod), "the pod to control the claim", "owners %v", claim.OwnerReferences)
			t.AwaitRunning(pod)
			t.Write(pod, "/data/file")
		},
	}, {
		ID:       "ephemeral-cleanup",
		Proves:   "Deleting a pod deletes its ephemeral claim, and the volume is then deleted or retained as its class says.",
		Surprise: "A pod that has only finished keeps its claim, and the storage with it.",
		Subject:  kubernetes,
		Holds:    holds{Claims: 2},
		Run: func(t *T) {
			finished := t.Pod(t.Ephemeral(t.Class()), fixtures.Script("true"))
			unstarted := t.Pod(t.Ephemeral(t.Class(fixtures.Retain)), func(pod *corev1.Pod) {
				pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "plimsoll.dev/never"}}
			})
			claim, retainedClaim := ephemeralClaimOf(finished), ephemeralClaimOf(unstarted)
			volume, retained := t.VolumeOf(claim), t.VolumeOf(retainedClaim)
			t.Patch(retained, func() {}) // This labels it as ours, since it will outlive its claim.
			t.Await(finished, "to succeed", func() bool { return finished.Status.Phase == corev1.PodSucceeded })

			t.Remove(unstarted)
			t.AwaitGone(retainedClaim)
			t.AwaitPhase(retained, corev1.VolumeReleased)

			// The garbage collector has acted on a later change, so it has seen the other pod finish.
			t.Get(claim)
			t.Expect(claim.DeletionTimestamp == nil, "the finished pod to keep its claim", "it being deleted")
			t.Remove(finished)
			t.AwaitGone(claim)
			t.AwaitGone(volume)
		},
	}, {
		ID:      "ephemeral-name-clash",
		Proves:  "A claim that already has an ephemeral volume's name is not adopted, and the pod stays Pending.",
		Subject: kubernetes,
		Run: func(t *T) {
			pod := t.NewPod(t.Ephemeral(""))
			claim := t.Claim("", func(claim *corev1.PersistentVolumeClaim) { claim.Name = ephemeralClaimOf(pod).Name })

			t.Create(pod)

			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedBinding", "pod is not owner")
			t.AwaitUnschedulable(pod, "pod is not owner")
			t.Get(claim)
			t.Expect(len(claim.OwnerReferences) == 0, "the claim to have no owner", "%v", claim.OwnerReferences)
		},
	}, {
		ID:      "ephemeral-quota",
		Proves:  "When a quota refuses an ephemeral volume's claim, the pod is accepted but stays Pending, and there is no claim.",
		Subject: kubernetes,
		Needs:   needs{fixtures.Namespaces},
		Run: func(t *T) {
			t = t.InNewNamespace()
			forbidClaims(t)

			pod := t.Pod(t.Ephemeral(""))

			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedBinding", "exceeded quota")
			t.AwaitUnschedulable(pod, "waiting for ephemeral volume controller")
			err := t.TryGet(ephemeralClaimOf(pod))
			t.Expect(apierrors.IsNotFound(err), "no claim to exist", "a read of it end with error %v", err)
		},
	}}
}

// ephemeralClaimOf names the claim of the pod's first volume.
func ephemeralClaimOf(pod *corev1.Pod) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name + "-" + pod.Spec.Volumes[0].Name}}
}

// forbidClaims sets a quota of no claims, and waits until admission, which reads quotas from a cache, enforces it.
func forbidClaims(t *T) {
	t.Create(&corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{
		Hard: corev1.ResourceList{corev1.ResourcePersistentVolumeClaims: resource.MustParse("0")},
	}})
	t.Poll("the quota to refuse a claim", func() (string, bool) {
		answer := fmt.Sprint("error ", t.TryCreate(t.NewClaim(""), client.DryRunAll))
		return answer, strings.Contains(answer, "exceeded quota")
	})
}
