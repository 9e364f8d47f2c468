package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/target"
)

func moveChecks() []Check {
	return []Check{{
		ID:            "volume-move",
		Description:   "A volume follows its pod to a second node and back, with what each wrote, and the node that it leaves lets go of it.",
		Subject:       driver,
		Features:      features{feature.DriverOnTwoNodes},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Moving,
		Run: func(t *T) {
			t = requireMovable(t)
			claim := newClaim(t, forTwoNodes(t))
			pod := podOn(t, claim)
			home, data := nodes.Of(t, pod), files.Put(t, pod)

			for _, node := range []target.Node{anotherNode(t, home.Name, claim), home} {
				release(t, pod, claim)
				pod = podOn(t, claim, pods.OnNode(node))

				data.Expect(t, pod)
				data = files.Put(t, pod)
			}
		},
	}, {
		ID:            "volume-move-at-once",
		Description:   "A pod that is already waiting on a second node gets a volume, and its data, as soon as the first pod is deleted.",
		Subject:       driver,
		Features:      features{feature.DriverOnTwoNodes, feature.Attach},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = requireMovable(t)
			claim := newClaim(t, forTwoNodes(t))
			first := podOn(t, claim)
			data := files.Put(t, first)
			second := pods.Create(t, pods.Mount(claim), pods.OnNode(anotherNode(t, first.Spec.NodeName, claim)))
			pods.AwaitScheduled(t, second)

			t.Delete(first)

			pods.AwaitRunning(t, second)
			data.Expect(t, second)
		},
	}, {
		ID:            "volume-move-mixed-modes",
		Description:   "A filesystem and a raw block volume move to a second node together.",
		Subject:       driver,
		Features:      features{feature.DriverOnTwoNodes, feature.Block, feature.RootPods},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			t = requireMovable(t)
			var opts []pods.Option
			if node, ok := nodes.WithNeighbour(t); ok {
				opts = append(opts, pods.OnNode(node))
			}
			both := seedMixedModes(t, opts...)

			pod := pods.Run(t, both.mount, pods.OnNode(anotherNode(t, both.node, both.claims[:]...)))

			both.expectIn(t, pod)
		},
	}}
}

func requireMovable(t *T) *T {
	if t.Has(feature.SingleNodeVolume) {
		t.Unsupportedf("the driver declares that a volume stays on one node")
	}
	return t.Involving(fixtures.Moving)
}

// anotherNode returns a second node that may use all of the claims' volumes, or ends the check as unsupported.
func anotherNode(t *T, than string, claims ...*corev1.PersistentVolumeClaim) target.Node {
	others := nodes.OtherThan(than, t.Cluster.Driver.Nodes)
	for _, claim := range claims {
		volume := pv.Of(t, claim)
		others = slices.DeleteFunc(others, func(node target.Node) bool { return !node.Reaches(volume) })
	}
	if len(others) == 0 {
		t.Unsupportedf("the volume's node affinity admits only one worker")
	}
	return others[0]
}
