package suites

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func volumeMountChecks() []Check {
	return []Check{{
		ID:            "volume-subpath",
		Description:   "A subPath mounts one directory or file of a volume and no more, makes a missing directory, and can be read-only.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))

			pod := pods.Run(t, pods.Mount(claim), pods.InitContainer(t, "prepare", "/data", "echo prepared >/data/single"), func(pod *corev1.Pod) {
				main := &pod.Spec.Containers[0]
				main.VolumeMounts = append(main.VolumeMounts,
					corev1.VolumeMount{Name: "v0", MountPath: "/directory", SubPath: "new/nested"},
					corev1.VolumeMount{Name: "v0", MountPath: "/locked", SubPath: "new/nested", ReadOnly: true},
					corev1.VolumeMount{Name: "v0", MountPath: "/single", SubPath: "single"})
			})

			text := files.Write(t, pod, "/directory/file")
			files.Expect(t, pod, "/data/new/nested/file", text)
			fixtures.Equal(t, "the list of files under the read-only subPath", pods.Sh(t, pod, "ls -A /locked"), "file")
			files.ExpectReadOnly(t, pod, "/locked")
			files.Expect(t, pod, "/single", "prepared")
		},
	}, {
		ID:            "volume-fsgroup",
		Description:   "A volume and the files on it pass to each pod's fsGroup, so another user can change them.",
		Subject:       driver,
		Features:      features{feature.FSGroup},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))
			text := files.Seed(t, claim, "/data/old")

			pod := pods.Run(t, pods.Mount(claim), pods.AsUser(pods.User+1, otherGroup))

			fixtures.Equal(t, "the volume's group, as the pod's fsGroup,", fixtures.Number(t, pods.Sh(t, pod, "stat -c %g /data")), otherGroup)
			fixtures.Equal(t, "the groups of an old file and a new one",
				pods.Sh(t, pod, "touch /data/new; echo $(stat -c %g /data/old /data/new)"), fmt.Sprint(otherGroup, otherGroup))
			files.Expect(t, pod, "/data/old", text)
			files.Write(t, pod, "/data/old")
		},
	}, {
		ID:            "volume-read-only",
		Description:   "A pod that takes a claim as readOnly can read its data and cannot write to it.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))
			text := files.Seed(t, claim, "/data/file")

			pod := pods.Run(t, pods.MountReadOnly(claim))

			files.Expect(t, pod, "/data/file", text)
			files.ExpectReadOnly(t, pod, "/data")
		},
	}, {
		ID:            "volume-read-only-publish",
		Description:   "For a readOnly claim, the driver's own mount is read-only.",
		Note:          "No pod can tell: the kubelet has the container's mount made read-only, whatever the driver did.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.NodeExec},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))
			text := files.Seed(t, claim, "/data/file")

			pod := pods.Run(t, pods.MountReadOnly(claim))

			node, mount := pod.Spec.NodeName, path.Join(nodes.PodDir(pod), "volumes/kubernetes.io~csi", claim.Spec.VolumeName, "mount")
			fixtures.Equal(t, "the file in the driver's mount", nodes.Sh(t, node, `cat "$1/file"`, mount), text)
			// A remount does not propagate, so a driver that binds and then remounts has it read-only only in its own mount namespace.
			options := nodes.Sh(t, node, `grep -hF " $1 " /proc/[0-9]*/mountinfo 2>/dev/null | cut -d ' ' -f 6 | cut -d , -f 1 | sort -u`, mount)
			t.Expect(slices.Contains(strings.Fields(options), "ro"), "the driver's mount to be read-only, on the node or in the driver's container", "%q", options)
		},
	}}
}
