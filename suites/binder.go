package suites

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/kube"
)

// binderResync is how often the volume controller looks again at claims that have not changed.
const binderResync = 15 * time.Second

// awaitResync returns once the volume controller has been through every claim
// and volume again. It watches a claim that cannot bind, which each pass reports anew.
func awaitResync(t *T) {
	canary := pvc.Create(t, "")
	// The first report is of the claim's creation, and the second may come from a pass already under way.
	t.AwaitEventWhere(canary, "a third FailedBinding event", func(e *corev1.Event) bool {
		return e.Reason == "FailedBinding" && e.Count >= 3
	})
}

// awaitClaimProtection returns once the controller that protects claims has been
// through the deletions asked for so far. It queues one more behind them.
func awaitClaimProtection(t *T) { t.DeleteAndWait(pvc.Create(t, "")) }

// expectHeldBy reads obj again, and expects a finalizer to be holding up its deletion.
func expectHeldBy(t *T, obj client.Object, finalizer string) {
	t.Must(t.TryGet(obj), "find "+kube.Describe(obj)+" still there")
	t.Expect(obj.GetDeletionTimestamp() != nil && slices.Contains(obj.GetFinalizers(), finalizer),
		kube.Describe(obj)+" to be marked for deletion and held by "+finalizer, "%s", fixtures.State(t, obj))
}

// expectNoAnnotations reads obj again and expects it to have none of the keys.
func expectNoAnnotations(t *T, obj client.Object, keys ...string) {
	t.Get(obj)
	for _, key := range keys {
		value, found := obj.GetAnnotations()[key]
		t.Expect(!found, kube.Describe(obj)+" to have no annotation "+key, "%q", value)
	}
}

// noMatchLabel is on no volume and no node.
const noMatchLabel = "plimsoll.dev/matches-nothing"

// selectNoVolume gives a claim a selector that no volume satisfies.
func selectNoVolume(claim *corev1.PersistentVolumeClaim) {
	claim.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{noMatchLabel: "true"}}
}

// selectNoNode gives a pod a selector that no node satisfies.
func selectNoNode(pod *corev1.Pod) { pods.WithNodeSelector(noMatchLabel, "true")(pod) }

// withUnits sets a volume's capacity, in multiples of ClaimSize.
func withUnits(t *T, n int) pv.Option {
	return func(volume *corev1.PersistentVolume) {
		volume.Spec.Capacity = corev1.ResourceList{corev1.ResourceStorage: t.Size(n)}
	}
}
