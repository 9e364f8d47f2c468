package suites

import (
	"strings"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/target"
)

func volumeLimitChecks() []Check {
	return []Check{{
		ID:            "volume-limits",
		Description:   "A node takes as many of the driver's volumes as its CSINode says, and the next pod waits until there is room.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.VolumeLimits, feature.Pressure},
		StorageBudget: budget{Claims: 1},
		SizeBudget: func(r *fixtures.Run) budget {
			return budget{Claims: 1 + min(r.Cluster.Driver.VolumeLimits[r.Cluster.Driver.Nodes[0].Name], mostVolumesOnANode)}
		},
		Exclusive: WholeCluster,
		Run: func(t *T) {
			node := t.Cluster.Driver.Nodes[0]
			for _, each := range t.Cluster.Driver.Nodes {
				_, given := t.Cluster.Driver.VolumeLimits[each.Name]
				t.Expect(given, "CSINode "+each.Name+" to give a limit", "none")
			}
			limit := t.Cluster.Driver.VolumeLimits[node.Name]
			if limit > mostVolumesOnANode {
				t.Unsupportedf("a node takes %d volumes, and no more than %d are tried", limit, mostVolumesOnANode)
			}
			_, full := claimsOfOnePod(t, roomOn(t, node, limit), pods.OnNode(node))

			// The scheduler does not retry a pod with only an ephemeral volume when an attachment goes.
			next := pods.Create(t, pods.Mount(pvc.Create(t, storageclass.Create(t, storageclass.WaitForFirstConsumer))), pods.OnNode(node))

			pods.AwaitUnschedulable(t, next, "exceed max volume count")
			t.DeleteAndWait(full)
			pods.AwaitRunning(t, next)
		},
	}}
}

const mostVolumesOnANode = 128

// roomOn is how many of the driver's volumes the node can take beside those that other people's pods have there. It is at least 1.
func roomOn(t *T, node target.Node, limit int) int {
	if !t.Has(feature.Attach) && !t.Cluster.Disposable {
		t.Unsupportedf("a node's status does not show the volumes of a driver with no attach step")
	}
	for _, name := range nodes.Get(t, node.Name).Status.VolumesInUse {
		if strings.HasPrefix(string(name), "kubernetes.io/csi/"+t.Cluster.Driver.Name+"^") {
			limit--
		}
	}
	if limit < 1 {
		t.Unsupportedf("node %s is full of other volumes", node.Name)
	}
	return limit
}
