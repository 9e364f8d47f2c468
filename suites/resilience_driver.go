package suites

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/disrupt"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/target"
)

func resilienceChecks() []Check {
	return alone(2*disrupt.BootTime, slices.Concat(driverKillChecks(), nodeFaultChecks())...)
}

func driverKillChecks() []Check {
	return []Check{{
		ID:               "resilience-node-plugin-killed",
		Description:      "When its node plugin is killed, a running pod goes on reading and writing, through a subPath too, and can then be replaced.",
		Note:             "A FUSE mount whose process is in the plugin's pod dies with it.",
		Features:         features{feature.CSI, feature.DriverPods, feature.DriverRestarts},
		OptionalFeatures: rawBlockToo,
		StorageBudget:    budget{Claims: 2},
		Run: func(t *T) {
			node, plugins := nodeWithPlugins(t)
			w := startWorkload(t, node)

			disrupt.Kill(t, plugins)

			w.expectUsable(t)
			w.replacePod(t, node)
			w.expectDeleted(t)
		},
	}, {
		ID:            "resilience-node-plugin-killed-at-work",
		Description:   "A mount, and an expansion under a pod, that are under way when the node plugin is killed both finish.",
		Features:      features{feature.CSI, feature.DriverPods, feature.DriverRestarts},
		StorageBudget: budget{Claims: 2, Units: 3},
		Run: func(t *T) {
			node, plugins := nodeWithPlugins(t)
			growing := startWorkload(t, node, storageclass.AllowExpansion)
			starting := newWorkload(t, node)
			pods.AwaitScheduled(t, starting.pod)
			awaitGrowth := startGrowth(t, growing)

			disrupt.Kill(t, plugins)

			awaitGrowth()
			growing.expectUsable(t)
			pods.AwaitRunning(t, starting.pod)
			starting.write(t)
			t.Together(2, func(t *T, i int) { []*workload{growing, starting}[i].expectDeleted(t) })
		},
	}, {
		ID:            "resilience-controller-killed",
		Description:   "Creations, deletions and a snapshot that are under way when the controller is killed all finish, and no claim gets a second volume.",
		Features:      features{feature.DriverPods, feature.DriverRestarts, feature.StrayVolumes},
		StorageBudget: budget{Claims: 8},
		Run: func(t *T) {
			class, node := storageclass.Create(t, storageclass.WaitForFirstConsumer, storageclass.Delete), t.Cluster.Driver.Nodes[0]
			onNode, expectNoNewVolumes := pvc.WithSelectedNode(node.Name), watchBackend(t)
			// The provisioner may run beside the node plugin.
			victims := slices.Concat(disrupt.Controllers(t), disrupt.NodePlugins(t, node.Name))
			var old, fresh [3]*corev1.PersistentVolumeClaim
			t.Together(len(old), func(t *T, i int) { old[i] = pvc.CreateBound(t, class, onNode) })
			source := pvc.CreateBound(t, class, onNode)
			data := seed(t, source)

			t.Together(len(fresh), func(t *T, i int) { fresh[i] = pvc.Create(t, class, onNode) })
			t.Together(len(old), func(t *T, i int) { t.Delete(old[i]) })
			holder := startCopy(t, source)
			disrupt.Kill(t, victims)

			t.Together(len(old), func(t *T, i int) { t.AwaitDeleted(&corev1.PersistentVolume{Name: old[i].Spec.VolumeName}) })
			t.Together(len(fresh), func(t *T, i int) { pvc.AwaitBound(t, fresh[i]) })
			data.Expect(t, podOn(t, holder()))
			t.DeleteObjects()
			expectNoNewVolumes()
		},
	}, {
		ID:               "resilience-backend-killed",
		Description:      "Once the backend has been killed and is back, a running pod goes on reading and writing, and can then be replaced.",
		Note:             "It kills the workloads under Backend in the driver file.",
		Features:         features{feature.NodeExec, feature.DriverPods, feature.Backend},
		OptionalFeatures: rawBlockToo,
		StorageBudget:    budget{Claims: 2},
		Run: func(t *T) {
			node := t.Cluster.Driver.Nodes[0]
			w := startWorkload(t, node)

			disrupt.Kill(t, disrupt.BackendPods(t))

			w.expectUsable(t.WithExtraTimeout(disrupt.BootTime))
			w.replacePod(t, node)
			w.expectDeleted(t)
		},
	}, {
		ID:               "resilience-driver-upgraded",
		Description:      "Volumes that an earlier version created and mounted are released, mounted, expanded and deleted by the version under test.",
		Note:             "The earlier version is that of UpgradeFrom in the driver file.",
		Features:         features{feature.NodeExec, feature.Upgrade},
		OptionalFeatures: rawBlockToo,
		StorageBudget:    budget{Claims: 2, Units: 3},
		Run: func(t *T) {
			node, upgrade := t.Cluster.Driver.Nodes[0], disrupt.Downgrade(t)
			w := startWorkload(t, node, storageclass.AllowExpansion)

			upgrade(t)

			w.replacePod(t, node)
			startGrowth(t, w)()
			w.expectUsable(t)
			w.expectDeleted(t)
		},
	}}
}

// nodeWithPlugins returns a node of the driver's, and its pods that mount volumes there.
func nodeWithPlugins(t *T) (target.Node, []corev1.Pod) {
	node := t.Cluster.Driver.Nodes[0]
	plugins := disrupt.NodePlugins(t, node.Name)
	if len(plugins) == 0 {
		t.Unsupportedf("none of the workloads under Wait has a node plugin on %s", node.Name)
	}
	return node, plugins
}

// startGrowth asks for more on the workload's filesystem, if that can grow under its pod. It returns what waits for the end of that.
func startGrowth(t *T, w *workload) (await func()) {
	if why := whyNotOnline(t, w.pod); why != "" {
		t.Notef("No expansion was tried, as %s.", why)
		return func() {}
	}
	claim := w.volumes[0].claim
	pvc.AwaitBound(t, claim)
	size, g := files.Size(t, w.pod), expandByOneUnit(t, claim)
	pods.Touch(t, w.pod)
	return func() {
		pods.Touch(t, w.pod)
		pvc.AwaitCapacity(t, claim, g.to)
		expectGrew(t, w.pod, size, g)
	}
}

// startCopy asks for a snapshot of the source. It returns what gives a restore of that, or with no snapshots the source itself.
func startCopy(t *T, source *corev1.PersistentVolumeClaim) func() *corev1.PersistentVolumeClaim {
	if !t.Has(feature.Snapshots) {
		return func() *corev1.PersistentVolumeClaim { return source }
	}
	snapshot := snapshots.New(t, snapshots.CreateClass(t), source)
	t.Create(snapshot)
	return func() *corev1.PersistentVolumeClaim {
		snapshots.AwaitReady(t, snapshot)
		return pvc.CreateBound(t, pvc.ClassName(source), pvc.RestoreOf(snapshot))
	}
}

// watchBackend returns what expects the backend to hold no volume that it does not hold now.
func watchBackend(t *T) (expectNoNewVolumes func()) {
	if t.Cluster.Driver.ListVolumes == nil {
		return func() { t.Notef("With no ListVolumes, a volume that no PersistentVolume names would not be seen.") }
	}
	before := backendVolumes(t)
	return func() {
		t.Poll("the backend to hold none of the deleted claims' volumes", func() (string, bool) {
			left := sets.List(backendVolumes(t).Difference(before))
			return fmt.Sprintf("%q", left), len(left) == 0
		})
	}
}
