package suites

import (
	"path"

	corev1 "k8s.io/api/core/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func staticChecks() []Check {
	return append(staticLifeChecks(), staticMatchChecks()...)
}

func staticLifeChecks() []Check {
	return []Check{{
		ID:          "static-available",
		Description: "A new volume that names no claim goes from Pending to Available.",
		Subject:     kubernetes,
		Run: func(t *T) {
			volumes := fixtures.Record[*corev1.PersistentVolume](t)
			volume := pv.New(t, t.Name("class"))

			t.Create(volume)

			expectSteps(t, volumes, volume.Name, volumePhase(corev1.VolumePending), volumePhase(corev1.VolumeAvailable))
		},
	}, {
		ID:           "static-pending-claim-binds",
		Description:  "An Immediate or classless claim that is already waiting gets a suitable volume made after it.",
		Note:         "No one has to act, though it can take 15 s: the controller notices only at its next pass over all claims.",
		Subject:      kubernetes,
		ExtraTimeout: binderResync,
		Run: func(t *T) {
			class := storageclass.CreateAndSync(t, unserved)
			// Any stranger's classless claim could take a classless volume, so that one is reserved by name.
			classless := pvc.New(t, "")
			forClassless := pv.New(t, "", pv.WithClaimRef(classless))
			t.Create(classless)
			immediate, forImmediate := pvc.Create(t, class), pv.New(t, class)
			awaitNothingForClassless(t, classless)
			awaitHandedOver(t, immediate)

			t.Create(forClassless)
			t.Create(forImmediate)

			pvc.ExpectBindsTo(t.WithExtraTimeout(binderResync), immediate, forImmediate)
			pvc.ExpectBindsTo(t.WithExtraTimeout(binderResync), classless, forClassless)
		},
	}, {
		ID:          "static-wffc",
		Description: "Under WaitForFirstConsumer a suitable volume stays Available until a pod is scheduled, and is then bound with no selected node.",
		Note:        "It is the scheduler that matches the claim to a volume, and the volume controller only finishes the job.",
		Subject:     kubernetes,
		Run: func(t *T) {
			class := storageclass.CreateAndSync(t, staticOnly, storageclass.WaitForFirstConsumer)
			volume := pv.CreateAvailable(t, class)
			claim := pvc.Create(t, class)
			awaitHeldForConsumer(t, claim)
			pvc.ExpectPending(t, claim)
			pv.ExpectPhase(t, volume, corev1.VolumeAvailable)

			pod := pods.Create(t, pods.Mount(claim))

			pvc.ExpectBindsTo(t, claim, volume)
			pods.AwaitScheduled(t, pod)
			expectNoAnnotations(t, claim, storagehelpers.AnnSelectedNode)
		},
	}, {
		ID:          "static-volume-name",
		Description: "A claim that names a volume binds to it with no pod, whatever its binding mode and selector, unless the volume does not suit.",
		Subject:     kubernetes,
		Run: func(t *T) {
			class := storageclass.CreateAndSync(t, staticOnly, storageclass.WaitForFirstConsumer)
			volume := pv.CreateAvailable(t, class)

			tooBig := pvc.Create(t, class, pvc.WithVolumeName(volume), pvc.WithSize(t.Size(2)))
			t.AwaitEvent(tooBig, corev1.EventTypeWarning, "VolumeMismatch", "requested PV is too small")
			pvc.ExpectPending(t, tooBig)

			claim := pvc.Create(t, class, pvc.WithVolumeName(volume), selectNoVolume)
			pvc.ExpectBindsTo(t, claim, volume)
			expectClaimRef(t, volume, claim)
		},
	}, {
		ID:          "static-claim-ref",
		Description: "A volume reserved for a claim's name shows Available but goes only to that claim, whatever its class, selector and binding mode.",
		Subject:     kubernetes,
		Run: func(t *T) {
			intended := pvc.New(t, storageclass.CreateAndSync(t, staticOnly, storageclass.WaitForFirstConsumer), selectNoVolume)
			volume := pv.CreateAvailable(t, t.Name("class"), pv.WithClaimRef(intended))

			rival := pvc.Create(t, volume.Spec.StorageClassName)
			awaitClassNotFound(t, rival)
			pvc.ExpectPending(t, rival)
			pv.ExpectPhase(t, volume, corev1.VolumeAvailable)

			t.Create(intended)
			pvc.ExpectBindsTo(t, intended, volume)
		},
	}, {
		ID:          "static-inline",
		Description: "What a pod writes to an inline hostPath volume is still there for the next pod.",
		Note:        "Data can outlive a pod with no claim at all. The price is that the pod's spec shows where it is kept.",
		Subject:     kubernetes,
		Features:    features{feature.SharedDirectory, feature.NodeExec},
		Run: func(t *T) {
			node, directory := t.Cluster.Workers[0], path.Join(t.Cluster.SharedDir, t.Name("directory"))
			inline := pods.Volume(pods.DataDir, corev1.VolumeSource{
				HostPath: &corev1.HostPathVolumeSource{Path: directory, Type: new(corev1.HostPathDirectory)},
			})
			t.Defer(func(t *T) { nodes.Sh(t, node.Name, `rm -rf "$1"`, directory) })
			nodes.Sh(t, node.Name, `mkdir -m 777 "$1"`, directory)
			first := pods.Run(t, inline, pods.OnNode(node))
			text := files.Write(t, first, noteOnVolume)

			t.DeleteAndWait(first)

			files.Expect(t, pods.Run(t, inline, pods.OnNode(node)), noteOnVolume, text)
		},
	}}
}

// claimOfStaticVolume creates a static volume, and returns a claim that is bound to it.
func claimOfStaticVolume(t *T, class string, opts ...pv.Option) *corev1.PersistentVolumeClaim {
	volume := pv.CreateAvailable(t, class, opts...)
	return pvc.CreateBound(t, class, pvc.WithAccessModes(volume.Spec.AccessModes...), func(claim *corev1.PersistentVolumeClaim) {
		claim.Spec.VolumeName, claim.Spec.VolumeMode = volume.Name, volume.Spec.VolumeMode
	})
}
