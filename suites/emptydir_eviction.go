package suites

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
)

// evictionTimeout covers an eviction at the kubelet's default period, behind others.
const evictionTimeout = 170 * time.Second

// escapeTheWalk puts in three volumes what does not count as over 16 KiB, and then in a fourth what does.
// Directories take no blocks on some filesystems, and there a file stands in for them.
const escapeTheWalk = `set -e
dd if=/dev/zero of=/sparse/file bs=1M seek=100 count=0
exec 3>/unlinked/file; rm /unlinked/file; dd if=/dev/zero bs=1M count=1 >&3
dd if=/dev/zero of=/exact/file bs=$((16384 - 512 * $(stat -c %b /exact))) count=1
cd /directories; printf '%0200d\n' $(seq 200) | xargs mkdir
[ $(du -sk . | cut -f1) -gt 16 ] || dd if=/dev/urandom of=file bs=1M count=1 conv=fsync
`

func emptyDirEvictionChecks() []Check {
	writes30MiB := pods.Script(writeZeros("/data", 30) + " || exit; " + pods.UntilEvicted)
	return []Check{{
		ID:           "emptydir-disk-evict",
		Description:  "A pod that outgrows its emptyDir's sizeLimit on disk is evicted and fails, with a message that names the volume and the limit.",
		Subject:      kubernetes,
		Features:     features{feature.Pressure},
		ExtraTimeout: evictionTimeout,
		Run: func(t *T) {
			pod := pods.Create(t, pods.EmptyDir(onDisk, "20Mi"), writes30MiB, onQuickNode(t))

			pods.AwaitEvicted(t, pod)

			fixtures.Equal(t, "the pod's message", pod.Status.Message, overSizeLimit("v0", "20Mi"))
			t.AwaitEvent(pod, corev1.EventTypeWarning, pods.EvictedReason, `volume "v0" exceeds the limit "20Mi"`)
			t.AwaitEvent(pod, corev1.EventTypeNormal, "Killing")
			disrupted := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget })
			t.Expect(!disrupted, "no DisruptionTarget condition", "%v", pod.Status.Conditions)
		},
	}, {
		ID:           "emptydir-evict-time",
		Description:  "A pod over its sizeLimit is evicted within two of the kubelet's sampling periods and one eviction pass: 130 s by default.",
		Note:         "Half a minute is only typical. A write that just misses a sample goes unnoticed for one to two minutes.",
		Subject:      kubernetes,
		Features:     features{feature.Pressure},
		ExtraTimeout: evictionTimeout,
		Run: func(t *T) {
			const margin = 20 * time.Second // For the write itself, the kubelet's own work and the event's delivery.
			pod := pods.Create(t, pods.EmptyDir(onDisk, "20Mi"), writes30MiB)
			pods.AwaitStarted(t, pod)
			started, node := time.Now(), nodes.Of(t, pod)

			evicted := t.Within(pods.EvictionBound(node)+margin).AwaitEvent(pod, corev1.EventTypeWarning, pods.EvictedReason, `volume "v0" exceeds`)

			t.Notef("The eviction came %s after the pod was seen to start; a period of %s allows %s.",
				max(0, evicted.At.Sub(started)).Round(time.Second), node.StatsPeriod, pods.EvictionBound(node))
		},
	}, {
		ID:           "emptydir-evict-measure",
		Description:  "Only allocated blocks count toward a sizeLimit, those of directories too, and only when they exceed it: holes and unlinked files do not.",
		Subject:      kubernetes,
		Features:     features{feature.Pressure},
		ExtraTimeout: evictionTimeout,
		Run: func(t *T) {
			pod := pods.New(t, pods.Script(escapeTheWalk+pods.UntilEvicted), onQuickNode(t))
			for _, path := range []string{"/sparse", "/unlinked", "/exact", "/directories"} {
				pods.EmptyDirAt(path, onDisk, "16Ki")(pod)
			}
			t.Create(pod)

			pods.AwaitEvicted(t, pod)

			// The kubelet samples a pod's volumes together and names the first that is over, so it passed the other three.
			fixtures.Equal(t, "the pod's message (v0 is sparse, v1 unlinked, v2 at its limit, v3 directories)",
				pod.Status.Message, overSizeLimit("v3", "16Ki"))
		},
	}, {
		ID:           "emptydir-ephemeral-limit",
		Description:  "An emptyDir on disk counts toward the pod's total ephemeral-storage limit, with no sizeLimit of its own.",
		Subject:      kubernetes,
		Features:     features{feature.Pressure},
		ExtraTimeout: evictionTimeout,
		Run: func(t *T) {
			pod := pods.Create(t, pods.EmptyDir(onDisk, ""), pods.Limit(corev1.ResourceEphemeralStorage, "20Mi"), writes30MiB, onQuickNode(t))

			pods.AwaitEvicted(t, pod)

			fixtures.Equal(t, "the pod's message", pod.Status.Message,
				"Pod ephemeral local storage usage exceeds the total limit of containers 20Mi. ")
		},
	}}
}

func overSizeLimit(volume, limit string) string {
	return fmt.Sprintf("Usage of EmptyDir volume %q exceeds the limit %q. ", volume, limit)
}

// onQuickNode pins the pod to the node whose kubelet samples every second, if there is one.
func onQuickNode(t *T) pods.Option {
	return func(pod *corev1.Pod) {
		if t.Has(feature.QuickEviction) {
			pods.OnNode(t.Cluster.QuickNode)(pod)
		}
	}
}
