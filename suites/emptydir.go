package suites

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/kube"
)

const (
	onDisk   = corev1.StorageMediumDefault
	inMemory = corev1.StorageMediumMemory
	mebibyte = 1 << 20
)

func emptyDirChecks() []Check {
	return slices.Concat(emptyDirLifeChecks(), emptyDirDirectoryChecks(), emptyDirMediumChecks(), emptyDirMemoryChecks(), emptyDirEvictionChecks(), emptyDirPressureChecks())
}

// writeZeros is a command that writes that many MiB to a file in the directory.
func writeZeros(directory string, mebibytes int) string {
	return fmt.Sprintf("dd if=/dev/zero of=%s/fill bs=1M count=%d", directory, mebibytes)
}

// untilCued is a script that waits for the file "cue" in the pod's volume.
const untilCued = "until [ -e /data/cue ]; do sleep 0.2; done"

func emptyDirLifeChecks() []Check {
	return []Check{{
		ID:          "emptydir-location",
		Description: "An emptyDir starts empty, and is a directory under the pod's UID in the kubelet's root directory.",
		Subject:     kubernetes,
		Features:    features{feature.NodeExec},
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(onDisk, ""))
			fixtures.Equal(t, "the list of files in a new emptyDir", pods.Sh(t, pod, "ls -A /data"), "")

			text := files.Write(t, pod, "/data/file")

			fixtures.Equal(t, "the file on the node", nodes.Sh(t, pod.Spec.NodeName, `cat "$1/file"`, nodes.EmptyDirPath(pod, "v0")), text)
		},
	}, {
		ID:          "emptydir-shared",
		Description: "A pod's containers, init containers too, see the same files in an emptyDir, wherever each mounts it.",
		Subject:     kubernetes,
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(onDisk, ""),
				pods.InitContainer(t, "first", "/early", "echo prepared >/early/init"), pods.Sidecar(t, "other", "/elsewhere", pods.Idle))

			text := files.Write(t, pod, "/data/file")

			files.Expect(t, pod, "/data/init", "prepared")
			fixtures.Equal(t, "what the other container reads", pods.Exec(t, pod, "other", "cat", "/elsewhere/init", "/elsewhere/file"),
				kube.Output{Stdout: "prepared\n" + text})
		},
	}, {
		ID:          "emptydir-restart",
		Description: "Files in an emptyDir, on disk or in memory, outlive a restart of the container.",
		Subject:     kubernetes,
		Run: func(t *T) {
			// Each run adds a line to both volumes, and the first run then fails.
			pod := pods.Create(t, pods.EmptyDir(onDisk, ""), pods.EmptyDirAt("/memory", inMemory, ""), pods.Restarting,
				pods.Script(`echo run >>/memory/runs; echo run >>/data/runs; [ $(wc -l </data/runs) -gt 1 ] || exit 1; `+pods.Idle))

			t.Await(pod, "to run again after a restart", func() bool {
				return kube.IsRunning(pod) && pods.MainStatus(pod).RestartCount > 0
			})

			t.Poll("a line from each of two runs, on disk and in memory", func() (string, bool) {
				counts := pods.Sh(t, pod, `echo $(wc -l </data/runs) $(wc -l </memory/runs)`)
				return counts, counts == "2 2"
			})
		},
	}, {
		ID:          "emptydir-removed",
		Description: "An emptyDir is removed from the node once its pod's containers have stopped for good.",
		Note:        "The pod need not be deleted: one that has finished is still listed, but its files are gone.",
		Subject:     kubernetes,
		Features:    features{feature.NodeExec},
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(onDisk, ""), pods.Script(untilCued))
			node, directory := pod.Spec.NodeName, nodes.EmptyDirPath(pod, "v0")

			nodes.Sh(t, node, `touch "$1/cue"`, directory)
			t.Await(pod, "to succeed", func() bool { return pod.Status.Phase == corev1.PodSucceeded })

			t.Poll(directory+" to be removed", func() (string, bool) {
				state := nodes.Sh(t, node, `if [ -e "$1" ]; then echo "it still there"; fi`, directory)
				return state, state == ""
			})
			t.Get(pod)
			t.Expect(pod.DeletionTimestamp == nil, "the finished pod to remain", "it being deleted")
		},
	}, {
		ID:          "emptydir-recreate",
		Description: "A pod that takes the name and node of a deleted one starts with an empty emptyDir.",
		Subject:     kubernetes,
		Features:    features{feature.NodeStatus},
		Run: func(t *T) {
			first := pods.Run(t, pods.EmptyDir(onDisk, ""))
			files.Write(t, first, "/data/file")
			t.DeleteAndWait(first)

			second := pods.Run(t, pods.EmptyDir(onDisk, ""), pods.OnNode(nodes.Of(t, first)),
				func(pod *corev1.Pod) { pod.Name = first.Name })

			fixtures.Equal(t, "the list of files in the second pod's emptyDir", pods.Sh(t, second, "ls -A /data"), "")
		},
	}, {
		ID:          "emptydir-resize",
		Description: "The sizeLimit of a running pod's emptyDir cannot be changed, by an update or by a resize.",
		Subject:     kubernetes,
		Features:    features{feature.PodResize},
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(inMemory, "20Mi"))
			raise := func() { pod.Spec.Volumes[0].EmptyDir.SizeLimit = new(resource.MustParse("40Mi")) }

			t.Refused("a new sizeLimit", t.TryPatch(pod, raise), "pod updates may not change fields")

			// Versions differ in whether a resize refuses the field or drops it.
			answer := "accepted it"
			if err := pods.TryResize(t, pod, raise); err != nil {
				t.Expect(!strings.Contains(err.Error(), "cannot patch resource"), "permission to resize a pod", "%v", err)
				answer, _, _ = strings.Cut("answered: "+err.Error(), "\n")
			}
			t.Notef("The resize subresource %s", answer)
			t.Get(pod)
			fixtures.Equal(t, "the sizeLimit", pod.Spec.Volumes[0].EmptyDir.SizeLimit.String(), "20Mi")
			fixtures.Equal(t, "the volume's size", files.FilesystemSize(t, pod, "/data"), 20*mebibyte)
		},
	}}
}
