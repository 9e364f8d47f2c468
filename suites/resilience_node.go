package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/disrupt"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/target"
)

// The nodes share a kernel, which keeps the kubelet's loop devices when one loses power. So those checks use no raw block volume.
func nodeFaultChecks() []Check {
	return []Check{{
		ID:               "resilience-kubelet-restarts",
		Description:      "After three restarts of the kubelet, a running pod goes on reading and writing, and its volumes have as many mounts as before.",
		Note:             "A kubelet that starts stages and publishes every volume again.",
		Features:         features{feature.CSI, feature.NodeExec},
		OptionalFeatures: rawBlockToo,
		StorageBudget:    budget{Claims: 3},
		Run: func(t *T) {
			node := t.Cluster.Driver.Nodes[0]
			w := startWorkload(t, node)
			before, witness := w.mounts(t), newClaimOn(t, node)

			for range 3 {
				disrupt.WithoutKubelet(t, node.Name, func() {})
				// A kubelet that has mounted a new volume of the driver's has had its turn at the old ones.
				t.Delete(podOn(t, witness, pods.OnNode(node)))
			}

			awaitExec(t, w.pod)
			fixtures.Equal(t, "the number of each volume's mounts", w.mounts(t), before)
			w.expectUsable(t)
			w.expectDeleted(t)
		},
	}, {
		ID:               "resilience-kubelet-down",
		Description:      "The volumes of pods that are deleted while the kubelet is down, gracefully or by force, are released once it is back, and keep their data.",
		Features:         features{feature.CSI, feature.NodeExec},
		OptionalFeatures: rawBlockToo,
		StorageBudget:    budget{Claims: 4},
		Run: func(t *T) {
			node := t.Cluster.Driver.Nodes[0]
			var both [2]*workload
			t.Together(len(both), func(t *T, i int) { both[i] = startWorkload(t, node) })

			disrupt.WithoutKubelet(t, node.Name, func() {
				t.Delete(both[0].pod)
				disrupt.ForceDelete(t, both[1].pod)
			})

			t.Together(len(both), func(t *T, i int) {
				both[i].awaitReleased(t)
				both[i].resumeOn(t, node)
				both[i].expectDeleted(t)
			})
		},
	}, {
		ID:            "resilience-node-restart",
		Description:   "After a node loses power under a volume in use, a new pod there has all that was synced.",
		Features:      features{feature.DriverPods, feature.NodeRestart},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			node := t.Cluster.Driver.Nodes[0]
			w := startWorkload(t, node)

			disrupt.Restart(t, node)

			w.replacePod(t.WithExtraTimeout(disrupt.BootTime), node)
			w.expectDeleted(t)
		},
	}, {
		ID:               "resilience-node-drained",
		Description:      "The volumes of a pod that is evicted from a cordoned node follow it to another.",
		Features:         features{feature.DriverOnTwoNodes, feature.NodeExec},
		OptionalFeatures: rawBlockToo,
		StorageBudget:    budget{Claims: 2},
		Run: func(t *T) {
			t = requireMovable(t)
			w, away := startMovableWorkload(t, func(target.Node) bool { return true })

			disrupt.Drain(t, w.pod)

			w.resumeOn(t, away)
			w.expectDeleted(t)
		},
	}, {
		ID:            "resilience-node-lost",
		Description:   "When a node is off and has the out-of-service taint, its volume moves to another with all that was synced.",
		Note:          "The lost node never unpublishes or unstages it.",
		Features:      features{feature.DriverOnTwoNodes, feature.DriverPods, feature.NodeRestart},
		StorageBudget: budget{Claims: 1},
		Run:           func(t *T) { expectMoveFromLostNode(t, disrupt.WithNodeLost) },
	}, {
		ID:            "resilience-node-deleted",
		Description:   "When a node is off and its Node is deleted, its volume moves to another with all that was synced.",
		Note:          "The volume is detached from a node that Kubernetes no longer has.",
		Features:      features{feature.DriverOnTwoNodes, feature.DriverPods, feature.NodeRestart},
		StorageBudget: budget{Claims: 1},
		Run:           func(t *T) { expectMoveFromLostNode(t, disrupt.WithNodeDeleted) },
	}}
}

func expectMoveFromLostNode(t *T, withoutNode func(*T, target.Node, func())) {
	t = requireMovable(t)
	w, away := startMovableWorkload(t, func(node target.Node) bool { return !disrupt.HasController(t, node) })

	withoutNode(t, nodes.Of(t, w.pod), func() {
		disrupt.ForceDelete(t, w.pod)

		w.resumeOn(t, away)
	})

	w.expectUsable(t)
	w.expectDeleted(t)
}

// startMovableWorkload starts a workload on a node that suits, and returns it with a second node that its volumes reach.
func startMovableWorkload(t *T, suits func(target.Node) bool) (*workload, target.Node) {
	node, found := nodes.WithNeighbourWhere(t, suits)
	if !found {
		t.Unsupportedf("no worker that would do shares its topology with another")
	}
	w := startWorkload(t, node)
	var claims []*corev1.PersistentVolumeClaim
	for _, v := range w.volumes {
		claims = append(claims, v.claim)
	}
	return w, anotherNode(t, node.Name, claims...)
}

func newClaimOn(t *T, node target.Node) *corev1.PersistentVolumeClaim {
	return pvc.CreateBound(t, storageclass.Create(t, storageclass.WaitForFirstConsumer), pvc.WithSelectedNode(node.Name))
}

// awaitExec waits until a kubelet that has just started knows of the pod again.
func awaitExec(t *T, pod *corev1.Pod) {
	t.Poll("the kubelet to run a command in "+kube.Describe(pod), func() (string, bool) {
		_, err := t.Client.Exec(t.Ctx, pod, pod.Spec.Containers[0].Name, "true")
		return fmt.Sprint(err), err == nil
	})
}
