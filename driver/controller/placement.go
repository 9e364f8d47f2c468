package controller

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
)

const (
	// statusLag is how long a new volume may take to show in its group's status.
	statusLag = time.Second
	// nowhereRetry is the wait of a claim that no node could be asked about.
	nowhereRetry = 2 * time.Second
)

// placement gives a node to each Immediate claim, and to each late-binding restore or clone that the scheduler sent to
// a node without its source. That node gives the claim back, and the scheduler then follows our choice.
type placement struct {
	client.Client
	live   client.Reader
	events events.EventRecorder
	ledger *ledger
}

func addPlacement(mgr manager.Manager) error {
	r := &placement{Client: mgr.GetClient(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder(params.DriverName), ledger: newLedger()}
	wake := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) (requests []reconcile.Request) {
		for _, key := range r.ledger.waiting() {
			requests = append(requests, reconcile.Request{NamespacedName: key})
		}
		return requests
	})
	return builder.ControllerManagedBy(mgr).Named("placement").
		For(&corev1.PersistentVolumeClaim{}, builder.WithPredicates(predicate.NewPredicateFuncs(handedToUs))).
		Watches(&v1alpha1.LVMVolumeGroup{}, wake).
		Watches(&storagev1.StorageClass{}, wake).
		Watches(&corev1.Node{}, wake, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		WithOptions(Workers(32)).
		Complete(r)
}

// handedToUs reports whether the PersistentVolume controller has asked for a volume. Acting sooner would race with that
// controller's own update of the claim, and after a conflict it looks again only at its 15 s resync.
func handedToUs(claim client.Object) bool {
	return claim.GetAnnotations()[volume.AnnStorageProvisioner] == params.DriverName
}

// Reconcile places one claim, if it needs that.
func (r *placement) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	claim := &corev1.PersistentVolumeClaim{}
	if err := r.Get(ctx, req.NamespacedName, claim); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	if !handedToUs(claim) || claim.Spec.VolumeName != "" || claim.DeletionTimestamp != nil {
		if release := r.ledger.settle(req.NamespacedName); release != nil {
			time.AfterFunc(statusLag, release)
		}
		return reconcile.Result{}, nil
	}
	if claim.Annotations[volume.AnnSelectedNode] != "" {
		return reconcile.Result{}, nil
	}
	wait, err := r.place(ctx, claim)
	return reconcile.Result{RequeueAfter: wait}, err
}

func (r *placement) place(ctx context.Context, claim *corev1.PersistentVolumeClaim) (wait time.Duration, err error) {
	sc := &storagev1.StorageClass{}
	if err := r.Get(ctx, client.ObjectKey{Name: volume.GetPersistentVolumeClaimClass(claim)}, sc); err != nil {
		return 0, err // It is being made anew, or the cache is behind.
	}
	source, err := r.sourceNode(ctx, claim)
	if err != nil {
		return 0, err
	}
	if source == "" && lateBinding(sc) {
		return 0, nil
	}
	candidates, err := r.candidates(ctx, sc, source)
	if err != nil {
		return 0, err
	}
	if len(candidates) == 0 {
		r.events.Eventf(claim, nil, corev1.EventTypeWarning, "ProvisioningFailed", "SelectNode",
			"no node that runs the driver is allowed by StorageClass %s", sc.Name)
		return nowhereRetry, nil
	}

	key := client.ObjectKeyFromObject(claim)
	node, wait := r.ledger.place(demand{key, claim.UID, claim.ResourceVersion, claim.Spec.Resources.Requests.Storage().Value()}, candidates, time.Now())
	if node == "" {
		return wait, nil
	}
	if err := Patch(ctx, r, claim, func() { claim.Annotations[volume.AnnSelectedNode] = node }); err != nil {
		r.ledger.undo(key)
		if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) { // Either means that an event is on its way.
			return 0, err
		}
	}
	return 0, nil
}

func lateBinding(sc *storagev1.StorageClass) bool {
	return ptr.Deref(sc.VolumeBindingMode, storagev1.VolumeBindingImmediate) == storagev1.VolumeBindingWaitForFirstConsumer
}
