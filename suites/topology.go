package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func topologyChecks() []Check {
	return []Check{{
		ID:       "topology-follows-pv",
		Proves:   "A pod that could run anywhere goes to a node that its bound volume's affinity admits.",
		Surprise: "The scheduler never picks the wrong zone. Immediate binding strands a pod only if something else keeps it from the volume's nodes.",
		Subject:  kubernetes,
		Needs:    needs{fixtures.Topology, fixtures.TwoNodes},
		Holds:    holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())

			pod := t.RunningPod(fixtures.Mount(claim))

			t.ExpectAdmits(t.VolumeOf(claim), t.NodeOf(pod))
		},
	}, {
		ID:      "topology-conflict",
		Proves:  "A pod that is pinned away from its volume stays Pending, and the scheduler blames the volume's node affinity.",
		Subject: kubernetes,
		Needs:   needs{fixtures.TwoNodes},
		Run: func(t *T) {
			claim := claimOfStaticVolume(t, t.Name("class"), fixtures.OnlyOn(t.Workers[0]))

			pod := t.Pod(fixtures.Mount(claim), fixtures.OnNode(t.Workers[1]))

			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedScheduling", fixtures.VolumeAffinityConflict...)
			t.AwaitUnschedulable(pod, fixtures.VolumeAffinityConflict...)
			fixtures.Equal(t, "the pod's phase", pod.Status.Phase, corev1.PodPending)
		},
	}, {
		ID:       "topology-conflict-clears",
		Proves:   "A pod that was kept from its volume is scheduled as soon as the volume's node suits it.",
		Surprise: "Neither the claim nor the pod has to be made again.",
		Subject:  kubernetes,
		Needs:    needs{fixtures.TwoNodes, fixtures.NodeChanges},
		Touches:  NodeLabels,
		Run: func(t *T) {
			home, away := t.Workers[0], t.Workers[1]
			claim := claimOfStaticVolume(t, t.Name("class"), fixtures.OnlyOn(home))
			onMarkedNodes := t.MarkNode(away)
			pod := t.Pod(fixtures.Mount(claim), onMarkedNodes)
			t.AwaitUnschedulable(pod, fixtures.VolumeAffinityConflict...)

			t.MarkNode(home)

			t.AwaitPlaced(pod)
			fixtures.Equal(t, "the pod's node", pod.Spec.NodeName, home.Name)
		},
	}, {
		ID:      "topology-wffc",
		Proves:  "Under late binding the volume is made where the scheduler's chosen node can use it, and the pod runs there.",
		Subject: driver,
		Needs:   needs{fixtures.Topology},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			nodes := t.DriverNodes()
			node := nodes[len(nodes)-1]
			claim := t.Claim(t.Class(fixtures.Late))

			pod := t.Pod(fixtures.Mount(claim), fixtures.OnNode(node))

			t.ExpectAdmits(t.VolumeOf(claim), node)
			fixtures.Equal(t, "the selected node", claim.Annotations[fixtures.SelectedNodeAnnotation], node.Name)
			t.AwaitRunning(pod)
		},
	}, {
		ID:      "topology-affinity-immutable",
		Proves:  "A volume's node affinity cannot be changed once it is set.",
		Subject: kubernetes,
		Run: func(t *T) {
			volume := t.AvailableVolume(t.Name("class"))

			err := t.TryPatch(volume, func() { fixtures.OnlyOn(t.Workers[0])(volume) })

			t.Refused("a new node affinity", err, "field is immutable")
		},
	}}
}
