package suites

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func bindingImmediateChecks() []Check {
	return []Check{{
		ID:      "binding-immediate",
		Proves:  "A claim of an Immediate class goes from Pending to Bound though no pod uses it.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Needs:   needs{fixtures.ImmediateBinding},
		Run: func(t *T) {
			claims := fixtures.Record[*corev1.PersistentVolumeClaim](t)

			claim := t.Claim(t.Class())

			claims.ExpectSteps(t, claim.Name, fixtures.ClaimPhase(corev1.ClaimPending), fixtures.ClaimPhase(corev1.ClaimBound))
		},
	}, {
		ID:      "binding-pv-name",
		Proves:  "A provisioned volume is named after its claim's UID, and says which provisioner made it.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.Claim(t.Class())

			volume := t.VolumeOf(claim)

			prefix, named := strings.CutSuffix(volume.Name, "-"+string(claim.UID))
			t.Expect(named, "the volume to be named pvc-"+string(claim.UID), "%s", volume.Name)
			// Another driver's provisioner may be run with --volume-name-prefix.
			if t.Has(fixtures.Bundled) {
				fixtures.Equal(t, "the name's prefix", prefix, "pvc")
			} else if prefix != "pvc" {
				t.Notef("Volume names start with %q, not the usual \"pvc\".", prefix)
			}
			fixtures.Equal(t, fixtures.ProvisionedByAnnotation, volume.Annotations[fixtures.ProvisionedByAnnotation], t.BaseClass.Provisioner)
		},
	}, {
		ID:      "binding-provision-events",
		Proves:  "A claim's events show the hand-over to the provisioner, the start of its work and its success.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())

			awaitHandedOver(t, claim)
			t.AwaitEvent(claim, corev1.EventTypeNormal, "Provisioning")
			t.AwaitEvent(claim, corev1.EventTypeNormal, "ProvisioningSucceeded", claim.Spec.VolumeName)
		},
	}, {
		ID:      "binding-two-way",
		Proves:  "A bound claim and its volume name each other, and each does so before its phase says Bound.",
		Subject: kubernetes,
		Run: func(t *T) {
			claims, volumes := fixtures.Record[*corev1.PersistentVolumeClaim](t), fixtures.Record[*corev1.PersistentVolume](t)

			claim, volume := t.StaticPair()

			fixtures.Equal(t, "the volume's phase once the claim is Bound", volume.Status.Phase, corev1.VolumeBound)
			volumes.ExpectSteps(t, volume.Name, fixtures.Step[*corev1.PersistentVolume]{
				Text: "to hold the claim's UID",
				Done: func(v *corev1.PersistentVolume) bool {
					return v.Spec.ClaimRef != nil && v.Spec.ClaimRef.UID == claim.UID
				},
			}, fixtures.VolumePhase(corev1.VolumeBound))
			claims.ExpectSteps(t, claim.Name, fixtures.Step[*corev1.PersistentVolumeClaim]{
				Text: "to name the volume and have " + fixtures.BindCompletedAnnotation,
				Done: func(c *corev1.PersistentVolumeClaim) bool {
					return c.Spec.VolumeName == volume.Name && c.Annotations[fixtures.BindCompletedAnnotation] != ""
				},
			}, fixtures.ClaimPhase(corev1.ClaimBound))
		},
	}, {
		ID:      "binding-pv-prebound",
		Proves:  "A provisioned volume names its claim from the start, and is never Available to another.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			volumes := fixtures.Record[*corev1.PersistentVolume](t)

			claim := t.BoundClaim(t.Class())

			// The history starts at the first version that names the claim, and only a new volume is Pending.
			volumes.ExpectSteps(t, claim.Name, fixtures.VolumePhase(corev1.VolumePending), fixtures.VolumePhase(corev1.VolumeBound))
			for _, change := range volumes.Of(claim.Name) {
				fixtures.Equal(t, "the claimRef's UID in every version", change.Object.Spec.ClaimRef.UID, claim.UID)
				t.Expect(change.Object.Status.Phase != corev1.VolumeAvailable, "the volume never to be Available", "it Available")
			}
			t.ExpectNoAnnotations(t.VolumeOf(claim), fixtures.BoundByControllerAnnotation)
		},
	}, {
		ID:       "binding-provisioner-annotation",
		Proves:   "A claim gets the storage-provisioner annotation and its beta twin in one update.",
		Surprise: "Provisioners read the beta key only when the other is missing.",
		Subject:  kubernetes,
		Run: func(t *T) {
			claims := fixtures.Record[*corev1.PersistentVolumeClaim](t)
			claim := t.Claim(t.Class(unserved))

			first := claims.First(t, claim.Name, "to name its provisioner", func(c *corev1.PersistentVolumeClaim) bool {
				return c.Annotations[fixtures.ProvisionerAnnotation] != "" || c.Annotations[fixtures.BetaProvisionerAnnotation] != ""
			})

			for _, key := range []string{fixtures.ProvisionerAnnotation, fixtures.BetaProvisionerAnnotation} {
				fixtures.Equal(t, key+" in that update", first.Object.Annotations[key], fixtures.AbsentProvisioner)
			}
		},
	}, {
		ID:      "binding-immediate-annotations",
		Proves:  "An Immediate claim is handed to its provisioner with no node, and the scheduler adds none when a pod comes.",
		Subject: kubernetes,
		Run: func(t *T) {
			// A real driver may choose a node itself, which would look like the scheduler's doing.
			claim := t.Claim(t.Class(unserved))
			t.AwaitAnnotation(claim, fixtures.ProvisionerAnnotation)
			t.AwaitAnnotation(claim, fixtures.BetaProvisionerAnnotation)

			t.AwaitUnschedulable(t.Pod(fixtures.Mount(claim)), unboundImmediate)

			t.ExpectNoAnnotations(claim, fixtures.SelectedNodeAnnotation)
		},
	}}
}
