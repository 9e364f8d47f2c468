package lvm

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
)

const tierLabel = "example.com/tier"

func inTier(tier string) groupOption {
	return func(group *v1alpha1.LVMVolumeGroup) { metav1.SetMetaDataLabel(&group.ObjectMeta, tierLabel, tier) }
}

// byTier adds a selector of the check's own groups to a class.
func byTier(t *T, operator metav1.LabelSelectorOperator, tiers ...string) classOption {
	return func(class *v1alpha1.LocalStorageClass) {
		class.Spec.LVM.LVMVolumeGroups = append(class.Spec.LVM.LVMVolumeGroups, v1alpha1.GroupChoice{LabelSelector: &v1alpha1.LabelSelector{
			MatchLabels:      t.Labels(),
			MatchExpressions: []v1alpha1.LabelRequirement{{Key: tierLabel, Operator: operator, Values: tiers}},
		}})
	}
}

func lscSelectorChecks() []Check {
	return []Check{{
		ID:          "lsc-selector-operators",
		Description: "In, NotIn, Exists and DoesNotExist each choose the groups that they should.",
		Run: func(t *T) {
			fast, slow, bare := createPendingGroup(t, inTier("fast")), createPendingGroup(t, inTier("slow")), createPendingGroup(t)

			awaitChosen(t, createLocalClass(t, byTier(t, metav1.LabelSelectorOpIn, "fast")), fast)
			awaitChosen(t, createLocalClass(t, byTier(t, metav1.LabelSelectorOpNotIn, "fast")), slow, bare)
			awaitChosen(t, createLocalClass(t, byTier(t, metav1.LabelSelectorOpExists)), fast, slow)
			awaitChosen(t, createLocalClass(t, byTier(t, metav1.LabelSelectorOpDoesNotExist)), bare)
		},
	}, {
		ID:          "lsc-selector-follows",
		Description: "A selector is resolved again when a group is added, relabelled or removed.",
		Run: func(t *T) {
			first := createPendingGroup(t, inTier("fast"))
			class := createLocalClass(t, byTier(t, metav1.LabelSelectorOpIn, "fast"))

			second := createPendingGroup(t, inTier("fast"))
			awaitChosen(t, class, first, second)

			t.Patch(first, func() { inTier("slow")(first) })
			awaitChosen(t, class, second)
			t.Patch(first, func() { inTier("fast")(first) })
			awaitChosen(t, class, first, second)

			t.DeleteAndWait(second)
			awaitChosen(t, class, first)
		},
	}, {
		ID:          "lsc-selector-overlap",
		Description: "Selectors that overlap on a group and name the same pool choose it once.",
		Run: func(t *T) {
			group := createPendingGroup(t, inTier("fast"), withPool("50%"))

			class := createLocalClass(t, byTier(t, metav1.LabelSelectorOpIn, "fast"), byTier(t, metav1.LabelSelectorOpExists), thinVolumes)

			awaitChosen(t, class, group)
		},
	}}
}
