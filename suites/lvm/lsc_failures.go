package lvm

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func expectNoStorageClass(t *T, class *v1alpha1.LocalStorageClass) {
	err := t.TryGet(storageClassOf(class))
	t.Expect(apierrors.IsNotFound(err), "no StorageClass "+class.Name, "a read that ended with %v", err)
}

// failedLocalClass creates a class that must fail with a reason, and get no StorageClass.
func failedLocalClass(t *T, reason string, opts ...classOption) *v1alpha1.LocalStorageClass {
	class := newLocalClass(t, opts...)
	t.Create(class)
	awaitClassFailed(t, class, reason)
	expectReadiness(t, class.Status.Conditions, metav1.ConditionFalse, "ReconcileFailed")
	expectNoStorageClass(t, class)
	return class
}

func lscFailureChecks() []Check {
	return []Check{{
		ID:          "lsc-failed-no-match",
		Description: "A class whose selector matches nothing is Failed until a group matches.",
		Run: func(t *T) {
			class := failedLocalClass(t, "matches no LVMVolumeGroup", byTier(t, metav1.LabelSelectorOpExists))
			createPendingGroup(t, inTier("fast"))
			awaitCreated(t, class)
		},
	}, {
		ID:          "lsc-failed-bad-label",
		Description: "A class whose selector has a value that no label can have is Failed.",
		Run: func(t *T) {
			failedLocalClass(t, "invalid labelSelector", byTier(t, metav1.LabelSelectorOpIn, "two words"))
		},
	}, {
		ID:          "lsc-failed-missing-group",
		Description: "A class that names a missing group is Failed until that group exists.",
		Run: func(t *T) {
			group := newGroup(t, t.Name("node"))
			class := failedLocalClass(t, group.Name+`" does not exist`, inGroups(group))
			t.Create(group)
			awaitCreated(t, class)
		},
	}, {
		ID:          "lsc-failed-missing-pool",
		Description: "A class that names a missing pool is Failed until its group has that pool.",
		Run: func(t *T) {
			group := createPendingGroup(t)
			class := failedLocalClass(t, "has no thin pool", inGroups(group), thinVolumes)
			t.Patch(group, func() { withPool("50%")(group) })
			awaitCreated(t, class)
		},
	}, {
		ID:          "lsc-failed-same-node",
		Description: "A class that chooses two groups on one node is Failed.",
		Run: func(t *T) {
			first := createPendingGroup(t)
			second := newGroup(t, first.Spec.Local.NodeName)
			t.Create(second)
			failedLocalClass(t, "on the same node", inGroups(first, second))
		},
	}, {
		ID:          "lsc-failed-two-pools",
		Description: "A class whose selectors overlap on a group and name different pools is Failed.",
		Run: func(t *T) {
			createPendingGroup(t, inTier("fast"), withPool("40%"), func(group *v1alpha1.LVMVolumeGroup) {
				group.Spec.ThinPools = append(group.Spec.ThinPools, v1alpha1.ThinPool{Name: "other", Size: "40%"})
			})
			failedLocalClass(t, "two thin pools", byTier(t, metav1.LabelSelectorOpIn, "fast"), byTier(t, metav1.LabelSelectorOpExists),
				thinVolumes, func(class *v1alpha1.LocalStorageClass) { class.Spec.LVM.LVMVolumeGroups[1].Thin.PoolName = "other" })
		},
	}, {
		ID:          "lsc-failed-foreign-class",
		Description: "A class whose name another StorageClass has is Failed, and never changes or deletes that one, even if it uses this driver.",
		Run: func(t *T) {
			group := createPendingGroup(t)
			for _, opts := range [][]storageclass.Option{nil, {storageclass.WithProvisioner(storageclass.NoProvisioner)}} {
				foreign := storageclass.New(t, opts...)
				t.Create(foreign)
				version := foreign.ResourceVersion
				class := newLocalClass(t, inGroups(group))
				class.Name = foreign.Name

				t.Create(class)
				awaitClassFailed(t, class, "does not belong")
				t.DeleteAndWait(class)

				t.Get(foreign)
				fixtures.Equal(t, "the other StorageClass's version", foreign.ResourceVersion, version)
			}
		},
	}, {
		ID:          "lsc-failed-update",
		Description: "A failed update leaves the last good StorageClass as it was.",
		Run: func(t *T) {
			group := createPendingGroup(t)
			class := createLocalClass(t, inGroups(group))
			sc := storageClassOf(class)
			t.Get(sc)
			version := sc.ResourceVersion

			t.Patch(class, func() { inGroups(group, newGroup(t, "absent"))(class) })

			awaitClassFailed(t, class, "does not exist")
			t.Get(sc)
			fixtures.Equal(t, "the StorageClass's version", sc.ResourceVersion, version)
		},
	}}
}
