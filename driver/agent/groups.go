//go:build linux

package agent

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/controller"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

const (
	groupFinalizer = params.DriverName + "/volume-group"
	// poolRefresh is how often a thin pool's use is reported, which writes change unannounced, and a failed pool is retried.
	poolRefresh = 30 * time.Second
)

// groups reconciles this node's LVMVolumeGroups.
type groups struct {
	client.Client
	volumes *volumes.Manager
	// loaded is closed once load has run.
	loaded chan struct{}

	mu      sync.Mutex
	ensured map[string]ensured
}

// ensured is the version of a group that the node last matched, and when.
type ensured struct {
	uid        types.UID
	generation int64
	at         time.Time
}

// load opens the groups that the node had before this process started, and only then lets CSI calls in. A group that
// fails is reported by its first Reconcile.
func (r *groups) load(ctx context.Context) error {
	var list v1alpha1.LVMVolumeGroupList
	if err := r.List(ctx, &list); err != nil {
		return err
	}
	// No volume may be deleted before its class's present cleanup is known.
	if err := r.List(ctx, &v1alpha1.LocalStorageClassList{}); err != nil {
		return err
	}
	slices.SortFunc(list.Items, byTitle)
	for i := range list.Items {
		if group := &list.Items[i]; controllerutil.ContainsFinalizer(group, groupFinalizer) {
			_ = r.ensure(ctx, group)
		}
	}
	r.volumes.Ready()
	close(r.loaded)
	return nil
}

// byTitle orders groups that may ask for one name: first the one that has it, and otherwise the older.
func byTitle(a, b v1alpha1.LVMVolumeGroup) int {
	switch hasA, hasB := a.Status.VGName != "", b.Status.VGName != ""; {
	case hasA == hasB:
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	case hasA:
		return -1
	default:
		return 1
	}
}

// Reconcile makes one pass over a group.
func (r *groups) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	select {
	case <-r.loaded:
	case <-ctx.Done():
		return reconcile.Result{}, nil
	}
	group := &v1alpha1.LVMVolumeGroup{}
	err := r.Get(ctx, req.NamespacedName, group)
	if err == nil && group.DeletionTimestamp != nil {
		err = r.finalize(ctx, group)
	} else if err == nil {
		err = r.sync(ctx, group)
	}
	if err == nil && len(group.Spec.ThinPools) > 0 {
		return reconcile.Result{RequeueAfter: poolRefresh}, nil
	}
	return controller.Outcome(err)
}

func (r *groups) sync(ctx context.Context, group *v1alpha1.LVMVolumeGroup) error {
	if err := controller.Patch(ctx, r, group, func() { controllerutil.AddFinalizer(group, groupFinalizer) }); err != nil {
		return err
	}
	if failure := r.ensure(ctx, group); failure != nil {
		return errors.Join(failure, r.report(ctx, group, v1alpha1.GroupNotReady, v1alpha1.ReasonReconcileFailed, failure.Error()))
	}
	return r.report(ctx, group, v1alpha1.GroupReady, v1alpha1.ReasonReconciled, "")
}

// ensure makes the node match the group. Most passes only report a change of use, and for those it runs no command.
func (r *groups) ensure(ctx context.Context, group *v1alpha1.LVMVolumeGroup) error {
	r.mu.Lock()
	last := r.ensured[group.Name]
	r.mu.Unlock()
	if last.uid == group.UID && last.generation == group.Generation && (len(group.Spec.ThinPools) == 0 || time.Since(last.at) < poolRefresh) {
		return nil
	}
	spec, err := specOf(group)
	if err != nil {
		return err
	}
	if _, err := r.volumes.EnsureGroup(ctx, spec); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ensured[group.Name] = ensured{group.UID, group.Generation, time.Now()}
	return nil
}

func (r *groups) finalize(ctx context.Context, group *v1alpha1.LVMVolumeGroup) error {
	if !controllerutil.ContainsFinalizer(group, groupFinalizer) {
		return nil
	}
	spec, _ := specOf(group) // Only a pool can be wrong, and removal needs none.
	if failure := r.volumes.RemoveGroup(ctx, spec); failure != nil {
		err := r.report(ctx, group, v1alpha1.GroupTerminating, v1alpha1.ReasonDeleting, failure.Error())
		if errors.Is(failure, volumes.ErrGroupInUse) { // The last volume's removal brings the next pass.
			return err
		}
		return errors.Join(failure, err)
	}
	r.mu.Lock()
	delete(r.ensured, group.Name)
	r.mu.Unlock()
	return controller.Patch(ctx, r, group, func() { controllerutil.RemoveFinalizer(group, groupFinalizer) })
}

func (r *groups) report(ctx context.Context, group *v1alpha1.LVMVolumeGroup, phase v1alpha1.GroupPhase, reason, message string) error {
	before := group.Status.DeepCopy()
	status := &group.Status
	status.Phase, status.ObservedGeneration, status.Activation = phase, group.Generation, r.volumes.Activation()
	meta.SetStatusCondition(&status.Conditions, controller.Condition(v1alpha1.ConditionReady, group, reason, message))
	if use, ok := r.volumes.GroupStatus(group.Name); ok {
		setUsage(group, use)
	}
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	return r.Status().Update(ctx, group)
}
