package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
)

func emptyDirDirectoryChecks() []Check {
	return []Check{{
		ID:          "emptydir-disk",
		Description: "By default an emptyDir is a plain directory, so df shows the node's whole filesystem.",
		Subject:     kubernetes,
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(onDisk, ""))

			expectKubeletFilesystem(t, pod)
			t.Notef("The filesystem is %s.", files.FilesystemType(t, pod, "/data"))
		},
	}, {
		ID:          "emptydir-disk-no-quota",
		Description: "A sizeLimit of 20Mi on disk neither stops a write of 30 MiB nor shows in df.",
		Subject:     kubernetes,
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(onDisk, "20Mi"))
			expectKubeletFilesystem(t, pod)

			// The file goes at once, before the kubelet can evict the pod for it.
			written := fixtures.Number(t, pods.Sh(t, pod, writeZeros("/data", 30)+"; stat -c %s /data/fill; rm /data/fill"))

			fixtures.Equal(t, "the file's size", written, 30*mebibyte)
		},
	}, {
		ID:          "emptydir-mode",
		Description: "An emptyDir on disk has mode 0777.",
		Subject:     kubernetes,
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(onDisk, ""), pods.EmptyDirAt("/memory", inMemory, ""),
				func(pod *corev1.Pod) { pod.Spec.SecurityContext.FSGroup = nil })

			fixtures.Equal(t, "the directory's mode", pods.Sh(t, pod, "stat -c %a /data"), "777")
			t.Notef("In memory the mode is %s.", pods.Sh(t, pod, "stat -c %a /memory"))
		},
	}, {
		ID:          "emptydir-fsgroup",
		Description: "An emptyDir takes the pod's fsGroup and the setgid bit, so new files get that group.",
		Subject:     kubernetes,
		Run: func(t *T) {
			requireOtherFSGroup(t)
			pod := pods.Run(t, pods.EmptyDir(onDisk, ""), pods.AsUser(pods.UserOf(t), otherGroup(t)))

			fixtures.Equal(t, "the directory's mode and group", pods.Sh(t, pod, "stat -c '%a %g' /data"), fmt.Sprint("2777 ", otherGroup(t)))
			fixtures.Equal(t, "a new file's group", fixtures.Number(t, pods.Sh(t, pod, "touch /data/file; stat -c %g /data/file")), otherGroup(t))
		},
	}}
}

// otherGroup is not the group that pods run as, so only fsGroup can give it to a file.
func otherGroup(t *T) int64 { return pods.UserOf(t) + 1000 }

// expectKubeletFilesystem compares the volume with the termination log, another file in the kubelet's directory for the pod.
func expectKubeletFilesystem(t *T, pod *corev1.Pod) {
	var device, size [2]int64
	out := pods.Sh(t, pod, `for f; do echo $(stat -c %d "$f") $(( $(stat -f -c '%b * %S' "$f") )); done`, "/data", corev1.TerminationMessagePathDefault)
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
