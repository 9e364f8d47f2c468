package controller

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plimsoll/plimsoll/driver/params"
)

const (
	// resizerStall is far longer than the resizer's step takes, as it only hands the claim to its node.
	resizerStall      = 3 * time.Second
	refreshAnnotation = params.DriverName + "/resizer-refreshed"
)

// resizerWatch frees expansions that external-resizer is stuck on. It stores the answer to its own write in its
// cache, at times over a newer version, and from then on conflicts until the claim next changes. So we change it.
type resizerWatch struct {
	client.Client
	mu sync.Mutex
	// since is when each claim that the resizer holds was first seen so, or last changed by us.
	since map[client.ObjectKey]time.Time
}

func addResizerWatch(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("resizer-watch").
		For(&corev1.PersistentVolumeClaim{}, builder.WithPredicates(predicate.NewPredicateFuncs(withResizer))).
		Complete(&resizerWatch{Client: mgr.GetClient(), since: map[client.ObjectKey]time.Time{}})
}

func withResizer(object client.Object) bool {
	status := object.(*corev1.PersistentVolumeClaim).Status.AllocatedResourceStatuses[corev1.ResourceStorage]
	return handedToUs(object) && status == corev1.PersistentVolumeClaimControllerResizeInProgress
}

// Reconcile changes a claim that has been with the resizer for too long.
func (r *resizerWatch) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	claim := &corev1.PersistentVolumeClaim{}
	if err := r.Get(ctx, req.NamespacedName, claim); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !withResizer(claim) {
		delete(r.since, req.NamespacedName)
		return reconcile.Result{}, nil
	}
	since, seen := r.since[req.NamespacedName]
	if wait := resizerStall - time.Since(since); seen && wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	r.since[req.NamespacedName] = time.Now()
	if seen {
		err := Patch(ctx, r, claim, func() { claim.Annotations[refreshAnnotation] = claim.ResourceVersion })
		if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) { // A conflict is a change, which is all that was needed.
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: resizerStall}, nil
}
