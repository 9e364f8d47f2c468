package suites

import (
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/soak"
	"github.com/plimsoll/plimsoll/target"
)

// lastRead is done to each volume that a round leaves.
const lastRead soak.Action = "read"

// soakContent is what a copy takes from its source.
type soakContent struct {
	pattern fixtures.Pattern
	data    files.Data
	// like has a claim ask for the source's size, where the source's node can use it.
	like []pvc.Option
}

type soakVolume struct {
	soakContent
	claim *corev1.PersistentVolumeClaim
	// pod is nil while none has the volume.
	pod *corev1.Pod
}

type soakSnapshot struct {
	soakContent
	object *snapshotv1.VolumeSnapshot
}

// read expects what was last synced, and starts a pod for that if none has the volume.
func (v *soakVolume) read(t *T, opts ...pods.Option) {
	if v.pod == nil {
		v.pod = podOn(t, v.claim, opts...)
	}
	v.data.Expect(t, v.pod)
}

func (v *soakVolume) release(t *T) {
	if v.pod != nil {
		release(t, v.pod, v.claim)
		v.pod = nil
	}
}

func (v *soakVolume) content(t *T) soakContent {
	t.Get(v.claim)
	return soakContent{v.pattern, v.data, []pvc.Option{pvc.WithSize(*v.claim.Status.Capacity.Storage()), near(t, pv.Of(t, v.claim))}}
}

// move is a remount where the volume reaches no other node.
func (v *soakVolume) move(t *T) {
	v.read(t)
	others := slices.Concat(nodes.OtherThan(v.pod.Spec.NodeName, pv.Nodes(t, pv.Of(t, v.claim))), []target.Node{nodes.Of(t, v.pod)})
	v.release(t)
	v.read(t, pods.OnNode(others[0]))
}

func (r *soakRun) do(t *T, o soak.Operation) {
	r.mu.Lock()
	v, s := r.volumes[o.On], r.snapshots[o.On]
	r.mu.Unlock()
	if v != nil {
		t = t.WithPattern(v.pattern)
	}
	switch o.Action {
	case soak.Create:
		r.create(t, o.New, soakContent{like: []pvc.Option{forTwoNodes(t)}})
	case soak.CreateBlock:
		r.create(t, o.New, soakContent{pattern: fixtures.Block, like: []pvc.Option{forTwoNodes(t)}})
	case soak.Restore:
		r.create(t, o.New, s.soakContent, pvc.RestoreOf(s.object))
	case soak.Clone:
		v.release(t) // Kubernetes promises no clone of a volume in use.
		r.create(t, o.New, v.content(t), pvc.CloneOf(v.claim))
	case lastRead:
		v.read(t)
	case soak.Write:
		v.read(t)
		v.data = files.Put(t, v.pod)
	case soak.Remount:
		v.release(t)
		v.read(t)
	case soak.Move:
		v.move(t)
	case soak.Expand:
		if v.read(t); canExpand(t, v.pod) {
			v.pod = expand(t, v.claim, v.pod)
			v.read(t)
		}
	case soak.Snapshot:
		taken := &soakSnapshot{v.content(t), snapshots.CreateReady(t, v.claim)}
		r.note(func() { r.snapshots[o.New] = taken })
	case soak.Delete:
		v.release(t)
		deleteSource(t, v.claim)
		r.note(func() { delete(r.volumes, o.On) })
	case soak.DeleteSnapshot:
		content := snapshots.ContentOf(t, s.object)
		t.Delete(s.object)
		awaitDeletedOrRefused(t, content, "SnapshotDeleteError")
	}
}

// create gives a volume new data, once a copy has shown that of its source. So no two volumes hold the same.
func (r *soakRun) create(t *T, name string, from soakContent, source ...pvc.Option) {
	t = t.WithPattern(from.pattern)
	v := &soakVolume{soakContent: from, claim: pvc.CreateBound(t, r.class, slices.Concat(from.like, source)...)}
	if v.pod = podOn(t, v.claim); len(source) > 0 {
		v.read(t)
	}
	v.data = files.Put(t, v.pod)
	r.note(func() { r.volumes[name] = v })
}

func (r *soakRun) note(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}
