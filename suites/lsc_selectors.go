package suites

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/fixtures"
)

const tierLabel = "example.com/tier"

func inTier(tier string) fixtures.GroupOption {
	return func(group *fixtures.Group) { metav1.SetMetaDataLabel(&group.ObjectMeta, tierLabel, tier) }
}

// byTier adds a selector of the check's own groups to a class.
func byTier(t *T, operator metav1.LabelSelectorOperator, tiers ...string) fixtures.LocalOption {
	return func(class *fixtures.LocalClass) {
		class.Spec.LVM.LVMVolumeGroups = append(class.Spec.LVM.LVMVolumeGroups, v1alpha1.GroupChoice{LabelSelector: &v1alpha1.LabelSelector{
			MatchLabels:      t.Labels(),
			MatchExpressions: []v1alpha1.LabelRequirement{{Key: tierLabel, Operator: operator, Values: tiers}},
		}})
	}
}

func lscSelectorChecks() []Check {
	return []Check{{
		ID:     "lsc-selector-operators",
		Proves: "In, NotIn, Exists and DoesNotExist each choose the groups that they should.",
		Run: func(t *T) {
			fast, slow, bare := t.PaperGroup(inTier("fast")), t.PaperGroup(inTier("slow")), t.PaperGroup()

			t.AwaitChosen(t.LocalClass(byTier(t, metav1.LabelSelectorOpIn, "fast")), fast)
			t.AwaitChosen(t.LocalClass(byTier(t, metav1.LabelSelectorOpNotIn, "fast")), slow, bare)
			t.AwaitChosen(t.LocalClass(byTier(t, metav1.LabelSelectorOpExists)), fast, slow)
			t.AwaitChosen(t.LocalClass(byTier(t, metav1.LabelSelectorOpDoesNotExist)), bare)
		},
	}, {
		ID:     "lsc-selector-follows",
		Proves: "A selector is resolved again when a group is added, relabelled or removed.",
		Run: func(t *T) {
			first := t.PaperGroup(inTier("fast"))
			class := t.LocalClass(byTier(t, metav1.LabelSelectorOpIn, "fast"))

			second := t.PaperGroup(inTier("fast"))
			t.AwaitChosen(class, first, second)

			t.Patch(first, func() { inTier("slow")(first) })
			t.AwaitChosen(class, second)
			t.Patch(first, func() { inTier("fast")(first) })
			t.AwaitChosen(class, first, second)

			t.Remove(second)
			t.AwaitChosen(class, first)
		},
	}, {
		ID:     "lsc-selector-overlap",
		Proves: "Selectors that overlap on a group and name the same pool choose it once.",
		Run: func(t *T) {
			group := t.PaperGroup(inTier("fast"), fixtures.WithPool("50%"))

			class := t.LocalClass(byTier(t, metav1.LabelSelectorOpIn, "fast"), byTier(t, metav1.LabelSelectorOpExists), fixtures.ThinVolumes)

			t.AwaitChosen(class, group)
		},
	}}
}
