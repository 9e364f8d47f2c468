package suites

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/fixtures"
)

func expectNoStorageClass(t *T, class *fixtures.LocalClass) {
	err := t.TryGet(fixtures.StorageClassOf(class))
	t.Expect(apierrors.IsNotFound(err), "no StorageClass "+class.Name, "a read that ended with %v", err)
}

// failedLocalClass makes a class that must fail with a reason, and get no StorageClass.
func failedLocalClass(t *T, reason string, opts ...fixtures.LocalOption) *fixtures.LocalClass {
	class := t.NewLocalClass(opts...)
	t.Create(class)
	t.AwaitClassFailed(class, reason)
	expectReadiness(t, class.Status.Conditions, metav1.ConditionFalse, "ReconcileFailed")
	expectNoStorageClass(t, class)
	return class
}

func lscFailureChecks() []Check {
	return []Check{{
		ID:     "lsc-failed-no-match",
		Proves: "A class whose selector matches nothing is Failed until a group matches.",
		Run: func(t *T) {
			class := failedLocalClass(t, "matches no LVMVolumeGroup", byTier(t, metav1.LabelSelectorOpExists))
			t.PaperGroup(inTier("fast"))
			t.AwaitCreated(class)
		},
	}, {
		ID:     "lsc-failed-bad-label",
		Proves: "A class whose selector has a value that no label can have is Failed.",
		Run: func(t *T) {
			failedLocalClass(t, "invalid labelSelector", byTier(t, metav1.LabelSelectorOpIn, "two words"))
		},
	}, {
		ID:     "lsc-failed-missing-group",
		Proves: "A class that names a missing group is Failed until that group exists.",
		Run: func(t *T) {
			group := t.NewGroup(t.Name("node"))
			class := failedLocalClass(t, group.Name+`" does not exist`, fixtures.InGroups(group))
			t.Create(group)
			t.AwaitCreated(class)
		},
	}, {
		ID:     "lsc-failed-missing-pool",
		Proves: "A class that names a missing pool is Failed until its group has that pool.",
		Run: func(t *T) {
			group := t.PaperGroup()
			class := failedLocalClass(t, "has no thin pool", fixtures.InGroups(group), fixtures.ThinVolumes)
			t.Patch(group, func() { fixtures.WithPool("50%")(group) })
			t.AwaitCreated(class)
		},
	}, {
		ID:     "lsc-failed-same-node",
		Proves: "A class that chooses two groups on one node is Failed.",
		Run: func(t *T) {
			first := t.PaperGroup()
			second := t.NewGroup(first.Spec.Local.NodeName)
			t.Create(second)
			failedLocalClass(t, "on the same node", fixtures.InGroups(first, second))
		},
	}, {
		ID:     "lsc-failed-two-pools",
		Proves: "A class whose selectors overlap on a group and name different pools is Failed.",
		Run: func(t *T) {
			t.PaperGroup(inTier("fast"), fixtures.WithPool("40%"), func(group *fixtures.Group) {
				group.Spec.ThinPools = append(group.Spec.ThinPools, v1alpha1.ThinPool{Name: "other", Size: "40%"})
			})
			failedLocalClass(t, "two thin pools", byTier(t, metav1.LabelSelectorOpIn, "fast"), byTier(t, metav1.LabelSelectorOpExists),
				fixtures.ThinVolumes, func(class *fixtures.LocalClass) { class.Spec.LVM.LVMVolumeGroups[1].Thin.PoolName = "other" })
		},
	}, {
		ID:     "lsc-failed-foreign-class",
		Proves: "A class whose name another StorageClass has is Failed, and never changes or deletes that one, even if it uses this driver.",
		Run: func(t *T) {
			group := t.PaperGroup()
			for _, opts := range [][]fixtures.ClassOption{nil, {fixtures.ServedBy(fixtures.NoProvisioner)}} {
				foreign := t.NewClass(opts...)
				t.Create(foreign)
				version := foreign.ResourceVersion
				class := t.NewLocalClass(fixtures.InGroups(group))
				class.Name = foreign.Name

				t.Create(class)
				t.AwaitClassFailed(class, "does not belong")
				t.Remove(class)

				t.Get(foreign)
				fixtures.Equal(t, "the other StorageClass's version", foreign.ResourceVersion, version)
			}
		},
	}, {
		ID:     "lsc-failed-update",
		Proves: "A failed update leaves the last good StorageClass as it was.",
		Run: func(t *T) {
			group := t.PaperGroup()
			class := t.LocalClass(fixtures.InGroups(group))
			sc := fixtures.StorageClassOf(class)
			t.Get(sc)
			version := sc.ResourceVersion

			t.Patch(class, func() { fixtures.InGroups(group, t.NewGroup("absent"))(class) })

			t.AwaitClassFailed(class, "does not exist")
			t.Get(sc)
			fixtures.Equal(t, "the StorageClass's version", sc.ResourceVersion, version)
		},
	}}
}
