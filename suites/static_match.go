package suites

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func staticMatchChecks() []Check {
	return []Check{{
		ID:       "static-match",
		Proves:   "A volume that differs from a claim in any one of size, access modes, class, volume mode, attributes class or labels is passed over.",
		Surprise: `Class "" is a class like any other, not a wildcard. Access modes need not be equal: the volume may offer more.`,
		Subject:  kubernetes,
		Run: func(t *T) {
			class, wanted := t.Name("class"), map[string]string{"plimsoll.dev/wanted": "true"}
			suits := func(v *corev1.PersistentVolume) {
				t.OfUnits(2)(v)
				fixtures.Offering(corev1.ReadWriteOnce, corev1.ReadOnlyMany, corev1.ReadWriteMany)(v)
				maps.Copy(v.Labels, wanted)
			}
			makeNearMisses(t, class, suits)

			claim := t.Claim(class, fixtures.Sized(t.Size(2)), fixtures.Modes(corev1.ReadWriteOnce, corev1.ReadOnlyMany),
				func(c *corev1.PersistentVolumeClaim) { c.Spec.Selector = &metav1.LabelSelector{MatchLabels: wanted} })
			classless := t.Claim("")
			awaitClassNotFound(t, claim)
			awaitNothingForClassless(t, classless)
			t.ExpectPending(claim)
			t.ExpectPending(classless)

			match := t.AvailableVolume(class, suits)
			t.NudgeClaim(claim)
			t.ExpectBindsTo(claim, match)
		},
	}, {
		ID:      "static-default-trap",
		Proves:  `Where there is a default class, a claim that leaves its class out misses a classless volume, which a claim of class "" gets.`,
		Subject: kubernetes,
		Needs:   needs{fixtures.DefaultClass},
		Touches: TheDefaultClass,
		Run: func(t *T) {
			class := t.NewestDefaultClass(t.Name("default"))
			volume := t.AvailableVolume("")

			trapped := t.Claim("", fixtures.LeavingClassOut)

			fixtures.Equal(t, "the claim's class", fixtures.ClassNameOf(trapped), class.Name)
			awaitHandedOver(t, trapped)
			t.ExpectPending(trapped)
			t.ExpectBindsTo(t.Claim(""), volume)
		},
	}, {
		ID:      "static-best-fit",
		Proves:  "Of the volumes with the fewest spare access modes, a claim gets the smallest that is big enough.",
		Subject: kubernetes,
		Run: func(t *T) {
			class := t.Name("class")
			t.AvailableVolume(class, t.OfUnits(1))
			t.AvailableVolume(class, t.OfUnits(5))
			best := t.AvailableVolume(class, t.OfUnits(3))
			t.AvailableVolume(class, t.OfUnits(4))
			// The exact size, but in a group of modes that is searched later.
			t.AvailableVolume(class, t.OfUnits(2), fixtures.Offering(corev1.ReadWriteOnce, corev1.ReadOnlyMany))

			claim := t.Claim(class, fixtures.Sized(t.Size(2)))

			t.ExpectBindsTo(claim, best)
			fixtures.Equal(t, "the claim's capacity in bytes", claim.Status.Capacity.Storage().Value(), 3*t.Unit.Value())
		},
	}, {
		ID:      "static-before-dynamic",
		Proves:  "A claim takes a suitable Available volume of its class, and the provisioner is never asked for a new one.",
		Subject: kubernetes,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			class := t.KnownClass()
			volume := t.AvailableVolume(class)

			claim := t.Claim(class)

			t.ExpectBindsTo(claim, volume)
			t.ExpectNoAnnotations(claim, fixtures.ProvisionerAnnotation)
			t.ExpectVolumeCount(class, 1)
		},
	}, {
		ID:      "static-name-only-class",
		Proves:  "A volume and a claim that share a class name bind at once, though no class has that name.",
		Subject: kubernetes,
		Run: func(t *T) {
			class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: t.Name("class")}}
			volume := t.AvailableVolume(class.Name)

			t.ExpectBindsTo(t.Claim(class.Name), volume)

			fixtures.Equal(t, "the answer to a read of the class", apierrors.ReasonForError(t.TryGet(class)), "NotFound")
		},
	}}
}

// makeNearMisses makes Available volumes that each differ from a suitable one in one way, which ends its name.
func makeNearMisses(t *T, class string, suits fixtures.VolumeOption) {
	miss := func(how string, differs fixtures.VolumeOption) *corev1.PersistentVolume {
		return t.AvailableVolume(class, suits, differs, func(v *corev1.PersistentVolume) { v.Name += "-" + how })
	}
	miss("too-small", t.OfUnits(1))
	miss("lacks-a-mode", fixtures.Offering(corev1.ReadWriteOnce, corev1.ReadWriteMany))
	miss("other-class", func(v *corev1.PersistentVolume) { v.Spec.StorageClassName = t.Name("class") })
	miss("block", func(v *corev1.PersistentVolume) { v.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) })
	miss("lacks-the-label", func(v *corev1.PersistentVolume) { v.Labels = t.Labels() })
	tuned := miss("other-attributes", func(v *corev1.PersistentVolume) {
		v.Spec.VolumeAttributesClassName = new(t.Name("attributes"))
		// Only a CSI volume may have an attributes class.
		v.Spec.Local, v.Spec.CSI = nil, &corev1.CSIPersistentVolumeSource{Driver: fixtures.AbsentProvisioner, VolumeHandle: v.Name}
	})
	if tuned.Spec.VolumeAttributesClassName == nil {
		t.Notef("This cluster has VolumeAttributesClass turned off, so that difference was not tried.")
		t.Remove(tuned)
	}
}
