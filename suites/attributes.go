package suites

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func attributesChecks() []Check {
	return []Check{{
		ID:            "attributes-create",
		Description:   "A claim with a VolumeAttributesClass gets a volume of that class, which a pod can use.",
		Subject:       driver,
		Features:      features{feature.VolumeAttributes},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Attributing,
		Run: func(t *T) {
			t = t.Involving(fixtures.Attributing)
			class := createAttributesClass(t)

			claim := newClaim(t, withAttributes(class.Name))

			awaitAttributes(t, claim, class.Name)
			pod := podOn(t, claim)
			files.Put(t, pod).Expect(t, pod)
		},
	}, {
		ID:            "attributes-modify",
		Description:   "A volume in use takes a VolumeAttributesClass, and then another, and keeps its data.",
		Subject:       driver,
		Features:      features{feature.VolumeAttributes},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Modifying,
		Run: func(t *T) {
			t = t.Involving(fixtures.Modifying)
			claim := newClaim(t)
			pod := podOn(t, claim)
			data := files.Put(t, pod)

			modify(t, claim)
			modify(t, claim)

			data.Expect(t, pod)
		},
	}, {
		ID:            "attributes-recover",
		Description:   "A VolumeAttributesClass with an unknown parameter is refused, and the volume then takes a good one.",
		Subject:       driver,
		Features:      features{feature.VolumeAttributes},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := newClaim(t)

			bad := requestAttributes(t, claim, func(class *storagev1.VolumeAttributesClass) {
				class.Parameters = map[string]string{"plimsollUnknownParameter": "true"}
			})

			answer := t.AwaitEventWhere(claim, "the driver's answer for "+bad, func(e *corev1.Event) bool {
				return e.Reason == "VolumeModifyFailed" && !isUncached(e) || e.Reason == "VolumeModifySuccessful"
			}).Object
			t.Expect(answer.Type == corev1.EventTypeWarning, "the unknown parameter to be refused", "%s", answer.Message)
			modify(t.Involving(fixtures.Modifying), claim)
		},
	}, {
		ID:            "attributes-protection",
		Description:   "A VolumeAttributesClass that is deleted stays until the volume that has it is gone.",
		Subject:       kubernetes,
		Features:      features{feature.VolumeAttributes},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			const finalizer = "kubernetes.io/vac-protection"
			t = t.Involving(fixtures.Attributing)
			class := createAttributesClass(t)
			claim := pvc.CreateBound(t, storageclass.Create(t, storageclass.Delete), withAttributes(class.Name))

			t.Delete(class)

			// The controller has acted on a later deletion, so it has seen this one.
			t.DeleteAndWait(createAttributesClass(t))
			expectHeldBy(t, class, finalizer)
			pv.DeleteClaimAndWait(t, claim)
			t.AwaitDeleted(class)
		},
	}, {
		ID:            "stress-attributes",
		Description:   "Many volumes in use are created with one VolumeAttributesClass and take another, all at once.",
		Subject:       driver,
		Features:      features{feature.VolumeAttributes},
		StorageBudget: budget{Claims: 1},
		SizeBudget:    func(r *fixtures.Run) budget { return budget{Claims: stressOf(r.Cluster).ModifyPods} },
		Run: func(t *T) {
			t = t.Involving(fixtures.Attributing).Involving(fixtures.Modifying)
			class, first := storageclass.Create(t), createAttributesClass(t)

			t.Together(stressOf(t.Cluster).ModifyPods, func(t *T, _ int) {
				claim := pvc.CreateBound(t, class, withAttributes(first.Name))
				pod := podOn(t, claim)
				data := files.Put(t, pod)

				modify(t, claim)

				data.Expect(t, pod)
			})
		},
	}}
}

// createAttributesClass creates this check's own copy of the driver's.
func createAttributesClass(t *T, opts ...func(*storagev1.VolumeAttributesClass)) *storagev1.VolumeAttributesClass {
	class := t.Cluster.Driver.AttributesClass.DeepCopy()
	class.ObjectMeta = metav1.ObjectMeta{Name: t.Name("attributes")}
	t.Create(fixtures.Apply(class, opts))
	return class
}

func withAttributes(class string) pvc.Option {
	return func(claim *corev1.PersistentVolumeClaim) { claim.Spec.VolumeAttributesClassName = &class }
}

// modify gives the claim a new copy of the driver's class, and waits until its volume has that.
func modify(t *T, claim *corev1.PersistentVolumeClaim) {
	awaitAttributes(t, claim, requestAttributes(t, claim))
}

// requestAttributes gives the claim a new class, and returns its name once the resizer has turned to the driver. The resizer leaves a
// claim Pending if the class is not yet in its cache, and looks again only when the claim names another. So one alike is kept ready.
func requestAttributes(t *T, claim *corev1.PersistentVolumeClaim, opts ...func(*storagev1.VolumeAttributesClass)) string {
	for class := createAttributesClass(t, opts...).Name; ; {
		spare := createAttributesClass(t, opts...).Name
		t.Patch(claim, func() { withAttributes(class)(claim) })
		answer := t.During(fixtures.Provisioning, claim).AwaitEventWhere(claim, "the resizer's word of "+class, func(e *corev1.Event) bool {
			return strings.HasSuffix(e.Message, " with vac "+class) || isUncached(e) && strings.Contains(e.Message, `"`+class+`"`)
		}).Object
		if !isUncached(answer) {
			return class
		}
		class = spare
	}
}

func isUncached(e *corev1.Event) bool {
	return strings.HasPrefix(e.Message, "VAC ") && strings.HasSuffix(e.Message, " does not exist.")
}

func awaitAttributes(t *T, claim *corev1.PersistentVolumeClaim, class string) {
	t.During(fixtures.Provisioning, claim).Await(claim, "to have the attributes of "+class, func() bool {
		return ptr.Deref(claim.Status.CurrentVolumeAttributesClassName, "") == class && claim.Status.ModifyVolumeStatus == nil
	})
	fixtures.Equal(t, "the volume's VolumeAttributesClass", ptr.Deref(pv.Of(t, claim).Spec.VolumeAttributesClassName, ""), class)
}
