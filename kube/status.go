package kube

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// IsBound reports whether the claim is bound.
func IsBound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.Phase == corev1.ClaimBound
}

// IsRunning reports whether all of the pod's containers run.
func IsRunning(pod *corev1.Pod) bool {
	for _, c := range pod.Status.ContainerStatuses {
		if c.State.Running == nil {
			return false
		}
	}
	return pod.Status.Phase == corev1.PodRunning
}

// IsFinished reports whether the pod has succeeded or failed.
func IsFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// SchedulerRefusal is why the scheduler last refused the pod, or "".
func SchedulerRefusal(pod *corev1.Pod) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return c.Message
		}
	}
	return ""
}

// StateName is a container's state in a word: Running, or the reason that it waits or ended.
func StateName(state corev1.ContainerState) string {
	switch {
	case state.Terminated != nil:
		return state.Terminated.Reason
	case state.Waiting != nil:
		return state.Waiting.Reason
	case state.Running != nil:
		return "Running"
	}
	return "Unknown"
}

// CannotPull reports whether a container waits for an image that could not be had.
func CannotPull(state corev1.ContainerState) bool {
	return slices.Contains([]string{"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}, StateName(state))
}

// IsDefault reports whether a StorageClass is marked as the default.
func IsDefault(class client.Object) bool {
	annotations := class.GetAnnotations()
	return annotations["storageclass.kubernetes.io/is-default-class"] == "true" || annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}

// WaitsForConsumer reports whether a class's binding mode is WaitForFirstConsumer.
func WaitsForConsumer(class *storagev1.StorageClass) bool {
	return ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

// IsBlock reports whether a claim is for a raw block volume.
func IsBlock(claim corev1.PersistentVolumeClaimSpec) bool {
	return ptr.Deref(claim.VolumeMode, "") == corev1.PersistentVolumeBlock
}

// HasHostPath reports whether the pod has a hostPath volume whose directory has that name.
func HasHostPath(pod *corev1.Pod, directory string) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil && path.Base(v.HostPath.Path) == directory })
}

// IsNodePlugin reports whether the pod can register with its kubelet, as a CSI node plugin does.
func IsNodePlugin(pod *corev1.Pod) bool {
	return HasHostPath(pod, "plugins_registry") || HasHostPath(pod, "kubelet")
}
