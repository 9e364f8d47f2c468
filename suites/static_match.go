package suites

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func staticMatchChecks() []Check {
	return []Check{{
		ID:          "static-match",
		Description: "A volume that differs from a claim in any one of size, access modes, class, volume mode, attributes class or labels is passed over.",
		Note:        `Class "" is a class like any other, not a wildcard. Access modes need not be equal: the volume may offer more.`,
		Subject:     kubernetes,
		Run: func(t *T) {
			class, wanted := t.Name("class"), map[string]string{"plimsoll.dev/wanted": "true"}
			suits := func(v *corev1.PersistentVolume) {
				withUnits(t, 2)(v)
				pv.WithAccessModes(corev1.ReadWriteOnce, corev1.ReadOnlyMany, corev1.ReadWriteMany)(v)
				maps.Copy(v.Labels, wanted)
			}
			makeNearMisses(t, class, suits)

			claim := pvc.Create(t, class, pvc.WithSize(t.Size(2)), pvc.WithAccessModes(corev1.ReadWriteOnce, corev1.ReadOnlyMany),
				func(c *corev1.PersistentVolumeClaim) { c.Spec.Selector = &metav1.LabelSelector{MatchLabels: wanted} })
			classless := pvc.Create(t, "")
			awaitClassNotFound(t, claim)
			awaitNothingForClassless(t, classless)
			pvc.ExpectPending(t, claim)
			pvc.ExpectPending(t, classless)

			match := pv.CreateAvailable(t, class, suits)
			pvc.Touch(t, claim)
			pvc.ExpectBindsTo(t, claim, match)
		},
	}, {
		ID:          "static-default-trap",
		Description: `Where there is a default class, a claim that leaves its class out misses a classless volume, which a claim of class "" gets.`,
		Subject:     kubernetes,
		Features:    features{feature.DefaultClass},
		Exclusive:   DefaultClass,
		Run: func(t *T) {
			class := createDefaultClass(t, t.Name("default"))
			volume := pv.CreateAvailable(t, "")

			trapped := pvc.Create(t, "", pvc.WithoutClass)

			fixtures.Equal(t, "the claim's class", pvc.ClassName(trapped), class.Name)
			awaitHandedOver(t, trapped)
			pvc.ExpectPending(t, trapped)
			pvc.ExpectBindsTo(t, pvc.Create(t, ""), volume)
		},
	}, {
		ID:          "static-best-fit",
		Description: "Of the volumes with the fewest spare access modes, a claim gets the smallest that is big enough.",
		Subject:     kubernetes,
		Run: func(t *T) {
			class := t.Name("class")
			pv.CreateAvailable(t, class, withUnits(t, 1))
			pv.CreateAvailable(t, class, withUnits(t, 5))
			best := pv.CreateAvailable(t, class, withUnits(t, 3))
			pv.CreateAvailable(t, class, withUnits(t, 4))
			// The exact size, but in a group of modes that is searched later.
			pv.CreateAvailable(t, class, withUnits(t, 2), pv.WithAccessModes(corev1.ReadWriteOnce, corev1.ReadOnlyMany))

			claim := pvc.Create(t, class, pvc.WithSize(t.Size(2)))

			pvc.ExpectBindsTo(t, claim, best)
			fixtures.Equal(t, "the claim's capacity in bytes", claim.Status.Capacity.Storage().Value(), 3*t.ClaimSize.Value())
		},
	}, {
		ID:            "static-before-dynamic",
		Description:   "A claim takes a suitable Available volume of its class, and the provisioner is never asked for a new one.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			class := storageclass.CreateAndSync(t, storageclass.Immediate)
			volume := pv.CreateAvailable(t, class)
			// The controller caches a volume's phase after it has written it, and before it turns to the next volume.
			pv.CreateAvailable(t, t.Name("class"))

			claim := pvc.Create(t, class)

			pvc.ExpectBindsTo(t, claim, volume)
			expectNoAnnotations(t, claim, storagehelpers.AnnStorageProvisioner)
			pv.ExpectCount(t, class, 1)
		},
	}, {
		ID:          "static-name-only-class",
		Description: "A volume and a claim that share a class name bind at once, though no class has that name.",
		Subject:     kubernetes,
		Run: func(t *T) {
			class := &storagev1.StorageClass{Name: t.Name("class")}
			volume := pv.CreateAvailable(t, class.Name)

			pvc.ExpectBindsTo(t, pvc.Create(t, class.Name), volume)

			fixtures.Equal(t, "the answer to a read of the class", apierrors.ReasonForError(t.TryGet(class)), "NotFound")
		},
	}}
}

// makeNearMisses makes Available volumes that each differ from a suitable one in one way, which ends its name.
func makeNearMisses(t *T, class string, suits pv.Option) {
	miss := func(how string, differs pv.Option) *corev1.PersistentVolume {
		return pv.CreateAvailable(t, class, suits, differs, func(v *corev1.PersistentVolume) { v.Name += "-" + how })
	}
	miss("too-small", withUnits(t, 1))
	miss("lacks-a-mode", pv.WithAccessModes(corev1.ReadWriteOnce, corev1.ReadWriteMany))
	miss("other-class", func(v *corev1.PersistentVolume) { v.Spec.StorageClassName = t.Name("class") })
	miss("block", func(v *corev1.PersistentVolume) { v.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) })
	miss("lacks-the-label", func(v *corev1.PersistentVolume) { v.Labels = t.Labels() })
	tuned := miss("other-attributes", func(v *corev1.PersistentVolume) {
		v.Spec.VolumeAttributesClassName = new(t.Name("attributes"))
		// Only a CSI volume may have an attributes class.
		v.Spec.Local, v.Spec.CSI = nil, &corev1.CSIPersistentVolumeSource{Driver: storageclass.AbsentProvisioner, VolumeHandle: v.Name}
	})
	if tuned.Spec.VolumeAttributesClassName == nil {
		t.Notef("This cluster has VolumeAttributesClass turned off, so that difference was not tried.")
		t.DeleteAndWait(tuned)
	}
}
