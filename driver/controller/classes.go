package controller

import (
	"context"
	"errors"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
)

const classFinalizer = params.DriverName + "/storage-class"

// classes reconciles LocalStorageClasses.
type classes struct {
	client.Client
	// live reads what this reconciler also writes. A cache that lagged behind those writes would make the status flap.
	live client.Reader
}

// specError is a failure that lasts until some object changes, so that a retry is pointless.
type specError struct{ error }

func addClasses(mgr manager.Manager) error {
	r := &classes{Client: mgr.GetClient(), live: mgr.GetAPIReader()}
	chosenDifferently := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.LabelChangedPredicate{})
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.LocalStorageClass{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&storagev1.StorageClass{}, &handler.EnqueueRequestForObject{}).
		Watches(&v1alpha1.LVMVolumeGroup{}, handler.EnqueueRequestsFromMapFunc(r.interestedIn), builder.WithPredicates(chosenDifferently)).
		WithOptions(Workers(4)).
		Complete(r)
}

// interestedIn gives the classes that choose a group. It is called for the group both before and after a change.
func (r *classes) interestedIn(ctx context.Context, object client.Object) []reconcile.Request {
	var list v1alpha1.LocalStorageClassList
	if err := r.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "listing LocalStorageClasses")
	}
	group := map[string]*v1alpha1.LVMVolumeGroup{object.GetName(): object.(*v1alpha1.LVMVolumeGroup)}
	var requests []reconcile.Request
	for i := range list.Items {
		if chosen, _ := choose(list.Items[i].Spec.LVM.LVMVolumeGroups, group); len(chosen) > 0 {
			requests = append(requests, request(list.Items[i].Name))
		}
	}
	return requests
}

// Reconcile makes one pass over a LocalStorageClass.
func (r *classes) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return Outcome(r.pass(ctx, req.NamespacedName))
}

func (r *classes) pass(ctx context.Context, key client.ObjectKey) error {
	class := &v1alpha1.LocalStorageClass{}
	if err := r.live.Get(ctx, key, class); err != nil {
		return err
	}
	if class.DeletionTimestamp != nil {
		return r.finalize(ctx, class)
	}

	failure := r.sync(ctx, class)
	if apierrors.IsConflict(failure) {
		return failure
	}
	if failure == nil {
		return r.report(ctx, class, v1alpha1.ClassCreated, v1alpha1.ReasonReconciled, "")
	}
	err := r.report(ctx, class, v1alpha1.ClassFailed, v1alpha1.ReasonReconcileFailed, failure.Error())
	if errors.As(failure, &specError{}) {
		return err
	}
	return errors.Join(failure, err)
}

func (r *classes) sync(ctx context.Context, class *v1alpha1.LocalStorageClass) error {
	if err := Patch(ctx, r, class, func() { controllerutil.AddFinalizer(class, classFinalizer) }); err != nil {
		return err
	}
	var existing v1alpha1.LVMVolumeGroupList
	if err := r.List(ctx, &existing, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	groups, err := resolve(class.Spec.LVM.LVMVolumeGroups, existing.Items)
	if err != nil {
		return specError{err}
	}
	return r.ensureStorageClass(ctx, class, storageClassFor(class, groups))
}

func (r *classes) finalize(ctx context.Context, class *v1alpha1.LocalStorageClass) error {
	if err := r.report(ctx, class, class.Status.Phase, v1alpha1.ReasonDeleting, "the class is being deleted"); err != nil {
		return err
	}
	current, err := r.storageClass(ctx, class.Name)
	if err != nil {
		return err
	}
	if current != nil && owns(class, current) {
		if err := r.remove(ctx, current); err != nil {
			return err
		}
	}
	return Patch(ctx, r, class, func() { controllerutil.RemoveFinalizer(class, classFinalizer) })
}

func (r *classes) report(ctx context.Context, class *v1alpha1.LocalStorageClass, phase v1alpha1.ClassPhase, reason, message string) error {
	before := class.Status.DeepCopy()
	status := &class.Status
	status.Phase, status.Reason, status.ObservedGeneration = phase, v1alpha1.Message(message), class.Generation
	meta.SetStatusCondition(&status.Conditions, Condition(v1alpha1.ConditionReady, class, reason, message))
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	return r.Status().Update(ctx, class)
}

// Condition gives a condition of an object, which is true for ReasonReconciled only.
func Condition(kind string, of metav1.Object, reason, message string) metav1.Condition {
	status := metav1.ConditionFalse
	if reason == v1alpha1.ReasonReconciled {
		status = metav1.ConditionTrue
	}
	return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: v1alpha1.Message(message), ObservedGeneration: of.GetGeneration()}
}

// Patch sends what edit does to an object, if that is anything. It fails with a conflict if the object was stale.
func Patch(ctx context.Context, c client.Writer, object client.Object, edit func()) error {
	before := object.DeepCopyObject().(client.Object)
	edit()
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	return c.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
