package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func accessChecks() []Check { return slices.Concat(accessOnceChecks(), accessManyChecks()) }

func accessOnceChecks() []Check {
	return []Check{{
		ID:       "access-rwo-same-node",
		Proves:   "Two pods on one node can both write to a ReadWriteOnce claim, and each reads what the other wrote.",
		Surprise: "Once means one node, not one pod.",
		Subject:  driver,
		Needs:    needs{fixtures.MultiplePods},
		Holds:    holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())
			first := t.RunningPod(fixtures.Mount(claim))

			second := t.RunningPod(fixtures.Mount(claim), fixtures.OnNode(t.NodeOf(first)))

			expectSharedWrites(t, first, second)
		},
	}, {
		ID:      "access-rwo-other-node",
		Proves:  "A pod on a second node cannot start on an attached ReadWriteOnce volume: the attach fails, or the scheduler refuses a volume that is tied elsewhere.",
		Subject: kubernetes,
		Needs:   needs{fixtures.Attach, fixtures.TwoNodes},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class())
			volume := t.VolumeOf(claim)
			first := t.RunningPod(fixtures.Mount(claim))
			// A node that may use the volume comes first, as only there is an attach tried.
			other := fixtures.OtherThan(first.Spec.NodeName, slices.Concat(t.NodesFor(volume, 2), t.Workers))[0]

			second := t.Pod(fixtures.Mount(claim), fixtures.OnNode(other))

			if !t.Admits(volume, other) {
				t.AwaitUnschedulable(second, fixtures.VolumeAffinityConflict...)
				t.Notef("No second node may use the volume, so the scheduler refused the pod.")
				return
			}
			t.Notef("%s", t.AwaitEvent(second, corev1.EventTypeWarning, "FailedAttachVolume").Object.Message)
			t.Get(second)
			fixtures.Equal(t, "the second pod's node", second.Spec.NodeName, other.Name)
			fixtures.Equal(t, "the second pod's phase", second.Status.Phase, corev1.PodPending)
		},
	}, {
		ID:      "access-rwop",
		Proves:  "No node takes a second pod on a ReadWriteOncePod claim until the first pod is gone.",
		Subject: kubernetes,
		Needs:   needs{fixtures.ReadWriteOncePod},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class(), fixtures.Modes(corev1.ReadWriteOncePod))
			first := t.RunningPod(fixtures.Mount(claim))

			second := t.Pod(fixtures.Mount(claim))
			t.AwaitUnschedulable(second, "ReadWriteOncePod access mode already in-use by another pod",
				"PersistentVolumeClaim with the same name and ReadWriteOncePod access mode") // Older wording.

			t.Remove(first)
			t.AwaitRunning(second)
		},
	}, {
		ID:      "access-rwop-alone",
		Proves:  "A claim cannot ask for ReadWriteOncePod together with another access mode.",
		Subject: kubernetes,
		Run: func(t *T) {
			for _, other := range []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce, corev1.ReadWriteMany, corev1.ReadOnlyMany} {
				err := t.TryCreate(t.NewClaim("", fixtures.Modes(corev1.ReadWriteOncePod, other)))

				t.Refused("ReadWriteOncePod with "+string(other), err, "may not use ReadWriteOncePod with other access modes")
			}
		},
	}}
}

// expectSharedWrites expects each pod to read what the other writes.
func expectSharedWrites(t *T, first, second *corev1.Pod) {
	t.ExpectFile(second, "/data/first", t.Write(first, "/data/first"))
	t.ExpectFile(first, "/data/second", t.Write(second, "/data/second"))
}
