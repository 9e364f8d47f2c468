package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
)

// step is one thing that happens to an object on its way to being bound.
type step[O client.Object] struct {
	// Text completes "expected x ...", as in "to be Bound".
	Text string
	Done func(O) bool
}

// expectSteps waits for each step, and expects each to first show in a later version than the one before.
func expectSteps[O client.Object](t *T, h *fixtures.History[O], name string, steps ...step[O]) {
	previous := -1
	for i, step := range steps {
		h.First(t, name, step.Text, step.Done)
		version := slices.IndexFunc(h.Of(name), func(c fixtures.Change[O]) bool { return step.Done(c.Object) })
		if version <= previous {
			t.Failf(name+" "+steps[i-1].Text+", and only later "+step.Text, "them in versions %d and %d", previous+1, version+1)
		}
		previous = version
	}
}

// annotatedWith is the step in which a claim gets an annotation.
func annotatedWith(key string) step[*corev1.PersistentVolumeClaim] {
	return step[*corev1.PersistentVolumeClaim]{"to have " + key, func(c *corev1.PersistentVolumeClaim) bool { return c.Annotations[key] != "" }}
}

// claimPhase is the step in which a claim reaches a phase.
func claimPhase(phase corev1.PersistentVolumeClaimPhase) step[*corev1.PersistentVolumeClaim] {
	return step[*corev1.PersistentVolumeClaim]{"to be " + string(phase), func(c *corev1.PersistentVolumeClaim) bool { return c.Status.Phase == phase }}
}

// volumePhase is the step in which a volume reaches a phase.
func volumePhase(phase corev1.PersistentVolumePhase) step[*corev1.PersistentVolume] {
	return step[*corev1.PersistentVolume]{"to be " + string(phase), func(v *corev1.PersistentVolume) bool { return v.Status.Phase == phase }}
}
