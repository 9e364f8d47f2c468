package target

import (
	"context"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/kube"
)

var listCommand = driverfile.ContainerCommand{Container: "plugin", Command: []string{"ls"}}

func driverPod(name, container string, phase corev1.PodPhase) corev1.Pod {
	return corev1.Pod{
		Name: name, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: container}}}, Status: corev1.PodStatus{Phase: phase},
	}
}

// backend has, by pod, what the command gives. It also has two pods that cannot run it.
type backend map[string]kube.Output

func (b backend) Pods(context.Context, ...kube.PodSelector) ([]corev1.Pod, error) {
	pods := []corev1.Pod{driverPod("controller", "sidecar", corev1.PodRunning), driverPod("new", "plugin", corev1.PodPending)}
	for name := range b {
		pods = append(pods, driverPod(name, "plugin", corev1.PodRunning))
	}
	return pods, nil
}

func (b backend) Exec(_ context.Context, pod *corev1.Pod, _ string, _ ...string) (kube.Output, error) {
	out, runs := b[pod.Name]
	if !runs {
		return out, fmt.Errorf("%s has no such container", pod.Name)
	}
	return out, nil
}

func TestListVolumesJoinsThePodsOutputs(t *testing.T) {
	for want, pods := range map[string]backend{
		"[v1 v2 v3] <nil>": {"a": {Stdout: "v2\r\n\nv1"}, "b": {Stdout: "v3\nv1", Stderr: "noise"}},
		"[] <nil>":         {"a": {}},
		"exited with 2 in pod b: no such directory":                             {"a": {Stdout: "v1"}, "b": {Code: 2, Stderr: "no such directory"}},
		"no running pod of the driver's workloads has a container named plugin": {},
	} {
		if got := fmt.Sprint(volumeLister{ContainerCommand: listCommand, api: pods}.list(t.Context())); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
