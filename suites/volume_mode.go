package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func volumeModeChecks() []Check {
	return []Check{{
		ID:      "volume-block",
		Proves:  "A Block claim reaches a pod as a block device, and the next pod reads what was written to it.",
		Subject: driver,
		Needs:   needs{fixtures.Block, fixtures.RootPods},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class(), fixtures.RawBlock)
			text := t.Seed(claim, fixtures.DevicePath, fixtures.AsRoot)

			pod := t.RunningPod(fixtures.Mount(claim), fixtures.AsRoot)

			fixtures.Equal(t, "the kind of file", t.Sh(pod, `stat -c %F "$1"`, fixtures.DevicePath), "block special file")
			t.ExpectFile(pod, fixtures.DevicePath, text)
		},
	}, {
		ID:      "volume-mode-mismatch",
		Proves:  "A pod that mounts a Block volume, or maps a Filesystem volume as a device, is scheduled but does not start, and is told why.",
		Subject: kubernetes,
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

				pod := t.Pod(fixtures.Mount(mistaken))

				t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedMount", c.refusal)
				t.Get(pod)
				fixtures.Equal(t, "the pod's phase", pod.Status.Phase, corev1.PodPending)
			})
		},
	}}
}
