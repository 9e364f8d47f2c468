package lvm

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

// sentTo does to a claim what the scheduler does when it picks the group's node.
func sentTo(group *v1alpha1.LVMVolumeGroup) pvc.Option {
	return pvc.WithSelectedNode(group.Spec.Local.NodeName)
}

func expectInGroup(t *T, claim *corev1.PersistentVolumeClaim, group *v1alpha1.LVMVolumeGroup) {
	fixtures.Equal(t, "the volume's node", nodeOfVolume(pv.Of(t, claim)), group.Spec.Local.NodeName)
}

func lvmPlacementChecks() []Check {
	small := withFiles("1Gi")
	return []Check{{
		ID:          "lvm-one-worker",
		Description: "With a group on one worker only, the pod goes to that worker.",
		Run: func(t *T) {
			group, class := classInNewGroup(t, waitForFirstConsumer)

			pod := pods.Run(t, pods.Mount(pvc.Create(t, class)))

			fixtures.Equal(t, "the pod's node", pod.Spec.NodeName, group.Spec.Local.NodeName)
		},
	}, {
		ID:          "lvm-contiguous",
		Description: "A contiguous claim sent to a group with room only in pieces gets a clear event, and its pod runs on another node, in one segment.",
		Features:    features{feature.DriverOnTwoNodes},
		Run: func(t *T) {
			pieces, whole := createTwoGroups(t, withFiles("1Gi", "1Gi"), withFiles("2Gi"))
			class := createLocalClass(t, inGroups(pieces, whole), contiguousVolumes, waitForFirstConsumer)

			claim := pvc.Create(t, class.Name, mebibytes(1536), sentTo(pieces))
			t.AwaitEvent(claim, corev1.EventTypeWarning, "ProvisioningFailed", "contiguous space")
			pod := pods.Run(t, pods.Mount(claim))

			fixtures.Equal(t, "the pod's node", pod.Spec.NodeName, whole.Spec.Local.NodeName)
			fixtures.Equal(t, "the number of segments", len(logicalVolume(t, whole, claim).Segments), 1)
		},
	}, {
		ID:          "lvm-segments",
		Description: "With device-mapper, a claim that need not be contiguous is made of the pieces that are free.",
		Features:    features{deviceMapper},
		Run: func(t *T) {
			group := createGroup(t, withFiles("1Gi", "1Gi"))

			claim := pvc.CreateBound(t, createLocalClass(t, inGroups(group)).Name, mebibytes(1536))

			fixtures.Equal(t, "the number of segments", len(logicalVolume(t, group, claim).Segments), 2)
		},
	}, {
		ID:            "lvm-allowed-topologies",
		Description:   "Immediate claims go only to the nodes that the StorageClass allows.",
		Features:      features{feature.DriverOnTwoNodes},
		StorageBudget: fixtures.StorageBudget{Claims: 4},
		Run: func(t *T) {
			node := t.Cluster.Driver.Nodes[1].Name
			class := storageclass.Create(t, storageclass.Immediate, func(class *storagev1.StorageClass) {
				class.AllowedTopologies = []corev1.TopologySelectorTerm{{
					MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: params.NodeKey, Values: []string{node}}},
				}}
			})

			t.Together(4, func(t *T, _ int) {
				fixtures.Equal(t, "the volume's node", nodeOfVolume(pv.Of(t, pvc.Create(t, class, bench.SmallClaim(t)))), node)
			})
		},
	}, {
		ID:          "lvm-copy-follows-source",
		Description: "A clone or a restore is made on its source's node, also when WaitForFirstConsumer sent it to another.",
		Note:        "The scheduler does not look at a claim's dataSource.",
		Features:    features{feature.DriverOnTwoNodes, feature.Snapshots},
		Run: func(t *T) {
			home, away := createTwoGroups(t, small, small)
			immediate := createLocalClass(t, inGroups(home, away)).Name
			late := createLocalClass(t, inGroups(home, away), waitForFirstConsumer).Name
			source := pvc.CreateBound(t, late, mebibytes(8), sentTo(home))

			for _, copyOf := range []pvc.Option{pvc.CloneOf(source), pvc.RestoreOf(snapshots.CreateReady(t, source))} {
				expectInGroup(t, pvc.Create(t, immediate, mebibytes(8), copyOf), home)
				expectInGroup(t, pvc.Create(t, late, mebibytes(8), copyOf, sentTo(away)), home)
			}
		},
	}}
}
