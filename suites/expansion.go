package suites

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func expansionChecks() []Check { return slices.Concat(expansionGrowthChecks(), expansionRuleChecks()) }

// The rules are the API server's alone. They are tried on static volumes, whose expansion nothing ever finishes.
func expansionRuleChecks() []Check {
	const belowCapacity = "field can not be less than status.capacity"
	return []Check{{
		ID:          "expansion-disallowed",
		Description: "A claim may ask for more only if its class allows expansion, however its volume was made.",
		Subject:     kubernetes,
		Run: func(t *T) {
			class := staticClassThatExpands(t, false)
			claim := claimOfStaticVolume(t, class.Name)

			err := pvc.TryResize(t, claim, t.Size(2))

			t.Refused("a larger request", err, "the storageclass that provisions the pvc must support resize")
			t.Expect(apierrors.IsForbidden(err), "the refusal to be Forbidden", "%s", apierrors.ReasonForError(err))
			t.Patch(class, func() { class.AllowVolumeExpansion = new(true) })
			awaitResizeAdmitted(t, claim, t.Size(2))
		},
	}, {
		ID:          "expansion-unbound",
		Description: "A claim that is not bound cannot ask for more, even if its class allows expansion.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := pvc.Create(t, staticClassThatExpands(t, true).Name)

			err := pvc.TryResize(t, claim, t.Size(2))

			t.Refused("a larger request", err, "spec is immutable after creation", "Only bound persistent volume claims can be expanded")
		},
	}, {
		ID:          "expansion-shrink",
		Description: "A claim's request cannot be lowered to its capacity or below it.",
		Note:        "The API server refuses it outright, so no driver is ever asked.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := claimOfStaticVolume(t, staticClassThatExpands(t, true).Name)

			t.Refused("a request below the capacity", pvc.TryResize(t, claim, halfOf(t.ClaimSize)), belowCapacity, "less than previous value")

			awaitResizeAdmitted(t, claim, t.Size(2))
			t.Refused("a return to the capacity", pvc.TryResize(t, claim, t.ClaimSize), belowCapacity, "less than previous value")
		},
	}, {
		ID:          "expansion-recover",
		Description: "While an expansion is unfinished, the request can be lowered to any size above the claim's capacity.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := claimOfStaticVolume(t, staticClassThatExpands(t, true).Name)
			awaitResizeAdmitted(t, claim, t.Size(3))
			justAbove := resource.NewQuantity(t.ClaimSize.Value()+1, resource.BinarySI)

			pvc.Resize(t, claim, *justAbove)

			fixtures.Equal(t, "the request", claim.Spec.Resources.Requests.Storage().Value(), justAbove.Value())
			fixtures.Equal(t, "the capacity", claim.Status.Capacity.Storage().Value(), t.ClaimSize.Value())
			t.Refused("a return to the capacity", pvc.TryResize(t, claim, t.ClaimSize), belowCapacity)
		},
	}}
}

func staticClassThatExpands(t *T, allowed bool) *storagev1.StorageClass {
	class := storageclass.New(t, staticOnly)
	class.AllowVolumeExpansion = &allowed
	t.Create(class)
	return class
}

// awaitResizeAdmitted resizes the claim once admission, which reads classes from a cache, has seen that its class allows it.
func awaitResizeAdmitted(t *T, claim *corev1.PersistentVolumeClaim, size resource.Quantity) {
	t.Poll("a request of "+size.String()+" to be accepted", func() (string, bool) {
		err := pvc.TryResize(t, claim, size)
		return fmt.Sprint(err), err == nil
	})
}

func halfOf(size resource.Quantity) resource.Quantity {
	return *resource.NewQuantity(size.Value()/2, resource.BinarySI)
}
