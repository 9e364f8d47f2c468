package bench

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plimsoll/plimsoll/target"
)

func TestChanceFollowsTheVolumesAffinity(t *testing.T) {
	node := func(name string) target.Node { return target.Node{Labels: labels.Set{"node": name}} }
	places := geography{"a": {node("1"), node("2")}, "b": {node("3")}, "c": {node("4")}, "d": {node("5")}}
	on := func(nodes ...string) *corev1.PersistentVolume {
		return &corev1.PersistentVolume{Spec: corev1.PersistentVolumeSpec{NodeAffinity: &corev1.VolumeNodeAffinity{
			Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: "node", Operator: corev1.NodeSelectorOpIn, Values: nodes},
			}}}},
		}}}
	}
	for want, pv := range map[float64]*corev1.PersistentVolume{0.75: on("2"), 0.5: on("1", "3"), 0: {}} {
		if got := places.chance(pv, []string{"a", "b", "c", "d"}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
