package clusters

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestMissingRegistration(t *testing.T) {
	const registry, kubelet = "/var/lib/kubelet/plugins_registry/", "/var/lib/kubelet"
	pod := func(node, path string) corev1.Pod {
		volume := corev1.Volume{HostPath: &corev1.HostPathVolumeSource{Path: path}}
		return corev1.Pod{Spec: corev1.PodSpec{NodeName: node, Volumes: []corev1.Volume{{Name: "scratch"}, volume}}}
	}
	on := func(node, driver string) storagev1.CSINode {
		return storagev1.CSINode{Name: node, Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{Name: driver}}}}
	}
	leaving := pod("b", registry)
	leaving.DeletionTimestamp = new(metav1.Now())
	type (
		pods  = []corev1.Pod
		nodes = []storagev1.CSINode
	)
	for name, c := range map[string]struct {
		pods      pods
		csiDriver string
		nodes     nodes
		want      string
	}{
		"not CSI":                  {pods{pod("a", kubelet)}, "other", nodes{on("a", "other")}, ""},
		"registered":               {pods{pod("a", registry), pod("b", registry)}, "", nodes{on("a", "x"), on("b", "x")}, ""},
		"one node is late":         {pods{pod("a", registry), pod("b", registry)}, "x", nodes{on("a", "x")}, "CSI driver x is not registered on b"},
		"under another name":       {pods{pod("b", registry), pod("a", registry)}, "", nodes{on("a", "other")}, "CSI driver x is not registered on a, b"},
		"the kubelet's directory":  {pods{pod("a", kubelet), pod("b", kubelet)}, "x", nodes{on("a", "x")}, "CSI driver x is not registered on b"},
		"a controller that mounts": {pods{pod("a", registry), pod("b", kubelet)}, "x", nodes{on("a", "x")}, ""},
		"no plugin is found":       {nil, "x", nil, "CSI driver x is registered on no node"},
		"pods that leave or wait":  {pods{pod("a", registry), leaving, pod("", registry)}, "x", nodes{on("a", "x")}, ""},
	} {
		if got := missingRegistration("x", c.pods, []storagev1.CSIDriver{{Name: c.csiDriver}}, c.nodes); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
