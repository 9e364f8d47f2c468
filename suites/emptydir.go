package suites

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/fixtures"
)

const (
	onDisk   = corev1.StorageMediumDefault
	inMemory = corev1.StorageMediumMemory
	mebibyte = 1 << 20
)

func emptyDirChecks() []Check {
	return slices.Concat(emptyDirLifeChecks(), emptyDirFolderChecks(), emptyDirMediumChecks(), emptyDirMemoryChecks(), emptyDirEvictionChecks())
}

// writeZeros is a command that writes that many MiB to a file in the folder.
func writeZeros(folder string, mebibytes int) string {
	return fmt.Sprintf("dd if=/dev/zero of=%s/fill bs=1M count=%d", folder, mebibytes)
}

// untilCued is a script that waits for the file "cue" in the pod's volume.
const untilCued = "until [ -e /data/cue ]; do sleep 0.2; done"

func emptyDirLifeChecks() []Check {
	return []Check{{
		ID:      "emptydir-location",
		Proves:  "An emptyDir starts empty, and is a folder under the pod's UID in the kubelet's root directory.",
		Subject: kubernetes,
		Needs:   needs{fixtures.NodeExec},
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(onDisk, ""))
			fixtures.Equal(t, "the list of files in a new emptyDir", t.Sh(pod, "ls -A /data"), "")

			text := t.Write(pod, "/data/file")

			fixtures.Equal(t, "the file on the node", t.NodeSh(pod.Spec.NodeName, `cat "$1/file"`, t.EmptyDirPath(pod, "v0")), text)
		},
	}, {
		ID:      "emptydir-shared",
		Proves:  "A pod's containers, init containers too, see the same files in an emptyDir, wherever each mounts it.",
		Subject: kubernetes,
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(onDisk, ""),
				t.InitContainer("first", "/early", "echo prepared >/early/init"), t.Sidecar("other", "/elsewhere", fixtures.Idle))

			text := t.Write(pod, "/data/file")

			t.ExpectFile(pod, "/data/init", "prepared")
			fixtures.Equal(t, "what the other container reads", t.Exec(pod, "other", "cat", "/elsewhere/init", "/elsewhere/file"),
				fixtures.Output{Stdout: "prepared\n" + text})
		},
	}, {
		ID:      "emptydir-restart",
		Proves:  "Files in an emptyDir, on disk or in memory, outlive a restart of the container.",
		Subject: kubernetes,
		Run: func(t *T) {
			// Each run adds a line to both volumes, and the first run then fails.
			pod := t.Pod(fixtures.EmptyDir(onDisk, ""), fixtures.EmptyDirAt("/memory", inMemory, ""), fixtures.Restarting,
				fixtures.Script(`echo run >>/memory/runs; echo run >>/data/runs; [ $(wc -l </data/runs) -gt 1 ] || exit 1; `+fixtures.Idle))

			t.Await(pod, "to run again after a restart", func() bool {
				return fixtures.IsRunning(pod) && fixtures.MainStatus(pod).RestartCount > 0
			})

			t.Poll("a line from each of two runs, on disk and in memory", func() (string, bool) {
				counts := t.Sh(pod, `echo $(wc -l </data/runs) $(wc -l </memory/runs)`)
				return counts, counts == "2 2"
			})
		},
	}, {
		ID:       "emptydir-removed",
		Proves:   "An emptyDir is removed from the node once its pod's containers have stopped for good.",
		Surprise: "The pod need not be deleted: one that has finished is still listed, but its files are gone.",
		Subject:  kubernetes,
		Needs:    needs{fixtures.NodeExec},
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(onDisk, ""), fixtures.Script(untilCued))
			node, folder := pod.Spec.NodeName, t.EmptyDirPath(pod, "v0")

			t.NodeSh(node, `touch "$1/cue"`, folder)
			t.Await(pod, "to succeed", func() bool { return pod.Status.Phase == corev1.PodSucceeded })

			t.Poll(folder+" to be removed", func() (string, bool) {
				state := t.NodeSh(node, `if [ -e "$1" ]; then echo "it still there"; fi`, folder)
				return state, state == ""
			})
			t.Get(pod)
			t.Expect(pod.DeletionTimestamp == nil, "the finished pod to remain", "it being deleted")
		},
	}, {
		ID:      "emptydir-recreate",
		Proves:  "A pod that takes the name and node of a deleted one starts with an empty emptyDir.",
		Subject: kubernetes,
		Needs:   needs{fixtures.NodeStatus},
		Run: func(t *T) {
			first := t.RunningPod(fixtures.EmptyDir(onDisk, ""))
			t.Write(first, "/data/file")
			t.Remove(first)

			second := t.RunningPod(fixtures.EmptyDir(onDisk, ""), fixtures.OnNode(t.NodeOf(first)),
				func(pod *corev1.Pod) { pod.Name = first.Name })

			fixtures.Equal(t, "the list of files in the second pod's emptyDir", t.Sh(second, "ls -A /data"), "")
		},
	}, {
		ID:      "emptydir-resize",
		Proves:  "The sizeLimit of a running pod's emptyDir cannot be changed, by an update or by a resize.",
		Subject: kubernetes,
		Needs:   needs{fixtures.PodResize},
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(inMemory, "20Mi"))
			raise := func() { pod.Spec.Volumes[0].EmptyDir.SizeLimit = new(resource.MustParse("40Mi")) }

			t.Refused("a new sizeLimit", t.TryPatch(pod, raise), "pod updates may not change fields")

			// Versions differ in whether a resize refuses the field or drops it.
			answer := "accepted it"
			if err := t.TryResizePod(pod, raise); err != nil {
				t.Expect(!strings.Contains(err.Error(), "cannot patch resource"), "permission to resize a pod", "%v", err)
				answer, _, _ = strings.Cut("answered: "+err.Error(), "\n")
			}
			t.Notef("The resize subresource %s", answer)
			t.Get(pod)
			fixtures.Equal(t, "the sizeLimit", pod.Spec.Volumes[0].EmptyDir.SizeLimit.String(), "20Mi")
			fixtures.Equal(t, "the volume's size", t.FilesystemSize(pod, "/data"), 20*mebibyte)
		},
	}}
}
