package suites

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func volumeMountChecks() []Check {
	return []Check{{
		ID:      "volume-subpath",
		Proves:  "A subPath mounts one folder or file of a volume and no more, makes a missing folder, and can be read-only.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())

			pod := t.RunningPod(fixtures.Mount(claim), t.InitContainer("prepare", "/data", "echo prepared >/data/single"), func(pod *corev1.Pod) {
				main := &pod.Spec.Containers[0]
				main.VolumeMounts = append(main.VolumeMounts,
					corev1.VolumeMount{Name: "v0", MountPath: "/folder", SubPath: "new/nested"},
					corev1.VolumeMount{Name: "v0", MountPath: "/locked", SubPath: "new/nested", ReadOnly: true},
					corev1.VolumeMount{Name: "v0", MountPath: "/single", SubPath: "single"})
			})

			text := t.Write(pod, "/folder/file")
			t.ExpectFile(pod, "/data/new/nested/file", text)
			fixtures.Equal(t, "the list of files under the read-only subPath", t.Sh(pod, "ls -A /locked"), "file")
			t.ExpectReadOnly(pod, "/locked")
			t.ExpectFile(pod, "/single", "prepared")
		},
	}, {
		ID:      "volume-fsgroup",
		Proves:  "A volume and the files on it pass to each pod's fsGroup, so another user can change them.",
		Subject: driver,
		Needs:   needs{fixtures.FSGroup},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())
			text := t.Seed(claim, "/data/old")

			pod := t.RunningPod(fixtures.Mount(claim), withOtherFSGroup,
				func(pod *corev1.Pod) { *pod.Spec.SecurityContext.RunAsUser++ })

			fixtures.Equal(t, "the groups of the volume, an old file and a new one",
				t.Sh(pod, "touch /data/new; echo $(stat -c %g /data /data/old /data/new)"), fmt.Sprint(otherGroup, otherGroup, otherGroup))
			t.ExpectFile(pod, "/data/old", text)
			t.Write(pod, "/data/old")
		},
	}, {
		ID:      "volume-read-only",
		Proves:  "A pod that takes a claim as readOnly can read its data and cannot write to it.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())
			text := t.Seed(claim, "/data/file")

			pod := t.RunningPod(fixtures.MountReadOnly(claim))

			t.ExpectFile(pod, "/data/file", text)
			t.ExpectReadOnly(pod, "/data")
		},
	}, {
		ID:       "volume-read-only-publish",
		Proves:   "For a readOnly claim, the driver's own mount is read-only.",
		Surprise: "No pod can tell: the kubelet has the container's mount made read-only, whatever the driver did.",
		Subject:  driver,
		Needs:    needs{fixtures.CSI, fixtures.NodeExec},
		Holds:    holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())
			text := t.Seed(claim, "/data/file")

			pod := t.RunningPod(fixtures.MountReadOnly(claim))

			node, target := pod.Spec.NodeName, path.Join(fixtures.PodDir(pod), "volumes/kubernetes.io~csi", claim.Spec.VolumeName, "mount")
			fixtures.Equal(t, "the file in the driver's mount", t.NodeSh(node, `cat "$1/file"`, target), text)
			// A remount does not propagate, so a driver that binds and then remounts has it read-only only in its own mount namespace.
			options := t.NodeSh(node, `grep -hF " $1 " /proc/[0-9]*/mountinfo 2>/dev/null | cut -d ' ' -f 6 | cut -d , -f 1 | sort -u`, target)
			t.Expect(slices.Contains(strings.Fields(options), "ro"), "the driver's mount to be read-only, on the node or in the driver's container", "%q", options)
		},
	}}
}
