package lvm

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
)

func lscGroupRuleChecks() []Check {
	file := func(name, directory, size string) string {
		return fmt.Sprintf("fileDevices: [{name: %s, directory: %s, size: %s}]", name, directory, size)
	}
	pool := func(fields string) string { return "thinPools: [{name: p, " + fields + "}]" }
	return specChecks(func(t *T) client.Object { return newGroup(t, "absent") }, []specRule{
		refuse("lsc-group-refuse-type", "a group whose type is not Local", "spec.type", "type: Shared", "type: null"),
		refuse("lsc-group-refuse-name", "a name that LVM would not take", "spec.actualVGNameOnTheNode", "actualVGNameOnTheNode: --all", "actualVGNameOnTheNode: a/b"),
		refuse("lsc-group-refuse-size", "a file under 1Gi or over 16Ti", "fileDevices[0].size", file("d", "/a", "1023Mi"), file("d", "/a", "4096"), file("d", "/a", "17Ti")),
		refuse("lsc-group-refuse-directory", "a directory that is not absolute", "fileDevices[0].directory", file("d", "a", "1Gi")),
		refuse("lsc-group-refuse-pool", "a pool whose size or allocationLimit makes no sense", "spec.thinPools[0].",
			pool("size: 101%"), pool("size: big"), pool("size: 0Gi"), pool("size: 1Gi, allocationLimit: lots")),
	}, []specLock{
		{"lsc-group-fixed-node", "move a group to another node", "nodeName is immutable", "", "local: {nodeName: other}"},
		{"lsc-group-fixed-name", "rename a group's volume group", "actualVGNameOnTheNode is immutable", "", "actualVGNameOnTheNode: other"},
		{"lsc-group-fixed-directory", "move a group's file", "directory is immutable", file("d", "/a", "1Gi"), file("d", "/b", "1Gi")},
		{"lsc-group-fixed-files", "take a file from a group", "fileDevices cannot be removed", file("d", "/a", "1Gi"), file("e", "/a", "1Gi")},
		{"lsc-group-fixed-size", "shrink a group's file", "size cannot shrink", file("d", "/a", "2Gi"), file("d", "/a", "1Gi")},
		{"lsc-group-fixed-pools", "take a pool from a group", "thinPools cannot be removed", pool("size: 50%"), "thinPools: null"},
	})
}

func lscGroupChecks() []Check {
	return append(lscGroupRuleChecks(), []Check{{
		ID:          "lsc-group-defaults",
		Description: "A group that no node has taken up is Pending, and a pool's allocationLimit is 150% unless set.",
		Run: func(t *T) {
			group := createPendingGroup(t, withPool("50%"))
			t.Get(group)
			fixtures.Equal(t, "the phase", group.Status.Phase, v1alpha1.GroupPending)
			fixtures.Equal(t, "the allocation limit", group.Spec.ThinPools[0].AllocationLimit, "150%")
		},
	}, {
		ID:          "lsc-group-status",
		Description: "A Ready group reports its size, and its free space falls and rises with a volume.",
		Run: func(t *T) {
			group := createGroup(t)
			expectReadiness(t, group.Status.Conditions, metav1.ConditionTrue, "Reconciled")
			size := group.Status.VGSize.Value()
			t.Expect(size > 1000*mebibyte && size <= 1024*mebibyte, "a size just under 1Gi", "%d", size)

			claim := pvc.CreateBound(t, createLocalClass(t, inGroups(group)).Name, mebibytes(64))
			t.Await(group, "to have 64Mi less free", func() bool { return group.Status.VGFree.Value() == size-64*mebibyte })

			pv.DeleteClaimAndWait(t, claim)
			t.Await(group, "to be all free", func() bool { return group.Status.VGFree.Value() == size })
		},
	}, {
		ID:          "lsc-group-pool-status",
		Description: "A thin pool is ready with device-mapper's thin target. Without it the pool is not ready and says why, and its group is Ready all the same.",
		Run: func(t *T) {
			group := createGroup(t, withPool("50%"))

			fixtures.Equal(t, "the number of pools", len(group.Status.ThinPools), 1)
			pool, offered := group.Status.ThinPools[0], t.Has(thinPools)
			fixtures.Equal(t, "the pool's readiness", pool.Ready, offered)
			fixtures.Equal(t, "ThinPoolsReady", meta.IsStatusConditionTrue(group.Status.Conditions, v1alpha1.ConditionThinPoolsReady), offered)
			if !offered {
				t.Contains("the pool's message", pool.Message, "device-mapper", "dm-thin-pool")
			}
		},
	}, {
		ID:          "lsc-group-in-use",
		Description: "A deleted group stays Terminating while it holds a volume, and goes with the last one.",
		Run: func(t *T) {
			group := createGroup(t)
			claim := pvc.CreateBound(t, createLocalClass(t, inGroups(group)).Name)

			t.Delete(group)

			awaitGroup(t, group, v1alpha1.GroupTerminating)
			t.Contains("Ready's message", readyCondition(t, group.Status.Conditions).Message, "still holds volumes")
			logicalVolume(t, group, claim)
			pv.DeleteClaimAndWait(t, claim)
			t.AwaitDeleted(group)
			fixtures.Equal(t, "what is left of its files", driverSh(t, group, `[ ! -e "$1" ] || ls -A "$1"`, groupDir(group)), "")
		},
	}, {
		ID:          "lsc-group-same-name",
		Description: "Two nodes can each have a volume group of one name, and a second group of that name on one node is NotReady.",
		Features:    features{feature.DriverOnTwoNodes},
		Run: func(t *T) {
			name := t.Name("vg")
			named := func(group *v1alpha1.LVMVolumeGroup) { group.Spec.ActualVGNameOnTheNode = name }
			a, b := createTwoGroups(t, named, named)
			t.Expect(a.Status.VGName != b.Status.VGName, "the real names to differ", "%q twice", a.Status.VGName)

			rival := newGroup(t, a.Spec.Local.NodeName, named)
			t.Create(rival)
			awaitGroup(t, rival, v1alpha1.GroupNotReady)
			t.Contains("Ready's message", readyCondition(t, rival.Status.Conditions).Message, a.Name)

			t.DeleteAndWait(rival)
			pvc.CreateBound(t, createLocalClass(t, inGroups(a)).Name)
		},
	}, {
		ID:          "lsc-group-any-directory",
		Description: "A group works in any directory, which is kept below the driver's own directory.",
		Run: func(t *T) {
			group := createGroup(t, func(group *v1alpha1.LVMVolumeGroup) {
				group.Spec.FileDevices[0].Directory = "/opt/../some files/" + group.Name
			})

			claim := pvc.CreateBound(t, createLocalClass(t, inGroups(group)).Name)

			t.Contains("the backing file", logicalVolume(t, group, claim).Segments[0].File, "/var/lib/plimsoll/root/some files/")
		},
	}}...)
}
