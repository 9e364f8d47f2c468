package suites

import (
	"fmt"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func groupSnapshotChecks() []Check {
	return []Check{{
		ID:            "snapshot-group",
		Description:   "A group snapshot has a snapshot of each claim, which restores that claim's data.",
		Subject:       driver,
		Features:      features{feature.Snapshots, feature.GroupSnapshots},
		StorageBudget: budget{Claims: 4},
		Owns:          fixtures.GroupSnapshotting,
		Run: func(t *T) {
			t = t.Involving(fixtures.GroupSnapshotting)
			claims, writer := claimsOfOnePod(t, 2)
			texts := writeToEach(t, writer)

			group := snapshots.CreateGroup(t)

			members := snapshots.AwaitMembers(t, group, claims...)
			expectInEach(t, restoreGroup(t, members, writer, claims), texts)
		},
	}, {
		ID:            "snapshot-group-under-writes",
		Description:   "A group snapshot is of one moment across its volumes, or is refused until the writes stop.",
		Subject:       driver,
		Features:      features{feature.Snapshots, feature.GroupSnapshots},
		StorageBudget: budget{Claims: 4},
		Run: func(t *T) {
			t = t.Involving(fixtures.GroupSnapshotting)
			claims, writer := claimsOfOnePod(t, 2)
			across := counter{{"/v0/file", 0}, {"/v1/file", 0}}
			across.start(t, writer)

			group := snapshots.CreateGroup(t)

			t.During(fixtures.GroupSnapshotting, group).Await(group, "to be ready, or refused", func() bool {
				return group.Status != nil && (ptr.Deref(group.Status.ReadyToUse, false) || snapshots.IsRefusal(group.Status.Error))
			})
			across.stop(t, writer)
			across.expectOneMoment(t, restoreGroup(t, snapshots.AwaitMembers(t, group, claims...), writer, claims))
		},
	}, {
		ID:            "stress-group-snapshots",
		Description:   "Of several group snapshots of the same volumes, asked for at once, all become ready and the last restores.",
		Subject:       driver,
		Features:      features{feature.Snapshots, feature.GroupSnapshots},
		StorageBudget: budget{Claims: 2},
		SizeBudget:    func(r *fixtures.Run) budget { return budget{Claims: 2 * stressOf(r.Cluster).GroupPods} },
		Run: func(t *T) {
			t = t.Involving(fixtures.GroupSnapshotting)
			size := stressOf(t.Cluster)
			claims, writer := claimsOfOnePod(t, size.GroupPods)
			texts, members := writeToEach(t, writer), make([][]*snapshotv1.VolumeSnapshot, size.GroupSnapshots)

			t.Together(len(members), func(t *T, i int) { members[i] = snapshots.AwaitMembers(t, snapshots.CreateGroup(t), claims...) })

			expectInEach(t, restoreGroup(t, members[len(members)-1], writer, claims), texts)
		},
	}}
}

// claimsOfOnePod runs a pod with n new claims, at /v0, /v1 and so on.
func claimsOfOnePod(t *T, n int, opts ...pods.Option) (claims []*corev1.PersistentVolumeClaim, pod *corev1.Pod) {
	class := storageclass.Create(t, storageclass.WaitForFirstConsumer)
	for range n {
		claims = append(claims, pvc.Create(t, class))
	}
	return claims, pods.Run(t, append(opts, mountEach(claims))...)
}

func mountEach(claims []*corev1.PersistentVolumeClaim) pods.Option {
	return func(pod *corev1.Pod) {
		for i, claim := range claims {
			pods.MountAt(claim, fmt.Sprint("/v", i))(pod)
		}
	}
}

// writeToEach puts its own text on each of the pod's volumes.
func writeToEach(t *T, pod *corev1.Pod) (texts []string) {
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		texts = append(texts, files.Write(t, pod, mount.MountPath+"/file"))
	}
	return texts
}

func expectInEach(t *T, pod *corev1.Pod, texts []string) {
	for i, text := range texts {
		files.Expect(t, pod, pod.Spec.Containers[0].VolumeMounts[i].MountPath+"/file", text)
	}
}

// restoreGroup runs a pod with a restore of each member, where the sources' pod has its sources.
func restoreGroup(t *T, members []*snapshotv1.VolumeSnapshot, onSources *corev1.Pod, sources []*corev1.PersistentVolumeClaim) *corev1.Pod {
	var restored []*corev1.PersistentVolumeClaim
	for i, member := range members {
		restored = append(restored, pvc.Create(t, pvc.ClassName(sources[i]), pvc.RestoreOf(member)))
	}
	return pods.Run(t, mountEach(restored), pods.Beside(t, onSources))
}
