package lvm

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/kube"
)

func lvmCapacityChecks() []Check {
	return []Check{{
		ID:          "lvm-overcommit",
		Description: "Of five 3Gi claims at once for one 10Gi group, three get volumes and two wait with an event, until the group grows.",
		Run: func(t *T) {
			group := createGroup(t, withFiles("10Gi"))
			class := createLocalClass(t, inGroups(group)).Name
			claims := make([]*corev1.PersistentVolumeClaim, 5)
			t.Together(len(claims), func(t *T, i int) { claims[i] = pvc.Create(t, class, mebibytes(3072)) })

			var waiting []*corev1.PersistentVolumeClaim
			t.Poll("three claims to be bound", func() (string, bool) {
				waiting = nil
				for _, claim := range claims {
					if t.Get(claim); !kube.IsBound(claim) {
						waiting = append(waiting, claim)
					}
				}
				return fmt.Sprint(len(claims) - len(waiting)), len(waiting) == 2
			})
			for _, claim := range waiting {
				t.AwaitEvent(claim, corev1.EventTypeWarning, "ProvisioningFailed", "no room")
				pvc.ExpectPending(t, claim)
			}

			t.Patch(group, func() { withFiles("10Gi", "10Gi")(group) })
			t.Together(len(waiting), func(t *T, i int) { pvc.AwaitBound(t, waiting[i]) })
		},
	}, {
		ID:          "lvm-capacity",
		Description: "The scheduler is told a group's free space as volumes come and go and as the group grows, and holds back a pod that asks for more.",
		Run: func(t *T) {
			group := createGroup(t)
			class, size := createLocalClass(t, inGroups(group), waitForFirstConsumer).Name, group.Status.VGSize.Value()
			awaitClassCapacity(t, class, size)

			claim := pvc.CreateBound(t, class, mebibytes(512), sentTo(group))
			awaitClassCapacity(t, class, size-512*mebibyte)
			pv.DeleteClaimAndWait(t, claim)
			awaitClassCapacity(t, class, size)

			t.Patch(group, func() { withFiles("2Gi")(group) })
			awaitGroup(t, group, v1alpha1.GroupReady)
			awaitClassCapacity(t, class, size+1024*mebibyte)
			pods.AwaitUnschedulable(t, pods.Create(t, pods.Mount(pvc.Create(t, class, mebibytes(2048)))), "did not have enough free storage")
		},
	}, {
		ID:          "lvm-thin-capacity",
		Description: "A Thin class's capacity is its pool's size times the allocation limit, and not what the pool leaves free in the group.",
		Features:    features{thinPools},
		Run: func(t *T) {
			group := createGroup(t, withPool("896Mi"))
			class := createLocalClass(t, inGroups(group), thinVolumes, waitForFirstConsumer).Name
			awaitClassCapacity(t, class, 1344*mebibyte)

			pvc.CreateBound(t, class, mebibytes(1200), sentTo(group))

			awaitClassCapacity(t, class, 144*mebibyte)
			t.AwaitEvent(pvc.Create(t, class, mebibytes(200), sentTo(group)), corev1.EventTypeWarning, "ProvisioningFailed", "allocation limit")
		},
	}}
}
