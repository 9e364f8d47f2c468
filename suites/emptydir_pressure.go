package suites

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/kube"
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
			threshold := raiseDiskThreshold(t, node)
			logger := pods.Create(t, pods.OnNode(node), pods.Script("seq 50000; "+pods.UntilEvicted))
			filler := pods.Run(t, pods.OnNode(node), pods.EmptyDir(onDisk, ""), pods.Script(pods.UntilEvicted))
			pods.AwaitRunning(t, logger)
			// Pods are ranked by their last sample, so the volume must be seen to be the larger before the node is short.
			pods.Sh(t, filler, writeZeros(pods.DataDir, 32)+" conv=fsync")
			awaitSampled(t, filler, 32*mebibyte)

			pods.Sh(t, filler, `fallocate -l "$1" /data/rest`, fmt.Sprint(freeDisk(t, node)-threshold+diskMargin))

			first := t.AwaitEvent(filler, corev1.EventTypeWarning, pods.EvictedReason, "low on resource: ephemeral-storage").Object
			for _, event := range t.Events(logger) {
				t.Expect(event.Reason != pods.EvictedReason || first.FirstTimestamp.Before(&event.FirstTimestamp),
					"the pod with the emptyDir to be evicted first", "the other pod evicted at %s", event.FirstTimestamp)
			}
		},
	}}
}

// diskMargin is how far the check keeps from the threshold, on either side, as others use the same disk.
const diskMargin = 1 << 30

// raiseDiskThreshold brings the kubelet's threshold within reach until the check ends, so that the disk need not be filled.
func raiseDiskThreshold(t *T, node target.Node) (threshold int64) {
	set := func(t *T, value string) {
		nodes.Sh(t, node.Name, `sed -i "s/^\( *nodefs.available:\).*/\1 \"$1\"/" /var/lib/kubelet/config.yaml; systemctl restart kubelet`, value)
	}
	t.Defer(func(t *T) {
		set(t, "0%") // As kind has it.
		object := nodes.Get(t, node.Name)
		t.Await(object, "to be free of disk pressure", func() bool {
			return !slices.ContainsFunc(object.Spec.Taints, func(taint corev1.Taint) bool { return strings.HasPrefix(taint.Key, "node.kubernetes.io/") })
		})
	})
	threshold = freeDisk(t, node) - diskMargin
	set(t, fmt.Sprint(threshold))
	return threshold
}

func freeDisk(t *T, node target.Node) int64 {
	return fixtures.Number(t, nodes.Sh(t, node.Name, `echo $(( $(stat -f -c '%a * %S' /var/lib/kubelet) ))`))
}

// awaitSampled waits until the kubelet has seen the pod use that much local storage.
func awaitSampled(t *T, pod *corev1.Pod, bytes uint64) {
	t.Poll(fmt.Sprintf("the kubelet to count %d bytes for %s", bytes, kube.Describe(pod)), func() (string, bool) {
		var used uint64
		for _, p := range nodes.Stats(t, pod.Spec.NodeName).Pods {
			if p.PodRef.UID == string(pod.UID) && p.EphemeralStorage != nil {
				used = ptr.Deref(p.EphemeralStorage.UsedBytes, 0)
			}
		}
		return fmt.Sprint(used), used >= bytes
	})
}
