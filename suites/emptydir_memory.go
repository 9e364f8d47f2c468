package suites

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/cgroup"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/kube"
)

// counterSlack allows for cgroup counters, which each CPU updates in batches.
const counterSlack = 4 * mebibyte

func emptyDirMemoryChecks() []Check {
	return []Check{{
		ID:          "emptydir-memory-charge",
		Description: "50 MiB written to a Memory emptyDir is charged to the writer as shmem, and the same on disk is not.",
		Subject:     kubernetes,
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(onDisk, ""), pods.EmptyDirAt("/memory", inMemory, ""), pods.MemoryLimit("128Mi"))
			idle := cgroup.ContainerMemory(t, pod)

			pods.Sh(t, pod, writeZeros("/memory", 50))
			var filled cgroup.Memory
			t.Poll("shmem to rise by about 50 MiB", func() (string, bool) {
				filled = cgroup.ContainerMemory(t, pod)
				return fmt.Sprintf("a rise of %d bytes", filled.Shmem-idle.Shmem), isAbout(filled.Shmem-idle.Shmem, 50*mebibyte, counterSlack)
			})

			pods.Sh(t, pod, writeZeros("/data", 50))
			after := cgroup.ContainerMemory(t, pod)
			expectAbout(t, "shmem after the write to disk", after.Shmem, filled.Shmem, counterSlack)
			t.Notef("In memory, shmem rose by %d KiB. On disk, shmem rose by %d KiB and the page cache by %d KiB.",
				(filled.Shmem-idle.Shmem)>>10, (after.Shmem-filled.Shmem)>>10, (after.Cache-filled.Cache)>>10)
		},
	}, {
		ID:          "emptydir-memory-oom",
		Description: "Under a memory limit of 64Mi, a container that writes 100 MiB to a Memory emptyDir is OOM-killed.",
		Subject:     kubernetes,
		Features:    features{feature.Pressure},
		Run: func(t *T) {
			pod := overfillMemory(t)

			awaitOOMKill(t, pod)
		},
	}, {
		ID:          "emptydir-oom-data-stays",
		Description: "After its writer is OOM-killed, a Memory emptyDir keeps the file, and the pod is still charged for it.",
		Subject:     kubernetes,
		Features:    features{feature.Pressure, feature.NodeExec},
		Run: func(t *T) {
			// The second container keeps the pod, and so the volume, alive.
			pod := overfillMemory(t, pods.Sidecar(t, "witness", "/data", pods.Idle))
			awaitOOMKill(t, pod)

			size := fixtures.Number(t, pods.Exec(t, pod, "witness", "stat", "-c", "%s", "/data/fill").Stdout)

			t.Expect(size > 32*mebibyte, "most of 64 MiB to be left in the file", "%d bytes", size)
			t.Poll(fmt.Sprintf("the pod's shmem to be about the file's %d bytes", size), func() (string, bool) {
				shmem := cgroup.PodMemory(t, pod).Shmem
				return fmt.Sprint(shmem), isAbout(shmem, size, counterSlack)
			})
		},
	}, {
		ID:          "emptydir-oom-restart",
		Description: "A container that was OOM-killed for filling a Memory emptyDir is restarted in the same pod, which does not fail.",
		Subject:     kubernetes,
		Features:    features{feature.Pressure},
		Run: func(t *T) {
			history := fixtures.Record[*corev1.Pod](t)
			pod := overfillMemory(t, pods.Restarting)
			ended := history.First(t, pod.Name, "to see its writer end", func(pod *corev1.Pod) bool { return pods.EarliestEnd(pod) != nil })
			cgroup.ExpectOOMKilled(t, ended.Object, pods.EarliestEnd(ended.Object))

			// Whether the second attempt gets as far as running depends on the memory that is left.
			again := history.First(t, pod.Name, "to be restarted, and to stop again", func(pod *corev1.Pod) bool {
				main := pods.MainStatus(pod)
				return main.RestartCount > 0 && main.State.Running == nil || kube.IsFinished(pod)
			})

			t.Expect(!kube.IsFinished(again.Object), "the pod to live on", "phase %s", again.Object.Status.Phase)
			var states []string
			for _, change := range history.Of(pod.Name) {
				if len(change.Object.Status.ContainerStatuses) > 0 {
					states = append(states, kube.StateName(pods.MainStatus(change.Object).State))
				}
			}
			t.Notef("The container's states were %s.", strings.Join(slices.Compact(states), ", "))
		},
	}}
}

// overfillMemory starts a container that writes 100 MiB to a Memory emptyDir under a 64Mi limit. The writer is its
// only process, as cgroup v1 kills just one. It waits for a cue, since a runtime can miss a kill as a container starts.
func overfillMemory(t *T, opts ...pods.Option) *corev1.Pod {
	pod := pods.Run(t, append(opts, pods.EmptyDir(inMemory, ""), pods.MemoryLimit("64Mi"),
		pods.Script(untilCued+"; exec "+writeZeros("/data", 100)))...)
	pods.TrySh(t, pod, ": >/data/cue") // The kill may take this command with it.
	return pod
}

func awaitOOMKill(t *T, pod *corev1.Pod) {
	t.Await(pod, "to see its writer end", func() bool { return pods.EarliestEnd(pod) != nil })
	cgroup.ExpectOOMKilled(t, pod, pods.EarliestEnd(pod))
}
