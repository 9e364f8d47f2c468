package suites

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func bindingClassChecks() []Check {
	return []Check{{
		ID:          "binding-class-defaults",
		Description: "A class that sets only its provisioner binds at once, deletes its volumes and allows no expansion.",
		Subject:     kubernetes,
		Run: func(t *T) {
			class := &storagev1.StorageClass{Provisioner: storageclass.AbsentProvisioner}

			t.Create(class)

			t.Expect(class.VolumeBindingMode != nil && class.ReclaimPolicy != nil, "the class to be given a mode and a policy", "%v", class)
			fixtures.Equal(t, "the binding mode", *class.VolumeBindingMode, storagev1.VolumeBindingImmediate)
			fixtures.Equal(t, "the reclaim policy", *class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
			t.Expect(class.AllowVolumeExpansion == nil || !*class.AllowVolumeExpansion, "expansion to be off", "it on")
		},
	}, {
		ID:          "binding-class-immutable",
		Description: "A class's provisioner, parameters, reclaim policy and binding mode cannot be changed.",
		Note:        "To move a class to WaitForFirstConsumer or to Retain, delete it and make it anew.",
		Subject:     kubernetes,
		Run: func(t *T) {
			class := storageclass.New(t, unserved)
			t.Create(class)
			refused := func(field string, change func()) {
				t.Refused("a change of "+field, t.TryPatch(class, change), field+": ")
			}

			refused("provisioner", func() { class.Provisioner = storageclass.NoProvisioner })
			refused("parameters", func() { class.Parameters = map[string]string{"type": "other"} })
			refused("reclaimPolicy", func() { storageclass.Retain(class) })
			refused("volumeBindingMode", func() { storageclass.WaitForFirstConsumer(class) })
		},
	}, {
		ID:            "binding-class-idle",
		Description:   "No volume is made for a class until a claim asks for one.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			idle, used := storageclass.Create(t), storageclass.Create(t)

			// A provisioner that has served the later class has seen the earlier one.
			pvc.CreateBound(t, used)

			pv.ExpectCount(t, used, 1)
			pv.ExpectCount(t, idle, 0)
		},
	}, {
		ID:            "binding-class-arrives",
		Description:   "A claim that was made before its class is provisioned once the class exists.",
		Subject:       kubernetes,
		StorageBudget: budget{Claims: 1},
		ExtraTimeout:  binderResync,
		Run: func(t *T) {
			class := storageclass.New(t)
			claim := pvc.Create(t, class.Name)
			awaitClassNotFound(t, claim)

			t.Create(class)

			pvc.Provision(t.WithExtraTimeout(binderResync), claim)
			fixtures.Equal(t, "the volume's class", pv.Of(t, claim).Spec.StorageClassName, class.Name)
		},
	}, {
		ID:           "binding-default-class",
		Description:  "A claim that leaves its class out gets the newest default, even one made after it, and then keeps that class.",
		Subject:      kubernetes,
		Features:     features{feature.DefaultClass},
		Exclusive:    DefaultClass,
		ExtraTimeout: binderResync,
		Run: func(t *T) {
			awaitNoDefaultClass(t)
			early, classless := pvc.Create(t, "", pvc.WithoutClass), pvc.Create(t, "")
			awaitNothingForClassless(t, early)

			older := createDefaultClass(t, t.Name("default"))
			t.WithExtraTimeout(binderResync).Await(early, "to be given a class", func() bool { return early.Spec.StorageClassName != nil })

			// A tie in age goes to the first name, so this one can win only by being newer.
			awaitLaterSecond(t, older)
			newer := createDefaultClass(t, older.Name+"-newer")
			fixtures.Equal(t, "a new claim's class", pvc.ClassName(pvc.Create(t, "", pvc.WithoutClass)), newer.Name)

			// The controller takes claims in turn, so it has been through these two when it reaches the third.
			pvc.Touch(t, early)
			pvc.Touch(t, classless)
			awaitHandedOver(t, pvc.Create(t, newer.Name))
			t.Get(early)
			t.Get(classless)
			fixtures.Equal(t, "the early claim's class", pvc.ClassName(early), older.Name)
			fixtures.Equal(t, "the class of the claim that asked for none", pvc.ClassName(classless), "")
		},
	}}
}
