package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/fixtures"
)

func lvmCapacityChecks() []Check {
	return []Check{{
		ID:     "lvm-overcommit",
		Proves: "Of five 3Gi claims at once for one 10Gi group, three get volumes and two wait with an event, until the group grows.",
		Run: func(t *T) {
			group := t.Group(fixtures.Files("10Gi"))
			class := t.LocalClass(fixtures.InGroups(group)).Name
			claims := make([]*corev1.PersistentVolumeClaim, 5)
			t.Together(len(claims), func(t *T, i int) { claims[i] = t.Claim(class, mebibytes(3072)) })

			var waiting []*corev1.PersistentVolumeClaim
			t.Poll("three claims to be bound", func() (string, bool) {
				waiting = nil
				for _, claim := range claims {
					if t.Get(claim); !fixtures.IsBound(claim) {
						waiting = append(waiting, claim)
					}
				}
				return fmt.Sprint(len(claims) - len(waiting)), len(waiting) == 2
			})
			for _, claim := range waiting {
				t.AwaitEvent(claim, corev1.EventTypeWarning, "ProvisioningFailed", "no room")
				t.ExpectPending(claim)
			}

			t.Patch(group, func() { fixtures.Files("10Gi", "10Gi")(group) })
			t.Together(len(waiting), func(t *T, i int) { t.AwaitBound(waiting[i]) })
		},
	}, {
		ID:     "lvm-capacity",
		Proves: "The scheduler is told a group's free space as volumes come and go and as the group grows, and holds back a pod that asks for more.",
		Run: func(t *T) {
			group := t.Group()
			class, size := t.LocalClass(fixtures.InGroups(group), fixtures.LateVolumes).Name, group.Status.VGSize.Value()
			t.AwaitClassCapacity(class, size)

			claim := t.BoundClaim(class, mebibytes(512), sentTo(group))
			t.AwaitClassCapacity(class, size-512*mebibyte)
			t.Discard(claim)
			t.AwaitClassCapacity(class, size)

			t.Patch(group, func() { fixtures.Files("2Gi")(group) })
			t.AwaitGroup(group, v1alpha1.GroupReady)
			t.AwaitClassCapacity(class, size+1024*mebibyte)
			t.AwaitUnschedulable(t.Pod(fixtures.Mount(t.Claim(class, mebibytes(2048)))), "did not have enough free storage")
		},
	}, {
		ID:     "lvm-thin-capacity",
		Proves: "A Thin class's capacity is its pool's size times the allocation limit, and not what the pool leaves free in the group.",
		Needs:  needs{fixtures.DeviceMapper},
		Run: func(t *T) {
			group := t.Group(fixtures.WithPool("896Mi"))
			class := t.LocalClass(fixtures.InGroups(group), fixtures.ThinVolumes, fixtures.LateVolumes).Name
			t.AwaitClassCapacity(class, 1344*mebibyte)

			t.BoundClaim(class, mebibytes(1200), sentTo(group))

			t.AwaitClassCapacity(class, 144*mebibyte)
			t.AwaitEvent(t.Claim(class, mebibytes(200), sentTo(group)), corev1.EventTypeWarning, "ProvisioningFailed", "allocation limit")
		},
	}}
}
