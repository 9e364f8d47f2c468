package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

// newClaim has the driver provision a claim of the class as it is.
func newClaim(t *T, opts ...pvc.Option) *corev1.PersistentVolumeClaim {
	return pvc.CreateBound(t, storageclass.Create(t), opts...)
}

// podOn runs a pod that mounts or maps the claim.
func podOn(t *T, claim *corev1.PersistentVolumeClaim, opts ...pods.Option) *corev1.Pod {
	return pods.Run(t, append([]pods.Option{pods.Mount(claim)}, opts...)...)
}

// seed puts data on the claim, and releases its volume.
func seed(t *T, claim *corev1.PersistentVolumeClaim) files.Data {
	data, _ := seedWithWriter(t, claim)
	return data
}

// seedWithWriter also returns the deleted pod, for a check that hands the volume to another claim on the same node.
func seedWithWriter(t *T, claim *corev1.PersistentVolumeClaim) (files.Data, *corev1.Pod) {
	pod := podOn(t, claim)
	data := files.Put(t, pod)
	release(t, pod, claim)
	return data, pod
}

// stopUsing deletes the claim's only pod, and waits until the volume is detached.
func stopUsing(t *T, pod *corev1.Pod, claim *corev1.PersistentVolumeClaim) {
	t.DeleteAndWait(pod)
	if t.Has(feature.Attach) {
		pv.AwaitDetached(t, pv.Of(t, claim))
	}
}

// release is stopUsing, and also waits until the node has unmounted the volume, so that the next pod reads nothing from a cache.
func release(t *T, pod *corev1.Pod, claim *corev1.PersistentVolumeClaim) {
	t.DeleteAndWait(pod)
	pv.AwaitReleased(t, pod.Spec.NodeName, pv.Of(t, claim))
}

// near has a claim provisioned for a node that may use the volume.
func near(t *T, volume *corev1.PersistentVolume) pvc.Option {
	return pvc.WithSelectedNode(pv.Nodes(t, volume)[0].Name)
}

// forTwoNodes has a claim provisioned where its volume is most likely to reach a second node.
func forTwoNodes(t *T) pvc.Option {
	return func(claim *corev1.PersistentVolumeClaim) {
		if node, ok := nodes.WithNeighbour(t); ok {
			pvc.WithSelectedNode(node.Name)(claim)
		}
	}
}

// awaitRefusal waits for the provisioner's answer, and returns its refusal of the claim, or "" if it provisioned it.
func awaitRefusal(t *T, claim *corev1.PersistentVolumeClaim) string {
	answer := t.AwaitEventWhere(claim, "the provisioner's answer", func(e *corev1.Event) bool {
		return fixtures.IsProvisionerRefusal(e) || e.Reason == "ProvisioningSucceeded"
	}).Object
	if !fixtures.IsProvisionerRefusal(answer) {
		return ""
	}
	t.Notef("The provisioner said: %s", answer.Message)
	return answer.Message
}
