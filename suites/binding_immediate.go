package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func bindingImmediateChecks() []Check {
	return []Check{{
		ID:            "binding-immediate",
		Description:   "A claim of an Immediate class goes from Pending to Bound though no pod uses it.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Features:      features{feature.ImmediateBinding},
		Owns:          fixtures.ImmediateBinding,
		Run: func(t *T) {
			claims := fixtures.Record[*corev1.PersistentVolumeClaim](t)

			claim := pvc.Create(t, storageclass.Create(t, storageclass.Immediate))

			expectSteps(t, claims, claim.Name, claimPhase(corev1.ClaimPending), claimPhase(corev1.ClaimBound))
		},
	}, {
		ID:            "binding-pv-name",
		Description:   "A provisioned volume says which provisioner made it, and so which one must delete it.",
		Note:          "That it is named pvc- and its claim's UID is only a default of the usual provisioners.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))

			volume := pv.Of(t, claim)

			by, names := volume.Annotations[storagehelpers.AnnDynamicallyProvisioned], []string{t.Cluster.Driver.Class.Provisioner, t.Cluster.Driver.Name}
			t.Expect(slices.Contains(names, by), storagehelpers.AnnDynamicallyProvisioned+" to be "+names[0], "%q", by)
			if volume.Name != "pvc-"+string(claim.UID) {
				t.Notef("The volume is named %s, and not pvc- and its claim's UID.", volume.Name)
			}
		},
	}, {
		ID:            "binding-provision-events",
		Description:   "A claim's events show the hand-over to the provisioner, the start of its work and its success.",
		Subject:       kubernetes,
		Features:      features{feature.CSI},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))

			awaitHandedOver(t, claim)
			t.AwaitEvent(claim, corev1.EventTypeNormal, "Provisioning")
			t.AwaitEvent(claim, corev1.EventTypeNormal, "ProvisioningSucceeded", claim.Spec.VolumeName)
		},
	}, {
		ID:          "binding-two-way",
		Description: "A bound claim and its volume name each other, and each does so before its phase says Bound.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claims, volumes := fixtures.Record[*corev1.PersistentVolumeClaim](t), fixtures.Record[*corev1.PersistentVolume](t)

			claim, volume := pv.CreateBound(t)

			fixtures.Equal(t, "the volume's phase once the claim is Bound", volume.Status.Phase, corev1.VolumeBound)
			expectSteps(t, volumes, volume.Name, step[*corev1.PersistentVolume]{
				Text: "to hold the claim's UID",
				Done: func(v *corev1.PersistentVolume) bool {
					return v.Spec.ClaimRef != nil && v.Spec.ClaimRef.UID == claim.UID
				},
			}, volumePhase(corev1.VolumeBound))
			expectSteps(t, claims, claim.Name, step[*corev1.PersistentVolumeClaim]{
				Text: "to name the volume and have " + storagehelpers.AnnBindCompleted,
				Done: func(c *corev1.PersistentVolumeClaim) bool {
					return c.Spec.VolumeName == volume.Name && c.Annotations[storagehelpers.AnnBindCompleted] != ""
				},
			}, claimPhase(corev1.ClaimBound))
		},
	}, {
		ID:            "binding-pv-prebound",
		Description:   "A provisioned volume names its claim from the start, and is never Available to another.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			volumes := fixtures.Record[*corev1.PersistentVolume](t)

			claim := pvc.CreateBound(t, storageclass.Create(t))

			// The history starts at the first version that names the claim, and only a new volume is Pending.
			expectSteps(t, volumes, claim.Name, volumePhase(corev1.VolumePending), volumePhase(corev1.VolumeBound))
			for _, change := range volumes.Of(claim.Name) {
				fixtures.Equal(t, "the claimRef's UID in every version", change.Object.Spec.ClaimRef.UID, claim.UID)
				t.Expect(change.Object.Status.Phase != corev1.VolumeAvailable, "the volume never to be Available", "it Available")
			}
			expectNoAnnotations(t, pv.Of(t, claim), storagehelpers.AnnBoundByController)
		},
	}, {
		ID:          "binding-provisioner-annotation",
		Description: "A claim gets the storage-provisioner annotation and its beta twin in one update.",
		Note:        "Provisioners read the beta key only when the other is missing.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claims := fixtures.Record[*corev1.PersistentVolumeClaim](t)
			claim := pvc.Create(t, storageclass.Create(t, unserved))

			first := claims.First(t, claim.Name, "to name its provisioner", func(c *corev1.PersistentVolumeClaim) bool {
				return c.Annotations[storagehelpers.AnnStorageProvisioner] != "" || c.Annotations[storagehelpers.AnnBetaStorageProvisioner] != ""
			})

			for _, key := range []string{storagehelpers.AnnStorageProvisioner, storagehelpers.AnnBetaStorageProvisioner} {
				fixtures.Equal(t, key+" in that update", first.Object.Annotations[key], storageclass.AbsentProvisioner)
			}
		},
	}, {
		ID:          "binding-immediate-annotations",
		Description: "An Immediate claim is handed to its provisioner with no node, and the scheduler adds none when a pod comes.",
		Subject:     kubernetes,
		Run: func(t *T) {
			// A real driver may choose a node itself, which would look like the scheduler's doing.
			claim := pvc.Create(t, storageclass.Create(t, unserved))
			pvc.AwaitAnnotation(t, claim, storagehelpers.AnnStorageProvisioner)
			pvc.AwaitAnnotation(t, claim, storagehelpers.AnnBetaStorageProvisioner)

			pods.AwaitUnschedulable(t, pods.Create(t, pods.Mount(claim)), unboundImmediate)

			expectNoAnnotations(t, claim, storagehelpers.AnnSelectedNode)
		},
	}}
}
