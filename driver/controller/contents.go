package controller

import (
	"context"
	"strings"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
)

const (
	// snapshotNodeLabel holds a VolumeSnapshotContent's node. Each node's snapshotter sees only those with its name.
	snapshotNodeLabel = "snapshot.storage.kubernetes.io/managed-by"
	// missingGroupRetry is the wait of a VolumeSnapshotContent whose handle names no LVMVolumeGroup.
	missingGroupRetry = 10 * time.Second
)

// contents labels pre-provisioned VolumeSnapshotContents with their nodes. The snapshot controller labels only those
// that it creates.
type contents struct {
	client.Client
	events events.EventRecorder
}

func addContents(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("snapshot-contents").
		For(&snapshotv1.VolumeSnapshotContent{}, builder.WithPredicates(predicate.NewPredicateFuncs(needsNode))).
		WithOptions(Workers(1)).
		Complete(&contents{Client: mgr.GetClient(), events: mgr.GetEventRecorder(params.DriverName)})
}

func needsNode(object client.Object) bool {
	content := object.(*snapshotv1.VolumeSnapshotContent)
	return content.Spec.Driver == params.DriverName && content.Labels[snapshotNodeLabel] == ""
}

// Reconcile gives one VolumeSnapshotContent the node of the group that its handle names.
func (r *contents) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	content := &snapshotv1.VolumeSnapshotContent{}
	if err := r.Get(ctx, req.NamespacedName, content); err != nil || !needsNode(content) {
		return Outcome(err)
	}
	handle := ptr.Deref(content.Spec.Source.SnapshotHandle, ptr.Deref(content.Spec.Source.VolumeHandle, ""))
	name, _, _ := strings.Cut(handle, "/")
	var group v1alpha1.LVMVolumeGroup
	if err := r.Get(ctx, client.ObjectKey{Name: name}, &group); apierrors.IsNotFound(err) {
		r.events.Eventf(content, nil, corev1.EventTypeWarning, "SnapshotContentCheckandUpdateFailed", "SelectNode",
			"the handle %q names LVMVolumeGroup %q, which does not exist", handle, name)
		return reconcile.Result{RequeueAfter: missingGroupRetry}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	return Outcome(Patch(ctx, r, content, func() {
		metav1.SetMetaDataLabel(&content.ObjectMeta, snapshotNodeLabel, group.Spec.Local.NodeName)
	}))
}
