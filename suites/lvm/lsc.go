package lvm

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/suites"
)

func lscChecks() []Check {
	return slices.Concat(lscClassChecks(), lscRuleChecks(), lscSelectorChecks(), lscFailureChecks(), lscStatusChecks(), lscGroupChecks())
}

func lscClassChecks() []Check {
	return []Check{{
		ID:          "lsc-storage-class",
		Description: "A LocalStorageClass gets a StorageClass of its name and settings that allows expansion, and takes it along when deleted.",
		Run: func(t *T) {
			class := createLocalClass(t, inGroups(createPendingGroup(t)), waitForFirstConsumer, retainedVolumes, xfsVolumes)

			sc := storageClassOf(class)
			t.Get(sc)
			fixtures.Equal(t, "the provisioner", sc.Provisioner, params.DriverName)
			fixtures.Equal(t, "the reclaim policy", *sc.ReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
			fixtures.Equal(t, "the binding mode", *sc.VolumeBindingMode, storagev1.VolumeBindingWaitForFirstConsumer)
			fixtures.Equal(t, "the filesystem", sc.Parameters[params.FSTypeKey], "xfs")
			fixtures.Equal(t, "allowVolumeExpansion", ptr.Deref(sc.AllowVolumeExpansion, false), true)

			t.DeleteAndWait(class)
			expectNoStorageClass(t, class)
		},
	}, {
		ID:          "lsc-default-fs",
		Description: "A class that names no filesystem reads back as ext4.",
		Run: func(t *T) {
			fixtures.Equal(t, "fsType", createLocalClass(t, inGroups(createPendingGroup(t))).Spec.FSType, "ext4")
		},
	}, {
		ID:          "lsc-update",
		Description: "A class's groups and volumeCleanup can change, and its StorageClass follows.",
		Run: func(t *T) {
			a, b := createPendingGroup(t), createPendingGroup(t)
			class := createLocalClass(t, inGroups(a))

			editLocalClass(t, class, inGroups(a, b), withCleanup(params.Discard))

			awaitChosen(t, class, a, b)
			sc := storageClassOf(class)
			t.Get(sc)
			got, err := params.Parse(sc.Parameters)
			t.Must(err, "read the StorageClass's parameters")
			fixtures.Equal(t, "the cleanup", got.Cleanup, params.Discard)
		},
	}, {
		ID:          "lsc-storage-class-restored",
		Description: "A StorageClass that is deleted, or loses allowVolumeExpansion, is put right.",
		Run: func(t *T) {
			sc := storageClassOf(createLocalClass(t, inGroups(createPendingGroup(t))))
			t.Patch(sc, func() { sc.AllowVolumeExpansion = new(false) })
			t.Await(sc, "to allow expansion again", func() bool { return ptr.Deref(sc.AllowVolumeExpansion, false) })

			old := sc.UID
			t.Delete(sc)
			t.Await(sc, "to be made anew", func() bool { return sc.UID != old })
		},
	}, {
		ID:          "lsc-annotations-survive",
		Description: "When the StorageClass is made anew, the user's annotations survive, the default-class one among them.",
		Features:    features{feature.DefaultClass},
		Exclusive:   suites.DefaultClass,
		Run: func(t *T) {
			class := createLocalClass(t, inGroups(createPendingGroup(t)))
			annotations := map[string]string{"storageclass.kubernetes.io/is-default-class": "true", "example.com/team": "storage"}
			sc := storageClassOf(class)
			t.Patch(sc, func() { sc.Annotations = annotations })
			old, want := sc.UID, fmt.Sprint(annotations)

			editLocalClass(t, class, withCleanup(params.Discard))

			t.Get(sc)
			t.Expect(sc.UID != old, "the StorageClass to be made anew", "the old one")
			fixtures.Equal(t, "its annotations", fmt.Sprint(sc.Annotations), want)
		},
	}, {
		ID:          "lsc-largest",
		Description: "A class of 256 names of 253 characters is accepted, and the message about them is cut to 32768 characters.",
		Run: func(t *T) {
			class := newLocalClass(t)
			for i := range 256 {
				name := fmt.Sprintf("%s%03d", strings.Repeat("x", 250), i)
				class.Spec.LVM.LVMVolumeGroups = append(class.Spec.LVM.LVMVolumeGroups, v1alpha1.GroupChoice{Name: name})
			}
			t.Create(class)

			awaitClassFailed(t, class, "does not exist")
			fixtures.Equal(t, "the message's length", len([]rune(readyCondition(t, class.Status.Conditions).Message)), 32768)
		},
	}}
}
