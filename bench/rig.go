package bench

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
)

// rig watches a benchmark's claims, their volumes and its pods.
type rig struct {
	claims  *fixtures.History[*corev1.PersistentVolumeClaim]
	volumes *fixtures.History[*corev1.PersistentVolume]
	pods    *fixtures.History[*corev1.Pod]
}

func newRig(t *fixtures.T) rig {
	return rig{
		claims:  fixtures.Record[*corev1.PersistentVolumeClaim](t),
		volumes: fixtures.Record[*corev1.PersistentVolume](t),
		pods:    fixtures.Record[*corev1.Pod](t),
	}
}

// use is a claim and, unless it is nil, the pod that mounts it.
type use struct {
	claim *corev1.PersistentVolumeClaim
	pod   *corev1.Pod
}

func newUse(t *fixtures.T, claim *corev1.PersistentVolumeClaim, opts ...fixtures.PodOption) use {
	return use{claim, t.NewPod(append([]fixtures.PodOption{fixtures.Mount(claim)}, opts...)...)}
}

func (r rig) bound(t *fixtures.T, claim *corev1.PersistentVolumeClaim) fixtures.Change[*corev1.PersistentVolumeClaim] {
	return r.claims.First(t, claim.Name, "to be Bound", fixtures.IsBound)
}

func (r rig) provisioned(t *fixtures.T, claim *corev1.PersistentVolumeClaim) fixtures.Change[*corev1.PersistentVolume] {
	return r.volumes.First(t, claim.Name, "to have a volume", func(*corev1.PersistentVolume) bool { return true })
}

func isScheduled(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }

// reclaim deletes a bound claim, and records the time until its volume has gone.
func (r rig) reclaim(tr *trial, s *series, claim *corev1.PersistentVolumeClaim) {
	start := tr.write(func() { discard(tr.T, claim) }, func() time.Time {
		return r.claims.First(tr.T, claim.Name, "to be deleted", func(c *corev1.PersistentVolumeClaim) bool {
			return c.DeletionTimestamp != nil
		}).At
	})
	tr.time(s, start, r.volumes.Gone(tr.T, claim.Name).At)
}

// release deletes claims and their pods, and waits until the storage is gone. Unlike Clear, it keeps the classes warm.
func (r rig) release(t *fixtures.T, uses ...use) {
	t.Together(len(uses), func(t *fixtures.T, i int) {
		if pod := uses[i].pod; pod != nil {
			remove(t, r.pods, pod)
		}
		claim := uses[i].claim
		remove(t, r.claims, claim)
		if len(r.volumes.Of(claim.Name)) > 0 {
			r.volumes.Gone(t, claim.Name)
		}
	})
}

// discard asks for obj's deletion in one request. It does nothing if obj was never made, or has gone.
func discard(t *fixtures.T, obj client.Object) {
	if uid := obj.GetUID(); uid != "" {
		t.Must(client.IgnoreNotFound(t.Client.Delete(t.Ctx, obj, client.Preconditions{UID: &uid})), "delete "+obj.GetName())
	}
}

// remove discards obj, and waits until it is gone.
func remove[O client.Object](t *fixtures.T, history *fixtures.History[O], obj O) {
	if obj.GetUID() != "" {
		discard(t, obj)
		history.Gone(t, obj.GetName())
	}
}

// small sizes a claim of which many are made. Other drivers may refuse less than a Unit.
func small(t *fixtures.T) fixtures.ClaimOption {
	if !t.Has(fixtures.Bundled) {
		return fixtures.Sized(t.Unit)
	}
	return fixtures.Sized(*resource.NewQuantity(min(t.Unit.Value()/4, 16*mebibyte), resource.BinarySI))
}
