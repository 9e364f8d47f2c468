package controller

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driver/params"
)

const (
	// Every volume changes the capacity of every class on its group. A change of less than 1/minorShare is therefore
	// written at most once in minorInterval for each class.
	minorShare    = 8
	minorInterval = 5 * time.Second

	driverLabel    = "csi.storage.k8s.io/drivername"
	managedByLabel = "csi.storage.k8s.io/managed-by"
)

// capacity keeps a CSIStorageCapacity for each node of each late-binding class, from the groups' status.
// external-provisioner could, but it polls for new groups and rewrites every class's object after every volume.
type capacity struct {
	client.Client
	mu      sync.Mutex
	written map[string]time.Time
}

func addCapacity(mgr manager.Manager) error {
	r := &capacity{Client: mgr.GetClient(), written: map[string]time.Time{}}
	itsClass := func(_ context.Context, object client.Object) []reconcile.Request {
		return []reconcile.Request{request(object.(*storagev1.CSIStorageCapacity).StorageClassName)}
	}
	return builder.ControllerManagedBy(mgr).Named("capacity").
		For(&storagev1.StorageClass{}).
		Watches(&storagev1.CSIStorageCapacity{}, handler.EnqueueRequestsFromMapFunc(itsClass)).
		Watches(&v1alpha1.LVMVolumeGroup{}, handler.EnqueueRequestsFromMapFunc(r.classesOn)).
		WithOptions(Workers(8)).
		Complete(r)
}

// tracked gives the class of a StorageClass whose capacity the scheduler reads, and one without groups otherwise.
func tracked(sc *storagev1.StorageClass) params.Class {
	if sc.Provisioner != params.DriverName || !lateBinding(sc) {
		return params.Class{}
	}
	class, _ := params.Parse(sc.Parameters) // Bad parameters give no groups.
	return class
}

func (r *capacity) classesOn(ctx context.Context, group client.Object) []reconcile.Request {
	var list storagev1.StorageClassList
	if err := r.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "listing StorageClasses")
	}
	var requests []reconcile.Request
	for i := range list.Items {
		if slices.ContainsFunc(tracked(&list.Items[i]).Groups, func(g params.Group) bool { return g.Name == group.GetName() }) {
			requests = append(requests, request(list.Items[i].Name))
		}
	}
	return requests
}

// Reconcile brings one StorageClass's capacity objects up to date.
func (r *capacity) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	sc := &storagev1.StorageClass{}
	if err := r.Get(ctx, req.NamespacedName, sc); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	all, err := offers(ctx, r, tracked(sc))
	if err != nil {
		return reconcile.Result{}, err
	}
	stale, err := r.published(ctx, req.Name)
	if err != nil {
		return reconcile.Result{}, err
	}

	var result reconcile.Result
	var errs []error
	quiet := r.quietFor(req.Name, len(all) > 0)
	for _, o := range all {
		want := capacityObject(req.Name, o)
		have := stale[want.Name]
		delete(stale, want.Name)
		switch {
		case have == nil:
			errs = append(errs, client.IgnoreAlreadyExists(r.Create(ctx, want)))
		case have.Capacity.Value() == o.free && have.MaximumVolumeSize.Value() == o.largest:
			continue
		case quiet > 0 && minor(have.Capacity.Value(), o.free) && minor(have.MaximumVolumeSize.Value(), o.largest):
			result.RequeueAfter = quiet
			continue
		default:
			want.ResourceVersion = have.ResourceVersion
			if err := r.Update(ctx, want); !apierrors.IsConflict(err) { // After a conflict an event is on its way.
				errs = append(errs, err)
			}
		}
		r.wrote(req.Name)
	}
	for _, object := range stale {
		errs = append(errs, client.IgnoreNotFound(r.Delete(ctx, object)))
	}
	if err := errors.Join(errs...); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// published gives a class's capacity objects, by name.
func (r *capacity) published(ctx context.Context, class string) (map[string]*storagev1.CSIStorageCapacity, error) {
	var list storagev1.CSIStorageCapacityList
	err := r.List(ctx, &list, client.MatchingLabels{driverLabel: params.DriverName}, client.UnsafeDisableDeepCopy)
	objects := map[string]*storagev1.CSIStorageCapacity{}
	for i := range list.Items {
		if object := &list.Items[i]; object.StorageClassName == class && object.Capacity != nil && object.MaximumVolumeSize != nil {
			objects[object.Name] = object.DeepCopy()
		}
	}
	return objects, err
}

// quietFor gives the time until a minor change to a class may be written.
func (r *capacity) quietFor(class string, exists bool) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !exists {
		delete(r.written, class)
	}
	return time.Until(r.written[class].Add(minorInterval))
}

func (r *capacity) wrote(class string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.written[class] = time.Now()
}

func minor(old, now int64) bool {
	return max(old-now, now-old) <= old/minorShare
}

func capacityObject(class string, o offer) *storagev1.CSIStorageCapacity {
	id := sha256.Sum256([]byte(class + "/" + o.group.Name + "/" + o.node))
	return &storagev1.CSIStorageCapacity{
		Namespace:         deploy.Namespace,
		Name:              fmt.Sprintf("lvm-%x", id[:10]),
		Labels:            map[string]string{driverLabel: params.DriverName, managedByLabel: deploy.ControllerName},
		StorageClassName:  class,
		NodeTopology:      &metav1.LabelSelector{MatchLabels: map[string]string{params.NodeKey: o.node}},
		Capacity:          resource.NewQuantity(o.free, resource.BinarySI),
		MaximumVolumeSize: resource.NewQuantity(o.largest, resource.BinarySI),
	}
}
