package suites

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func bindingClassChecks() []Check {
	return []Check{{
		ID:      "binding-class-defaults",
		Proves:  "A class that sets only its provisioner binds at once, deletes its volumes and allows no expansion.",
		Subject: kubernetes,
		Run: func(t *T) {
			class := &storagev1.StorageClass{Provisioner: fixtures.AbsentProvisioner}

			t.Create(class)

			t.Expect(class.VolumeBindingMode != nil && class.ReclaimPolicy != nil, "the class to be given a mode and a policy", "%v", class)
			fixtures.Equal(t, "the binding mode", *class.VolumeBindingMode, storagev1.VolumeBindingImmediate)
			fixtures.Equal(t, "the reclaim policy", *class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
			t.Expect(class.AllowVolumeExpansion == nil || !*class.AllowVolumeExpansion, "expansion to be off", "it on")
		},
	}, {
		ID:       "binding-class-immutable",
		Proves:   "A class's provisioner, parameters, reclaim policy and binding mode cannot be changed.",
		Surprise: "To move a class to late binding or to Retain, delete it and make it anew.",
		Subject:  kubernetes,
		Run: func(t *T) {
			class := t.NewClass(unserved)
			t.Create(class)
			refused := func(field string, change func()) {
				t.Refused("a change of "+field, t.TryPatch(class, change), field+": ")
			}

			refused("provisioner", func() { class.Provisioner = fixtures.NoProvisioner })
			refused("parameters", func() { class.Parameters = map[string]string{"type": "other"} })
			refused("reclaimPolicy", func() { fixtures.Retain(class) })
			refused("volumeBindingMode", func() { fixtures.Late(class) })
		},
	}, {
		ID:      "binding-class-idle",
		Proves:  "No volume is made for a class until a claim asks for one.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			idle, used := t.Class(), t.Class()

			// A provisioner that has served the later class has seen the earlier one.
			t.BoundClaim(used)

			t.ExpectVolumeCount(used, 1)
			t.ExpectVolumeCount(idle, 0)
		},
	}, {
		ID:      "binding-class-arrives",
		Proves:  "A claim that was made before its class is provisioned once the class exists.",
		Subject: kubernetes,
		Holds:   holds{Claims: 1},
		Takes:   fixtures.BinderResync,
		Run: func(t *T) {
			class := t.NewClass()
			claim := t.Claim(class.Name)
			awaitClassNotFound(t, claim)

			t.Create(class)

			t.Allowing(fixtures.BinderResync).AwaitBound(claim)
			fixtures.Equal(t, "the volume's class", t.VolumeOf(claim).Spec.StorageClassName, class.Name)
		},
	}, {
		ID:      "binding-default-class",
		Proves:  "A claim that leaves its class out gets the newest default, even one made after it, and then keeps that class.",
		Subject: kubernetes,
		Needs:   needs{fixtures.DefaultClass},
		Touches: TheDefaultClass,
		Takes:   fixtures.BinderResync,
		Run: func(t *T) {
			t.AwaitNoDefaultClass()
			early, classless := t.Claim("", fixtures.LeavingClassOut), t.Claim("")
			awaitNothingForClassless(t, early)

			older := t.NewestDefaultClass(t.Name("default"))
			t.Allowing(fixtures.BinderResync).Await(early, "to be given a class", func() bool { return early.Spec.StorageClassName != nil })

			// A tie in age goes to the first name, so this one can win only by being newer.
			t.AwaitYoungerThan(older)
			newer := t.NewestDefaultClass(older.Name + "-newer")
			fixtures.Equal(t, "a new claim's class", fixtures.ClassNameOf(t.Claim("", fixtures.LeavingClassOut)), newer.Name)

			// The controller takes claims in turn, so it has been through these two when it reaches the third.
			t.NudgeClaim(early)
			t.NudgeClaim(classless)
			awaitHandedOver(t, t.Claim(newer.Name))
			t.Get(early)
			t.Get(classless)
			fixtures.Equal(t, "the early claim's class", fixtures.ClassNameOf(early), older.Name)
			fixtures.Equal(t, "the class of the claim that asked for none", fixtures.ClassNameOf(classless), "")
		},
	}}
}
