package suites

import (
	"path"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func staticChecks() []Check {
	return append(staticLifeChecks(), staticMatchChecks()...)
}

func staticLifeChecks() []Check {
	return []Check{{
		ID:      "static-available",
		Proves:  "A new volume that names no claim goes from Pending to Available.",
		Subject: kubernetes,
		Run: func(t *T) {
			volumes := fixtures.Record[*corev1.PersistentVolume](t)
			volume := t.NewVolume(t.Name("class"))

			t.Create(volume)

			volumes.ExpectSteps(t, volume.Name, fixtures.VolumePhase(corev1.VolumePending), fixtures.VolumePhase(corev1.VolumeAvailable))
		},
	}, {
		ID:       "static-pending-claim-binds",
		Proves:   "An Immediate or classless claim that is already waiting gets a suitable volume made after it.",
		Surprise: "No one has to act, though it can take 15 s: the controller notices only at its next pass over all claims.",
		Subject:  kubernetes,
		Takes:    fixtures.BinderResync,
		Run: func(t *T) {
			class := t.KnownClass(unserved)
			// Any stranger's classless claim could take a classless volume, so that one is reserved by name.
			classless := t.NewClaim("")
			forClassless := t.NewVolume("", fixtures.ReservedFor(classless))
			t.Create(classless)
			immediate, forImmediate := t.Claim(class), t.NewVolume(class)
			awaitNothingForClassless(t, classless)
			awaitHandedOver(t, immediate)

			t.Create(forClassless)
			t.Create(forImmediate)

			t.Allowing(fixtures.BinderResync).ExpectBindsTo(immediate, forImmediate)
			t.Allowing(fixtures.BinderResync).ExpectBindsTo(classless, forClassless)
		},
	}, {
		ID:       "static-wffc",
		Proves:   "Under late binding a suitable volume stays Available until a pod is scheduled, and is then bound with no selected node.",
		Surprise: "It is the scheduler that matches the claim to a volume, and the volume controller only finishes the job.",
		Subject:  kubernetes,
		Run: func(t *T) {
			class := t.KnownClass(fixtures.Late, fixtures.ServedBy(fixtures.NoProvisioner))
			volume := t.AvailableVolume(class)
			claim := t.Claim(class)
			awaitHeldForConsumer(t, claim)
			t.ExpectPending(claim)
			t.ExpectVolumePhase(volume, corev1.VolumeAvailable)

			pod := t.Pod(fixtures.Mount(claim))

			t.ExpectBindsTo(claim, volume)
			t.AwaitPlaced(pod)
			t.ExpectNoAnnotations(claim, fixtures.SelectedNodeAnnotation)
		},
	}, {
		ID:      "static-volume-name",
		Proves:  "A claim that names a volume binds to it with no pod, whatever its binding mode and selector, unless the volume does not suit.",
		Subject: kubernetes,
		Run: func(t *T) {
			class := t.KnownClass(fixtures.Late, fixtures.ServedBy(fixtures.NoProvisioner))
			volume := t.AvailableVolume(class)

			tooBig := t.Claim(class, fixtures.AskingFor(volume), fixtures.Sized(t.Size(2)))
			t.AwaitEvent(tooBig, corev1.EventTypeWarning, "VolumeMismatch", "requested PV is too small")
			t.ExpectPending(tooBig)

			claim := t.Claim(class, fixtures.AskingFor(volume), fixtures.SelectingNoVolume)
			t.ExpectBindsTo(claim, volume)
			expectClaimRef(t, volume, claim)
		},
	}, {
		ID:      "static-claim-ref",
		Proves:  "A volume reserved for a claim's name shows Available but goes only to that claim, whatever its class, selector and binding mode.",
		Subject: kubernetes,
		Run: func(t *T) {
			intended := t.NewClaim(t.KnownClass(fixtures.Late, fixtures.ServedBy(fixtures.NoProvisioner)), fixtures.SelectingNoVolume)
			volume := t.AvailableVolume(t.Name("class"), fixtures.ReservedFor(intended))

			rival := t.Claim(volume.Spec.StorageClassName)
			awaitClassNotFound(t, rival)
			t.ExpectPending(rival)
			t.ExpectVolumePhase(volume, corev1.VolumeAvailable)

			t.Create(intended)
			t.ExpectBindsTo(intended, volume)
		},
	}, {
		ID:       "static-inline",
		Proves:   "What a pod writes to an inline hostPath volume is still there for the next pod.",
		Surprise: "Data can outlive a pod with no claim at all. The price is that the pod's spec shows where it is kept.",
		Subject:  kubernetes,
		Needs:    needs{fixtures.SharedFolder, fixtures.NodeExec},
		Run: func(t *T) {
			node, folder := t.Workers[0], path.Join(t.SharedDir, t.Name("folder"))
			inline := fixtures.Volume(fixtures.DataDir, corev1.VolumeSource{
				HostPath: &corev1.HostPathVolumeSource{Path: folder, Type: new(corev1.HostPathDirectory)},
			})
			t.Defer(func(t *T) { t.NodeSh(node.Name, `rm -rf "$1"`, folder) })
			t.NodeSh(node.Name, `mkdir -m 777 "$1"`, folder)
			first := t.RunningPod(inline, fixtures.OnNode(node))
			text := t.Write(first, noteOnVolume)

			t.Remove(first)

			t.ExpectFile(t.RunningPod(inline, fixtures.OnNode(node)), noteOnVolume, text)
		},
	}}
}
