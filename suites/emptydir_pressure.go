package suites

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/target"
)

func emptyDirPressureChecks() []Check {
	return []Check{{
		ID:           "emptydir-node-pressure",
		Description:  "When a node is short of disk, a pod with a full emptyDir is evicted before one that is larger in all else.",
		Subject:      kubernetes,
		Features:     features{feature.Pressure, feature.DiskPressure, feature.QuickEviction, feature.NodeExec},
		Exclusive:    WholeCluster,
		ExtraTimeout: time.Minute,
		Run: func(t *T) {
			node := t.Cluster.QuickNode
			logger := pods.Create(t, pods.OnNode(node), pods.Script("seq 50000; "+pods.UntilEvicted))
			filler := pods.Run(t, pods.OnNode(node), pods.EmptyDir(onDisk, ""), pods.Script(pods.UntilEvicted))
			pods.Sh(t, filler, writeZeros(pods.DataDir, 32)+" conv=fsync")
			pods.AwaitRunning(t, logger)

			raiseDiskThreshold(t, node)

			first := t.AwaitEvent(filler, corev1.EventTypeWarning, pods.EvictedReason, "low on resource: ephemeral-storage").Object
			for _, event := range t.Events(logger) {
				t.Expect(event.Reason != pods.EvictedReason || first.FirstTimestamp.Before(&event.FirstTimestamp),
					"the pod with the emptyDir to be evicted first", "the other pod evicted at %s", event.FirstTimestamp)
			}
		},
	}}
}

// raiseDiskThreshold has the kubelet find its disk short until the check ends, with nothing written to the disk that all nodes share.
func raiseDiskThreshold(t *T, node target.Node) {
	const config = "/var/lib/kubelet/config.yaml"
	// The grace period lets the new kubelet measure the pods before it ranks them.
	const threshold = "evictionSoft: {nodefs.available: 1Ei}\nevictionSoftGracePeriod: {nodefs.available: 5s}"
	t.Defer(func(t *T) {
		nodes.Sh(t, node.Name, `sed -i /^evictionSoft/d "$1"; systemctl restart kubelet`, config)
		object := nodes.Get(t, node.Name)
		t.Await(object, "to be free of disk pressure", func() bool {
			return !slices.ContainsFunc(object.Spec.Taints, func(taint corev1.Taint) bool { return strings.HasPrefix(taint.Key, "node.kubernetes.io/") })
		})
	})
	nodes.Sh(t, node.Name, `echo "$2" >>"$1"; systemctl restart kubelet`, config, threshold)
}
