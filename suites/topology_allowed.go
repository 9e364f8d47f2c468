package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/target"
)

func allowedTopologyChecks() []Check {
	return []Check{{
		ID:            "topology-allowed",
		Description:   "An Immediate volume is made within its class's allowedTopologies.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.Topology, feature.ImmediateBinding},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			all := t.Cluster.Driver.Nodes
			for _, node := range []target.Node{all[0], all[len(all)-1]} {
				class := storageclass.Create(t, storageclass.Immediate, allowOnly(segmentOf(t, node)))

				claim := pvc.CreateBound(t, class)

				pv.ExpectAdmits(t, pv.Of(t, claim), node)
			}
		},
	}, {
		ID:            "topology-allowed-wffc",
		Description:   "Under WaitForFirstConsumer, a pod goes to a node within its class's allowedTopologies, and one that is pinned elsewhere stays Pending.",
		Subject:       kubernetes,
		Features:      features{feature.CSI, feature.Topology},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			all := t.Cluster.Driver.Nodes
			allowed := segmentOf(t, all[len(all)-1])
			isOutside := func(node target.Node) bool { return !allowed.AsSelector().Matches(node.Labels) }
			class := storageclass.Create(t, storageclass.WaitForFirstConsumer, allowOnly(allowed))

			pod := podOn(t, pvc.Create(t, class))

			t.Expect(!isOutside(nodes.Of(t, pod)), "a node with "+allowed.String(), "%s", pod.Spec.NodeName)
			if at := slices.IndexFunc(all, isOutside); at >= 0 {
				pinned := pods.Create(t, pods.Mount(pvc.Create(t, class)), pods.OnNode(all[at]))
				pods.AwaitUnschedulable(t, pinned, "didn't find available persistent volumes to bind")
			}
		},
	}, {
		ID:            "topology-allowed-impossible",
		Description:   "A class whose allowedTopologies no node meets gets no volume elsewhere.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.Topology, feature.ImmediateBinding},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			node := t.Cluster.Driver.Nodes[0]
			nowhere := segmentOf(t, node)
			for key := range nowhere {
				nowhere[key] = "plimsoll-nowhere"
			}

			claim := pvc.Create(t, storageclass.Create(t, storageclass.Immediate, storageclass.Delete, allowOnly(nowhere)))

			// A per-node provisioner gives no answer at all. By the time that a later claim has come and gone, any other has.
			pv.DeleteClaimAndWait(t, pvc.CreateBound(t, storageclass.Create(t, storageclass.Immediate, storageclass.Delete)))
			if t.Get(claim); claim.Spec.VolumeName != "" {
				volume := pv.Of(t, claim)
				t.Expect(volume.Spec.NodeAffinity == nil || !slices.ContainsFunc(t.Cluster.Driver.Nodes, func(n target.Node) bool { return n.Reaches(volume) }),
					"no volume outside the allowed topology", "one with the node affinity %v", volume.Spec.NodeAffinity)
			}
		},
	}}
}

func segmentOf(t *T, node target.Node) labels.Set {
	segment := nodes.Segment(t, node)
	t.Expect(len(segment) > 0, "CSINode "+node.Name+" to list topology keys", "none")
	return segment
}

func allowOnly(segment labels.Set) storageclass.Option {
	return func(class *storagev1.StorageClass) {
		var term corev1.TopologySelectorTerm
		for key, value := range segment {
			term.MatchLabelExpressions = append(term.MatchLabelExpressions, corev1.TopologySelectorLabelRequirement{Key: key, Values: []string{value}})
		}
		class.AllowedTopologies = []corev1.TopologySelectorTerm{term}
	}
}
