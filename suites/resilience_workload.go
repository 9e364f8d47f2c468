package suites

import (
	"fmt"
	"path"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/target"
)

// workload is a pod that a fault must not harm. It has a filesystem, also through a subPath, and
// a raw block volume too if the check uses those. So one fault serves all three.
type workload struct {
	pod     *corev1.Pod
	volumes []workloadVolume
	// text is in a file under the subPath.
	text string
}

type workloadVolume struct {
	pattern fixtures.Pattern
	claim   *corev1.PersistentVolumeClaim
	data    files.Data
}

const subPathFile = "/sub/file"

// rawBlockToo are the optional features with which a workload has a raw block volume.
var rawBlockToo = fixtures.Block.Features()

func usesRawBlock(t *T) bool { return t.Uses(feature.Block) && t.Uses(feature.RootPods) }

// newWorkload creates the claims and the pod, and does not wait for them.
func newWorkload(t *T, node target.Node, opts ...storageclass.Option) *workload {
	class := storageclass.Create(t, append(opts, storageclass.WaitForFirstConsumer, storageclass.Delete)...)
	w := &workload{volumes: []workloadVolume{{claim: pvc.Create(t, class)}}}
	if usesRawBlock(t) {
		w.volumes = append(w.volumes, workloadVolume{pattern: fixtures.Block, claim: pvc.Create(t, class, pvc.Block)})
	}
	w.createPod(t, node)
	return w
}

// startWorkload returns one that runs, and has data.
func startWorkload(t *T, node target.Node, opts ...storageclass.Option) *workload {
	w := newWorkload(t, node, opts...)
	pods.AwaitRunning(t, w.pod)
	w.write(t)
	return w
}

func (w *workload) createPod(t *T, node target.Node) {
	opts := []pods.Option{pods.OnNode(node), pods.SubPath(path.Dir(subPathFile), "sub")}
	for _, v := range w.volumes {
		opts = append(opts, pods.Mount(v.claim))
	}
	if usesRawBlock(t) {
		opts = append(opts, pods.AsRoot)
	}
	w.pod = pods.Create(t, opts...)
}

func (w *workload) write(t *T) {
	for i, v := range w.volumes {
		w.volumes[i].data = files.Put(t.WithPattern(v.pattern), w.pod)
	}
	w.text = files.Write(t, w.pod, subPathFile)
}

// expectUsable expects the pod to read what was synced, and to write anew.
func (w *workload) expectUsable(t *T) {
	for _, v := range w.volumes {
		v.data.Expect(t.WithPattern(v.pattern), w.pod)
	}
	files.Expect(t, w.pod, subPathFile, w.text)
	w.write(t)
}

// awaitReleased waits until the pod, which has been deleted, is gone and its node has let go of its volumes.
func (w *workload) awaitReleased(t *T) {
	node := w.pod.Spec.NodeName
	t.AwaitDeleted(w.pod)
	for _, v := range w.volumes {
		pv.AwaitReleased(t, node, pv.Of(t, v.claim))
	}
}

// resumeOn expects a new pod on the node to find the data.
func (w *workload) resumeOn(t *T, node target.Node) {
	w.createPod(t, node)
	pods.AwaitRunning(t, w.pod)
	w.expectUsable(t)
}

// replacePod expects the pod to go, and a new one on the node to find the data.
func (w *workload) replacePod(t *T, node target.Node) {
	t.Delete(w.pod)
	w.awaitReleased(t)
	w.resumeOn(t, node)
}

// expectDeleted deletes the pod and the claims, and expects nothing to be left of their volumes.
func (w *workload) expectDeleted(t *T) {
	t.Delete(w.pod)
	w.awaitReleased(t)
	t.Together(len(w.volumes), func(t *T, i int) {
		volume := pv.Of(t, w.volumes[i].claim)
		pv.DeleteClaimAndWait(t, w.volumes[i].claim)
		expectStorage(t, volume, false)
	})
}

// mounts counts the node's mounts of the workload's volumes.
func (w *workload) mounts(t *T) string {
	all := pv.KubeletMounts(t, w.pod.Spec.NodeName)
	var counts []int
	for _, v := range w.volumes {
		volume := pv.Of(t, v.claim)
		counts = append(counts, len(pv.Traces(all, volume.Name, pv.CSISource(volume).VolumeHandle)))
	}
	return fmt.Sprint(counts)
}
