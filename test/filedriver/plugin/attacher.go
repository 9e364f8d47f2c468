//go:build linux

package plugin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storageinformers "k8s.io/client-go/informers/storage/v1"
	"k8s.io/client-go/kubernetes"
	storagelisters "k8s.io/client-go/listers/storage/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
)

const (
	attacherFinalizer = Name + "/attacher"
	// handleAnnotation lets a volume be detached after its PersistentVolume is gone.
	handleAnnotation = Name + "/volume-handle"
	attacherWorkers  = 16
)

// attacher does external-attacher's job: it turns VolumeAttachments into calls of the controller.
type attacher struct {
	api        kubernetes.Interface
	controller *Controller
}

// RunAttacher serves the driver's VolumeAttachments until the context ends.
func RunAttacher(ctx context.Context, api kubernetes.Interface, controller *Controller, log *slog.Logger) error {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](100*time.Millisecond, 5*time.Second))
	enqueue := func(object any) {
		if va, ok := object.(*storagev1.VolumeAttachment); ok && va.Spec.Attacher == Name {
			queue.Add(va.Name)
		}
	}
	informer := storageinformers.NewVolumeAttachmentInformer(api, 0, cache.Indexers{})
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }})
	if err != nil {
		return err
	}
	a, attachments := attacher{api, controller}, storagelisters.NewVolumeAttachmentLister(informer.GetIndexer())
	var workers sync.WaitGroup
	for range attacherWorkers {
		workers.Go(func() {
			for name, done := queue.Get(); !done; name, done = queue.Get() {
				if va, gone := attachments.Get(name); gone != nil {
					queue.Forget(name)
				} else if err := a.reconcile(ctx, va.DeepCopy()); err != nil {
					// A conflict only means that the cache is a moment behind.
					if !apierrors.IsConflict(err) {
						log.Error("failed", "attachment", name, "error", err)
					}
					queue.AddRateLimited(name)
				} else {
					queue.Forget(name)
				}
				queue.Done(name)
			}
		})
	}
	informer.RunWithContext(ctx)
	queue.ShutDown()
	workers.Wait()
	return nil
}

func (a attacher) reconcile(ctx context.Context, va *storagev1.VolumeAttachment) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	switch {
	case va.DeletionTimestamp != nil && slices.Contains(va.Finalizers, attacherFinalizer):
		return a.detach(ctx, va)
	case va.DeletionTimestamp == nil && !va.Status.Attached:
		return a.attach(ctx, va)
	}
	return nil
}

func (a attacher) attach(ctx context.Context, va *storagev1.VolumeAttachment) error {
	attachments := a.api.StorageV1().VolumeAttachments()
	pv, err := a.api.CoreV1().PersistentVolumes().Get(ctx, ptr.Deref(va.Spec.Source.PersistentVolumeName, ""), metav1.GetOptions{})
	if err == nil && pv.Spec.CSI == nil {
		err = fmt.Errorf("PersistentVolume %s is not a CSI volume", pv.Name)
	}
	if err != nil {
		return a.report(ctx, va, &va.Status.AttachError, err)
	}
	if !slices.Contains(va.Finalizers, attacherFinalizer) {
		va.Finalizers = append(va.Finalizers, attacherFinalizer)
		metav1.SetMetaDataAnnotation(&va.ObjectMeta, handleAnnotation, pv.Spec.CSI.VolumeHandle)
		if va, err = attachments.Update(ctx, va, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	response, err := a.controller.ControllerPublishVolume(ctx, &csi.ControllerPublishVolumeRequest{
		VolumeId: pv.Spec.CSI.VolumeHandle, NodeId: va.Spec.NodeName, VolumeCapability: capabilityOf(pv),
	})
	if err != nil {
		return a.report(ctx, va, &va.Status.AttachError, err)
	}
	va.Status = storagev1.VolumeAttachmentStatus{Attached: true, AttachmentMetadata: response.GetPublishContext()}
	_, err = attachments.UpdateStatus(ctx, va, metav1.UpdateOptions{})
	return err
}

func (a attacher) detach(ctx context.Context, va *storagev1.VolumeAttachment) error {
	_, err := a.controller.ControllerUnpublishVolume(ctx, &csi.ControllerUnpublishVolumeRequest{
		VolumeId: va.Annotations[handleAnnotation], NodeId: va.Spec.NodeName,
	})
	if err != nil {
		return a.report(ctx, va, &va.Status.DetachError, err)
	}
	va.Finalizers = slices.DeleteFunc(va.Finalizers, func(f string) bool { return f == attacherFinalizer })
	_, err = a.api.StorageV1().VolumeAttachments().Update(ctx, va, metav1.UpdateOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// report puts a failure in a field of the status, and returns it. It writes only news, since each write brings a retry at once.
func (a attacher) report(ctx context.Context, va *storagev1.VolumeAttachment, field **storagev1.VolumeError, failure error) error {
	if *field != nil && (*field).Message == failure.Error() {
		return failure
	}
	*field = &storagev1.VolumeError{Time: metav1.Now(), Message: failure.Error()}
	_, err := a.api.StorageV1().VolumeAttachments().UpdateStatus(ctx, va, metav1.UpdateOptions{})
	return errors.Join(failure, err)
}

// capabilityOf takes the widest of a PersistentVolume's access modes.
func capabilityOf(pv *corev1.PersistentVolume) *csi.VolumeCapability {
	mode := csi.VolumeCapability_AccessMode_SINGLE_NODE_MULTI_WRITER
	switch modes := pv.Spec.AccessModes; {
	case slices.Contains(modes, corev1.ReadWriteMany):
		mode = csi.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER
	case slices.Contains(modes, corev1.ReadOnlyMany):
		mode = csi.VolumeCapability_AccessMode_MULTI_NODE_READER_ONLY
	case slices.Contains(modes, corev1.ReadWriteOncePod):
		mode = csi.VolumeCapability_AccessMode_SINGLE_NODE_SINGLE_WRITER
	}
	capability := &csi.VolumeCapability{
		AccessMode: &csi.VolumeCapability_AccessMode{Mode: mode},
		AccessType: &csi.VolumeCapability_Mount{Mount: &csi.VolumeCapability_MountVolume{FsType: pv.Spec.CSI.FSType}},
	}
	if ptr.Deref(pv.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock {
		capability.AccessType = &csi.VolumeCapability_Block{Block: &csi.VolumeCapability_BlockVolume{}}
	}
	return capability
}
