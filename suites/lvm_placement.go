package suites

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/fixtures"
)

// sentTo does to a claim what the scheduler does when it picks the group's node.
func sentTo(group *fixtures.Group) fixtures.ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, fixtures.SelectedNodeAnnotation, group.Spec.Local.NodeName)
	}
}

func expectInGroup(t *T, claim *corev1.PersistentVolumeClaim, group *fixtures.Group) {
	fixtures.Equal(t, "the volume's node", fixtures.NodeOfVolume(t.VolumeOf(claim)), group.Spec.Local.NodeName)
}

func lvmPlacementChecks() []Check {
	small := fixtures.Files("1Gi")
	return []Check{{
		ID:     "lvm-one-worker",
		Proves: "With a group on one worker only, the pod goes to that worker.",
		Run: func(t *T) {
			group, class := classInNewGroup(t, fixtures.LateVolumes)

			pod := t.RunningPod(fixtures.Mount(t.Claim(class)))

			fixtures.Equal(t, "the pod's node", pod.Spec.NodeName, group.Spec.Local.NodeName)
		},
	}, {
		ID:     "lvm-contiguous",
		Proves: "A contiguous claim sent to a group with room only in pieces gets a clear event, and its pod runs on another node, in one segment.",
		Needs:  needs{fixtures.DriverOnTwoNodes},
		Run: func(t *T) {
			pieces, whole := t.TwoGroups(fixtures.Files("1Gi", "1Gi"), fixtures.Files("2Gi"))
			class := t.LocalClass(fixtures.InGroups(pieces, whole), fixtures.ContiguousVolumes, fixtures.LateVolumes)

			claim := t.Claim(class.Name, mebibytes(1536), sentTo(pieces))
			t.AwaitEvent(claim, corev1.EventTypeWarning, "ProvisioningFailed", "contiguous space")
			pod := t.RunningPod(fixtures.Mount(claim))

			fixtures.Equal(t, "the pod's node", pod.Spec.NodeName, whole.Spec.Local.NodeName)
			fixtures.Equal(t, "the number of segments", len(t.LogicalVolume(whole, claim).Segments), 1)
		},
	}, {
		ID:     "lvm-segments",
		Proves: "With device-mapper, a claim that need not be contiguous is made of the pieces that are free.",
		Needs:  needs{fixtures.DeviceMapper},
		Run: func(t *T) {
			group := t.Group(fixtures.Files("1Gi", "1Gi"))

			claim := t.BoundClaim(t.LocalClass(fixtures.InGroups(group)).Name, mebibytes(1536))

			fixtures.Equal(t, "the number of segments", len(t.LogicalVolume(group, claim).Segments), 2)
		},
	}, {
		ID:     "lvm-allowed-topologies",
		Proves: "Immediate claims go only to the nodes that the StorageClass allows.",
		Needs:  needs{fixtures.DriverOnTwoNodes},
		Run: func(t *T) {
			node := t.DriverNodes()[1].Name
			class := t.Class(func(class *storagev1.StorageClass) {
				class.AllowedTopologies = []corev1.TopologySelectorTerm{{
					MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: params.NodeKey, Values: []string{node}}},
				}}
			})

			t.Together(4, func(t *T, _ int) {
				fixtures.Equal(t, "the volume's node", fixtures.NodeOfVolume(t.VolumeOf(t.Claim(class, mebibytes(8)))), node)
			})
		},
	}, {
		ID:       "lvm-copy-follows-source",
		Proves:   "A clone or a restore is made on its source's node, also when late binding sent it to another.",
		Surprise: "The scheduler does not look at a claim's dataSource.",
		Needs:    needs{fixtures.DriverOnTwoNodes, fixtures.Snapshots},
		Run: func(t *T) {
			home, away := t.TwoGroups(small, small)
			immediate := t.LocalClass(fixtures.InGroups(home, away)).Name
			late := t.LocalClass(fixtures.InGroups(home, away), fixtures.LateVolumes).Name
			source := t.BoundClaim(late, mebibytes(8), sentTo(home))

			for _, copyOf := range []fixtures.ClaimOption{fixtures.CloneOf(source), fixtures.RestoreOf(t.ReadySnapshot(source))} {
				expectInGroup(t, t.Claim(immediate, mebibytes(8), copyOf), home)
				expectInGroup(t, t.Claim(late, mebibytes(8), copyOf, sentTo(away)), home)
			}
		},
	}}
}
