package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func emptyDirFolderChecks() []Check {
	return []Check{{
		ID:      "emptydir-disk",
		Proves:  "By default an emptyDir is a plain folder, so df shows the node's whole filesystem.",
		Subject: kubernetes,
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(onDisk, ""))

			expectKubeletFilesystem(t, pod)
			t.Notef("The filesystem is %s.", t.FilesystemType(pod, "/data"))
		},
	}, {
		ID:      "emptydir-disk-no-quota",
		Proves:  "A sizeLimit of 20Mi on disk neither stops a write of 30 MiB nor shows in df.",
		Subject: kubernetes,
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(onDisk, "20Mi"))
			expectKubeletFilesystem(t, pod)

			// The file goes at once, before the kubelet can evict the pod for it.
			written := t.Number(t.Sh(pod, writeZeros("/data", 30)+"; stat -c %s /data/fill; rm /data/fill"))

			fixtures.Equal(t, "the file's size", written, 30*mebibyte)
		},
	}, {
		ID:      "emptydir-mode",
		Proves:  "An emptyDir on disk has mode 0777.",
		Subject: kubernetes,
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(onDisk, ""), fixtures.EmptyDirAt("/memory", inMemory, ""),
				func(pod *corev1.Pod) { pod.Spec.SecurityContext.FSGroup = nil })

			fixtures.Equal(t, "the folder's mode", t.Sh(pod, "stat -c %a /data"), "777")
			t.Notef("In memory the mode is %s.", t.Sh(pod, "stat -c %a /memory"))
		},
	}, {
		ID:      "emptydir-fsgroup",
		Proves:  "An emptyDir takes the pod's fsGroup and the setgid bit, so new files get that group.",
		Subject: kubernetes,
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(onDisk, ""), withOtherFSGroup)

			fixtures.Equal(t, "the folder's mode and group", t.Sh(pod, "stat -c '%a %g' /data"), fmt.Sprint("2777 ", otherGroup))
			fixtures.Equal(t, "a new file's group", t.Number(t.Sh(pod, "touch /data/file; stat -c %g /data/file")), otherGroup)
		},
	}}
}

// otherGroup is not the group that pods run as, so only fsGroup can give it to a file.
const otherGroup = fixtures.PodUser + 1000

func withOtherFSGroup(pod *corev1.Pod) { pod.Spec.SecurityContext.FSGroup = new(int64(otherGroup)) }

// expectKubeletFilesystem compares the volume with the termination log, another file in the kubelet's folder for the pod.
func expectKubeletFilesystem(t *T, pod *corev1.Pod) {
	var device, size [2]int64
	out := t.Sh(pod, `for f; do echo $(stat -c %d "$f") $(( $(stat -f -c '%b * %S' "$f") )); done`, "/data", corev1.TerminationMessagePathDefault)
	_, err := fmt.Sscan(out, &device[0], &size[0], &device[1], &size[1])
	t.Must(err, "read two devices and their sizes")
	fixtures.Equal(t, "the volume's device", device[0], device[1])
	// The size of a pooled filesystem, such as ZFS, moves between two readings.
	expectAbout(t, "the size that df shows", size[0], size[1], size[1]/100)
}

func isAbout(got, want, slack int64) bool { return want-slack <= got && got <= want+slack }

func expectAbout(t *T, what string, got, want, slack int64) {
	t.Expect(isAbout(got, want, slack), fmt.Sprintf("%s to be within %d bytes of %d", what, slack, want), "%d", got)
}
