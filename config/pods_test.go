package config_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
)

func TestPodsAreWrittenAsKubectlTakesLabelsAndTaints(t *testing.T) {
	c, err := load(t, "version: 1\npods:\n  nodeSelector: pool=db\n  tolerations: [dedicated=db:noschedule, example.com/gpu]")
	want := []corev1.Toleration{
		{Key: "dedicated", Operator: corev1.TolerationOpEqual, Value: "db", Effect: corev1.TaintEffectNoSchedule},
		{Key: "example.com/gpu", Operator: corev1.TolerationOpExists},
	}
	if diff := cmp.Diff(want, c.Pods.Tolerated()); err != nil || diff != "" || c.Pods.Selector().String() != "pool=db" {
		t.Errorf("error %v, selector %s, difference:\n%s", err, c.Pods.Selector(), diff)
	}
}
