package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func volumeModeChecks() []Check {
	return []Check{{
		ID:            "volume-block",
		Description:   "A Block claim reaches a pod as a block device, and the next pod reads what was written to it.",
		Subject:       driver,
		Features:      features{feature.Block, feature.RootPods},
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.RawBlock,
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t), pvc.Block)
			text := files.Seed(t, claim, pods.DevicePath, pods.AsRoot)

			pod := pods.Run(t, pods.Mount(claim), pods.AsRoot)

			fixtures.Equal(t, "the kind of file", pods.Sh(t, pod, `stat -c %F "$1"`, pods.DevicePath), "block special file")
			files.Expect(t, pod, pods.DevicePath, text)
		},
	}, {
		ID:          "volume-mode-mismatch",
		Description: "A pod that mounts a Block volume, or maps a Filesystem volume as a device, is scheduled but does not start, and is told why.",
		Subject:     kubernetes,
		Run: func(t *T) {
			cases := []struct {
				is, usedAs corev1.PersistentVolumeMode
				refusal    string
			}{
				{corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem, "has volumeMode Block, but is specified in volumeMounts"},
				{corev1.PersistentVolumeFilesystem, corev1.PersistentVolumeBlock, "has volumeMode Filesystem, but is specified in volumeDevices"},
			}
			t.Together(len(cases), func(t *T, i int) {
				c := cases[i]
				// The kubelet refuses before it calls on any driver.
				mistaken := claimOfStaticVolume(t, t.Name("class"), func(volume *corev1.PersistentVolume) { volume.Spec.VolumeMode = &c.is })
				mistaken.Spec.VolumeMode = &c.usedAs

				pod := pods.Create(t, pods.Mount(mistaken))

				t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedMount", c.refusal)
				t.Get(pod)
				fixtures.Equal(t, "the pod's phase", pod.Status.Phase, corev1.PodPending)
			})
		},
	}}
}
