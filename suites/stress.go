package suites

import (
	"cmp"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/target"
)

// stressOf is the driver file's stress options, with what it leaves out kept small enough for the default limits.
func stressOf(c *target.Cluster) driverfile.Stress {
	s := c.Driver.Stress
	return driverfile.Stress{
		Pods: cmp.Or(s.Pods, 5), Restarts: s.Restarts, SnapshotPods: cmp.Or(s.SnapshotPods, 2), Snapshots: cmp.Or(s.Snapshots, 3),
		GroupPods: cmp.Or(s.GroupPods, 2), GroupSnapshots: cmp.Or(s.GroupSnapshots, 3), ModifyPods: cmp.Or(s.ModifyPods, 3),
	}
}

func stressChecks() []Check {
	return []Check{{
		ID:            "stress-claims",
		Description:   "Many claims and their pods, created at once, each keep their own data.",
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		SizeBudget:    func(r *fixtures.Run) budget { return budget{Claims: stressOf(r.Cluster).Pods} },
		Run: func(t *T) {
			class, size := storageclass.Create(t), stressOf(t.Cluster)
			claims, all := make([]*corev1.PersistentVolumeClaim, size.Pods), make([]*corev1.Pod, size.Pods)

			t.Together(size.Pods, func(t *T, i int) {
				claims[i] = pvc.Create(t, class)
				all[i] = podOn(t, claims[i])
			})

			data := expectOwnData(t, all)
			t.Together(size.Pods, func(t *T, i int) {
				for range size.Restarts {
					t.DeleteAndWait(all[i])
					all[i] = podOn(t, claims[i])
					data[i].Expect(t, all[i])
				}
			})
		},
	}, {
		ID:            "stress-pod-churn",
		Description:   "Pods that follow each other on one volume, each starting as the last is deleted, each find what the last wrote.",
		Subject:       driver,
		Features:      features{feature.MultiplePods},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = t.Involving(fixtures.Sharing)
			claim := newClaim(t)
			pod := podOn(t, claim)

			for range 3 {
				data := files.Put(t, pod)
				t.Delete(pod)
				pod = podOn(t, claim, pods.Beside(t, pod))

				data.Expect(t, pod)
			}
		},
	}, {
		ID:            "stress-snapshots",
		Description:   "Many snapshots of several volumes in use, asked for at once, all become ready, and restore their own volume's data.",
		Subject:       driver,
		Profile:       reports.Snapshot,
		Features:      features{feature.Snapshots},
		StorageBudget: budget{Claims: 2},
		SizeBudget:    func(r *fixtures.Run) budget { return budget{Claims: 2 * stressOf(r.Cluster).SnapshotPods} },
		Run: func(t *T) {
			class, snapshotClass, size := storageclass.Create(t), snapshots.CreateClass(t), stressOf(t.Cluster)

			t.Together(size.SnapshotPods, func(t *T, _ int) {
				source, taken := pvc.CreateBound(t, class), make([]*snapshotv1.VolumeSnapshot, size.Snapshots)
				data := files.Put(t, podOn(t, source))
				t.Together(len(taken), func(t *T, i int) {
					taken[i] = snapshots.New(t, snapshotClass, source)
					t.Create(taken[i])
					snapshots.AwaitReady(t, taken[i])
				})

				data.Expect(t, podOn(t, pvc.CreateBound(t, class, pvc.RestoreOf(taken[len(taken)-1]))))
			})
		},
	}}
}
