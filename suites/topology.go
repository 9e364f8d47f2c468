package suites

import (
	corev1 "k8s.io/api/core/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/owned"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/target"
)

func topologyChecks() []Check {
	return []Check{{
		ID:            "topology-follows-pv",
		Description:   "A pod that could run anywhere goes to a node that its bound volume's affinity admits.",
		Note:          "The scheduler never picks the wrong zone. Immediate binding strands a pod only if something else keeps it from the volume's nodes.",
		Subject:       kubernetes,
		Features:      features{feature.Topology, feature.TwoNodes},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))

			pod := pods.Run(t, pods.Mount(claim))

			pv.ExpectAdmits(t, pv.Of(t, claim), nodes.Of(t, pod))
		},
	}, {
		ID:          "topology-conflict",
		Description: "A pod that is pinned away from its volume stays Pending, and the scheduler blames the volume's node affinity.",
		Subject:     kubernetes,
		Features:    features{feature.TwoNodes},
		Run: func(t *T) {
			claim := claimOfStaticVolume(t, t.Name("class"), pv.OnNode(t.Cluster.Workers[0]))

			pod := pods.Create(t, pods.Mount(claim), pods.OnNode(t.Cluster.Workers[1]))

			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedScheduling", pods.VolumeAffinityConflict...)
			pods.AwaitUnschedulable(t, pod, pods.VolumeAffinityConflict...)
			fixtures.Equal(t, "the pod's phase", pod.Status.Phase, corev1.PodPending)
		},
	}, {
		ID:          "topology-conflict-clears",
		Description: "A pod that was kept from its volume is scheduled as soon as the volume's node suits it.",
		Note:        "Neither the claim nor the pod has to be made again.",
		Subject:     kubernetes,
		Features:    features{feature.TwoNodes, feature.NodeChanges},
		Exclusive:   NodeLabels,
		Run: func(t *T) {
			home, away := t.Cluster.Workers[0], t.Cluster.Workers[1]
			claim := claimOfStaticVolume(t, t.Name("class"), pv.OnNode(home))
			onMarkedNodes := labelNode(t, away)
			pod := pods.Create(t, pods.Mount(claim), onMarkedNodes)
			pods.AwaitUnschedulable(t, pod, pods.VolumeAffinityConflict...)

			labelNode(t, home)

			pods.AwaitScheduled(t, pod)
			fixtures.Equal(t, "the pod's node", pod.Spec.NodeName, home.Name)
		},
	}, {
		ID:            "topology-wffc",
		Description:   "Under WaitForFirstConsumer the volume is made where the scheduler's chosen node can use it, and the pod runs there.",
		Subject:       driver,
		Features:      features{feature.Topology},
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Placement,
		Run: func(t *T) {
			node := t.Cluster.Driver.Nodes[len(t.Cluster.Driver.Nodes)-1]
			claim := pvc.Create(t, storageclass.Create(t, storageclass.WaitForFirstConsumer))

			pod := pods.Create(t, pods.Mount(claim), pods.OnNode(node))

			pv.ExpectAdmits(t, pv.Of(t, claim), node)
			fixtures.Equal(t, "the selected node", claim.Annotations[storagehelpers.AnnSelectedNode], node.Name)
			pods.AwaitRunning(t, pod)
		},
	}, {
		ID:          "topology-affinity-immutable",
		Description: "A volume's node affinity cannot be changed once it is set.",
		Subject:     kubernetes,
		Run: func(t *T) {
			volume := pv.CreateAvailable(t, t.Name("class"))

			err := t.TryPatch(volume, func() { pv.OnNode(t.Cluster.Workers[0])(volume) })

			t.Refused("a new node affinity", err, "field is immutable")
		},
	}}
}

// labelNode gives the node a label of this check's own until the check ends, and
// returns the option that selects it. The check must list feature.NodeChanges.
func labelNode(t *T, node target.Node) pods.Option {
	run := t.Labels()[owned.RunLabel]
	key, object := "plimsoll.dev/"+t.Labels()[owned.CheckLabel], nodes.Get(t, node.Name)
	t.Defer(func(t *T) { t.Patch(object, func() { delete(object.Labels, key) }) })
	t.Patch(object, func() { object.Labels[key] = run })
	return pods.WithNodeSelector(key, run)
}
