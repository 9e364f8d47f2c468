package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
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
			t = t.WithPattern(fixtures.Block)
			claim := newClaim(t)
			first := podOn(t, claim)
			fixtures.Equal(t, "the kind of file", pods.Sh(t, first, `stat -c %F "$1"`, pods.DevicePath), "block special file")
			data := files.Put(t, first)

			release(t, first, claim)

			data.Expect(t, podOn(t, claim))
		},
	}, {
		ID:            "volume-block-refused",
		Description:   "A driver that declares no raw block refuses a Block claim, and does not bind one that no pod can use.",
		Subject:       driver,
		Features:      features{feature.RootPods},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			if t.Has(feature.Block) {
				t.Unsupportedf("the driver serves raw block")
			}
			claim := pvc.New(t, storageclass.Create(t), pvc.Block)
			pvc.SelectNode(t, claim)

			t.Create(claim)

			if awaitRefusal(t, claim) == "" {
				pod := podOn(t, claim, pods.AsRoot)
				fixtures.Equal(t, "the kind of file", pods.Sh(t, pod, `stat -c %F "$1"`, pods.DevicePath), "block special file")
				t.Notef("The driver served it, so its file could declare block.")
			}
		},
	}, {
		ID:            "volume-mixed-modes",
		Description:   "A pod uses a filesystem and a raw block volume together, and the next pod finds the data of both.",
		Subject:       driver,
		Features:      features{feature.Block, feature.RootPods},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			both := seedMixedModes(t)

			both.expectIn(t, pods.Run(t, both.mount))
		},
	}, {
		ID:            "volume-unused",
		Description:   "A volume that none of a pod's containers uses is not mounted on the node.",
		Subject:       kubernetes,
		Features:      features{feature.CSI, feature.NodeExec},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := newClaim(t)

			pod := podOn(t, claim, func(pod *corev1.Pod) {
				pod.Spec.Containers[0].VolumeMounts, pod.Spec.Containers[0].VolumeDevices = nil, nil
			})

			volume := pv.Of(t, claim)
			mounts := pv.Traces(pv.KubeletMounts(t, pod.Spec.NodeName), volume.Name, pv.CSISource(volume).VolumeHandle)
			t.Expect(len(mounts) == 0, "no mount of the volume", "%q", mounts)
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

// mixedModes is a filesystem and a raw block volume that one node can use, with their data.
type mixedModes struct {
	claims [2]*corev1.PersistentVolumeClaim
	data   [2]files.Data
	// node is where they were written.
	node string
}

func seedMixedModes(t *T, opts ...pods.Option) (m mixedModes) {
	class := storageclass.Create(t, storageclass.WaitForFirstConsumer)
	for i, pattern := range bothModes {
		m.claims[i] = pvc.Create(t.WithPattern(pattern), class)
	}
	pod := pods.Run(t, append(opts, m.mount)...)
	for i, pattern := range bothModes {
		m.data[i] = files.Put(t.WithPattern(pattern), pod)
	}
	t.DeleteAndWait(pod)
	for _, claim := range m.claims {
		pv.AwaitReleased(t, pod.Spec.NodeName, pv.Of(t, claim))
	}
	m.node = pod.Spec.NodeName
	return m
}

func (m mixedModes) mount(pod *corev1.Pod) {
	fixtures.Apply(pod, []pods.Option{pods.AsRoot, pods.Mount(m.claims[0]), pods.Mount(m.claims[1])})
}

func (m mixedModes) expectIn(t *T, pod *corev1.Pod) {
	for i, pattern := range bothModes {
		m.data[i].Expect(t.WithPattern(pattern), pod)
	}
}
