package bench

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
)

// Watchers record a benchmark's claims, their volumes and its pods.
type Watchers struct {
	Claims  *fixtures.History[*corev1.PersistentVolumeClaim]
	Volumes *fixtures.History[*corev1.PersistentVolume]
	Pods    *fixtures.History[*corev1.Pod]
}

// NewWatchers starts the three watches.
func NewWatchers(t *fixtures.T) Watchers {
	return Watchers{
		Claims:  fixtures.Record[*corev1.PersistentVolumeClaim](t),
		Volumes: fixtures.Record[*corev1.PersistentVolume](t),
		Pods:    fixtures.Record[*corev1.Pod](t),
	}
}

// Workload is a claim and, unless it is nil, the pod that mounts it.
type Workload struct {
	Claim *corev1.PersistentVolumeClaim
	Pod   *corev1.Pod
}

func newWorkload(t *fixtures.T, claim *corev1.PersistentVolumeClaim, opts ...pods.Option) Workload {
	return Workload{claim, pods.New(t, append([]pods.Option{pods.Mount(claim)}, opts...)...)}
}

// Bound waits for the change that binds the claim.
func (r Watchers) Bound(t *fixtures.T, claim *corev1.PersistentVolumeClaim) fixtures.Change[*corev1.PersistentVolumeClaim] {
	return r.Claims.First(t, claim.Name, "to be Bound", kube.IsBound)
}

func (r Watchers) provisioned(t *fixtures.T, claim *corev1.PersistentVolumeClaim) fixtures.Change[*corev1.PersistentVolume] {
	return r.Volumes.First(t, claim.Name, "to have a volume", func(*corev1.PersistentVolume) bool { return true })
}

func isScheduled(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }

// TimeDeletion deletes a bound claim, and records the time until its volume has gone.
func (r Watchers) TimeDeletion(tr *Trial, s *Series, claim *corev1.PersistentVolumeClaim) {
	start := tr.Write(func() { RequestDeletion(tr.T, claim) }, func() time.Time {
		return r.Claims.First(tr.T, claim.Name, "to be deleted", func(c *corev1.PersistentVolumeClaim) bool {
			return c.DeletionTimestamp != nil
		}).At
	})
	tr.Time(s, start, r.Volumes.Deleted(tr.T, claim.Name).At)
}

// Release deletes claims and their pods, and waits until the storage is gone. Unlike T.DeleteAll, it keeps the classes warm.
func (r Watchers) Release(t *fixtures.T, workloads ...Workload) {
	t.Together(len(workloads), func(t *fixtures.T, i int) {
		if pod := workloads[i].Pod; pod != nil {
			DeleteAndWait(t, r.Pods, pod)
		}
		claim := workloads[i].Claim
		DeleteAndWait(t, r.Claims, claim)
		if len(r.Volumes.Of(claim.Name)) > 0 {
			r.Volumes.Deleted(t, claim.Name)
		}
	})
}

// RequestDeletion asks for obj's deletion in one request. It does nothing if obj was never created, or has gone.
func RequestDeletion(t *fixtures.T, obj client.Object) {
	if uid := obj.GetUID(); uid != "" {
		t.Must(client.IgnoreNotFound(t.Client.Delete(t.Ctx, obj, client.Preconditions{UID: &uid})), "delete "+obj.GetName())
	}
}

// DeleteAndWait deletes obj, and waits until it is gone.
func DeleteAndWait[O client.Object](t *fixtures.T, history *fixtures.History[O], obj O) {
	if obj.GetUID() != "" {
		RequestDeletion(t, obj)
		history.Deleted(t, obj.GetName())
	}
}

// SmallClaim sizes a claim of which many are created. It is less than ClaimSize only for a driver that says how small it can go.
func SmallClaim(t *fixtures.T) pvc.Option {
	least := t.Cluster.Driver.MinSize.Value()
	if least == 0 {
		return pvc.WithSize(t.ClaimSize)
	}
	return pvc.WithSize(*resource.NewQuantity(max(least, min(t.ClaimSize.Value()/4, 16*mebibyte)), resource.BinarySI))
}

// CreateClass creates a copy of the class under test that deletes its volumes, since each trial waits for that.
func CreateClass(t *fixtures.T, opts ...storageclass.Option) string {
	return storageclass.Create(t, append(opts, storageclass.Delete)...)
}

// immediateIfOffered keeps the choice of a node in what is timed, for a driver that can make it.
func immediateIfOffered(t *fixtures.T) storageclass.Option {
	if t.Has(feature.ImmediateBinding) {
		return storageclass.Immediate
	}
	t.Notef("Each claim is created with a node selected, as the class waits for a consumer.")
	return storageclass.WaitForFirstConsumer
}
