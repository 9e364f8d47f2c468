package suites

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
)

func subPathChecks() []Check {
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
		ID:            "volume-subpath-read-only",
		Description:   "A directory and a file of a readOnly claim can be read through a subPath, and not written.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = t.Involving(fixtures.ReadOnlyAccess)
			claim := newClaim(t)
			writer := podOn(t, claim, pods.SubPath("/directory", "directory"))
			text := files.Write(t, writer, "/directory/file")
			t.DeleteAndWait(writer)

			// It cannot start if the volume has lost the directory.
			pod := pods.Run(t.During(fixtures.Persistence, claim), pods.MountReadOnly(claim), pods.SubPath("/directory", "directory"), pods.SubPath("/file", "directory/file"))

			files.Expect(t, pod, "/directory/file", text)
			files.Expect(t, pod, "/file", text)
			files.ExpectReadOnly(t, pod, "/directory")
		},
	}, {
		ID:            "volume-subpath-pod-replaced",
		Description:   "Of two pods with their own subPaths of one volume, one is replaced: it finds its data, and the other goes on writing.",
		Subject:       driver,
		Features:      features{feature.MultiplePods},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = t.Involving(fixtures.Sharing)
			claim := newClaim(t)
			stays := podOn(t, claim, pods.SubPath("/own", "stays"))
			goes := podOn(t, claim, pods.SubPath("/own", "goes"), pods.Beside(t, stays))
			text := files.Write(t, goes, "/own/file")

			t.DeleteAndWait(goes)
			again := podOn(t, claim, pods.SubPath("/own", "goes"), pods.Beside(t, stays))

			files.Expect(t, again, "/own/file", text)
			files.Expect(t, again, "/data/stays/file", files.Write(t, stays, "/own/file"))
		},
	}, {
		ID:            "volume-subpath-restart",
		Description:   "A container that restarts gets its subPath directory and file again.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			const script = `[ -e /directory/ran ] || { echo first >/file; touch /directory/ran; exit 1; }; ` + pods.Idle

			pod := pods.Create(t, pods.Mount(newClaim(t)), pods.InitContainer(t, "prepare", "/data", ": >/data/file"),
				pods.SubPath("/directory", "directory"), pods.SubPath("/file", "file"), pods.Script(script), pods.Restarting)

			t.Await(pod, "to run after a restart", func() bool { return kube.IsRunning(pod) && pods.MainStatus(pod).RestartCount > 0 })
			files.Expect(t, pod, "/file", "first")
		},
	}, {
		ID:            "volume-subpath-escape",
		Description:   "A container does not start on a subPath that is a link to something outside its volume.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			pod := pods.Create(t, pods.Mount(newClaim(t)), pods.InitContainer(t, "prepare", "/data", "ln -s /etc /data/link || exit 7"), pods.SubPath("/outside", "link"))

			t.Await(pod, "to be refused its subPath", func() bool {
				waiting := pods.MainStatus(pod).State.Waiting
				return kube.IsRunning(pod) || kube.IsFinished(pod) || waiting != nil && waiting.Reason == "CreateContainerConfigError"
			})

			if end := pod.Status.InitContainerStatuses[0].State.Terminated; end != nil && end.ExitCode == 7 {
				t.Unsupportedf("no link can be made on the volume: %s", strings.TrimSpace(end.Message))
			}
			t.Expect(pods.MainStatus(pod).State.Waiting != nil, "the container not to start", "%s", fixtures.State(t, pod))
			t.Contains("the reason", pods.MainStatus(pod).State.Waiting.Message, "subPath")
		},
	}, {
		ID:            "volume-subpath-deleted",
		Description:   "A pod whose subPath directory was deleted under it can be deleted, and its volume is released.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := newClaim(t)
			pod := podOn(t, claim, pods.SubPath("/directory", "directory"))

			pods.Sh(t, pod, "rmdir /data/directory")

			release(t, pod, claim)
		},
	}}
}
