package suites

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func accessChecks() []Check {
	return slices.Concat(accessOnceChecks(), extended(accessSharingChecks()), accessManyChecks())
}

func accessOnceChecks() []Check {
	return []Check{{
		ID:            "access-rwo-same-node",
		Description:   "Two pods on one node can both write to a ReadWriteOnce claim, and each reads what the other wrote.",
		Note:          "Once means one node, not one pod.",
		Subject:       driver,
		Features:      features{feature.MultiplePods},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Sharing,
		Run: func(t *T) {
			t = t.Involving(fixtures.Sharing)
			claim := newClaim(t)
			first := podOn(t, claim)

			second := podOn(t, claim, pods.Beside(t, first))

			expectSharedWrites(t, first, second)
		},
	}, {
		ID:            "access-rwo-other-node",
		Description:   "A pod on a second node cannot start on an attached ReadWriteOnce volume: the attach fails, or the scheduler refuses a volume that is tied elsewhere.",
		Subject:       kubernetes,
		Features:      features{feature.Attach, feature.TwoNodes},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := newClaim(t, forTwoNodes(t))
			volume := pv.Of(t, claim)
			first := pods.Run(t, pods.Mount(claim))
			// A node that may use the volume comes first, as only there is an attach tried.
			other := nodes.OtherThan(first.Spec.NodeName, slices.Concat(pv.Nodes(t, volume), t.Cluster.Workers))[0]

			second := pods.Create(t, pods.Mount(claim), pods.OnNode(other))

			if !other.Reaches(volume) {
				pods.AwaitUnschedulable(t, second, pods.VolumeAffinityConflict...)
				t.Notef("No second node may use the volume, so the scheduler refused the pod.")
				return
			}
			t.Notef("%s", t.AwaitEvent(second, corev1.EventTypeWarning, "FailedAttachVolume").Object.Message)
			t.Get(second)
			fixtures.Equal(t, "the second pod's node", second.Spec.NodeName, other.Name)
			fixtures.Equal(t, "the second pod's phase", second.Status.Phase, corev1.PodPending)
		},
	}, {
		ID:            "access-rwop",
		Description:   "The driver serves a ReadWriteOncePod claim, and a second pod takes it over, with its data, once the first is gone.",
		Subject:       driver,
		Features:      features{feature.ReadWriteOncePod},
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.SinglePodAccess,
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t), pvc.WithAccessModes(corev1.ReadWriteOncePod))
			first := pods.Run(t, pods.Mount(claim))
			text := files.Write(t, first, noteOnVolume)
			second := pods.Create(t, pods.Mount(claim))

			t.DeleteAndWait(first)

			pods.AwaitRunning(t, second)
			files.Expect(t, second, noteOnVolume, text)
		},
	}, {
		ID:          "access-rwop-scheduler",
		Description: "No node takes a second pod on a ReadWriteOncePod claim until the first pod is gone.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := claimOfStaticVolume(t, t.Name("class"), pv.WithAccessModes(corev1.ReadWriteOncePod))
			first := pods.Create(t, pods.Mount(claim))
			pods.AwaitScheduled(t, first)

			second := pods.Create(t, pods.Mount(claim))
			pods.AwaitUnschedulable(t, second, "ReadWriteOncePod access mode already in-use by another pod",
				"PersistentVolumeClaim with the same name and ReadWriteOncePod access mode") // Older wording.

			t.DeleteAndWait(first)
			pods.AwaitScheduled(t, second)
		},
	}, {
		ID:          "access-rwop-preemption",
		Description: "A pod that needs a ReadWriteOncePod claim preempts a pod of lower priority that holds it.",
		Subject:     kubernetes,
		Features:    features{feature.PriorityClasses},
		Run: func(t *T) {
			// The holder is the one out of the ordinary, so that the second pod can preempt nobody else's.
			lowly := &schedulingv1.PriorityClass{Value: -1_000_000}
			t.Create(lowly)
			claim := claimOfStaticVolume(t, t.Name("class"), pv.WithAccessModes(corev1.ReadWriteOncePod))
			holder := pods.New(t, pods.Mount(claim), func(pod *corev1.Pod) { pod.Spec.PriorityClassName = lowly.Name })
			t.Poll("admission to know the PriorityClass", func() (string, bool) {
				err := t.TryCreate(holder)
				return fmt.Sprint(err), err == nil
			})
			pods.AwaitScheduled(t, holder)

			second := pods.Create(t, pods.Mount(claim))

			t.AwaitDeleted(holder)
			pods.AwaitScheduled(t, second)
		},
	}, {
		ID:          "access-rwop-alone",
		Description: "A claim cannot ask for ReadWriteOncePod together with another access mode.",
		Subject:     kubernetes,
		Run: func(t *T) {
			for _, other := range []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce, corev1.ReadWriteMany, corev1.ReadOnlyMany} {
				err := t.TryCreate(pvc.New(t, "", pvc.WithAccessModes(corev1.ReadWriteOncePod, other)))

				t.Refused("ReadWriteOncePod with "+string(other), err, "may not use ReadWriteOncePod with other access modes")
			}
		},
	}}
}

// expectSharedWrites expects each pod to read what the other writes.
func expectSharedWrites(t *T, first, second *corev1.Pod) {
	files.Put(t, first).Expect(t, second)
	files.Put(t, second).Expect(t, first)
}
