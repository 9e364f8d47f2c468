package target

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
)

var (
	dedicated    = corev1.Taint{Key: "dedicated", Value: "x", Effect: corev1.TaintEffectNoSchedule}
	controlPlane = corev1.Taint{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule}
)

func newNode(name, zone string, taints ...corev1.Taint) corev1.Node {
	labels := map[string]string{corev1.LabelOSStable: "linux", corev1.LabelHostname: name, corev1.LabelTopologyZone: zone}
	return corev1.Node{Name: name, Labels: labels, Spec: corev1.NodeSpec{Taints: taints}}
}

func names(nodes []Node) string {
	var all []string
	for _, node := range nodes {
		all = append(all, node.Name)
	}
	return strings.Join(all, " ")
}

func TestDescribeNodes(t *testing.T) {
	cordoned, windows := newNode("b", "west"), newNode("b", "west")
	cordoned.Spec.Unschedulable, windows.Labels[corev1.LabelOSStable] = true, "windows"
	for name, c := range map[string]struct {
		other            corev1.Node
		workers, leftOut string
		twoZones         bool
	}{
		"same zone":     {newNode("b", "east"), "a b", "", false},
		"no zone":       {newNode("b", ""), "a b", "", false},
		"soft taint":    {newNode("b", "west", corev1.Taint{Key: "spot", Effect: corev1.TaintEffectPreferNoSchedule}), "a b", "", true},
		"control plane": {newNode("b", "west", controlPlane), "a", "", false},
		"tainted":       {newNode("b", "west", dedicated), "a", "Node b is left out, as it has the taint dedicated=x:NoSchedule.", false},
		"cordoned":      {cordoned, "a", "Node b is left out, as it is cordoned.", false},
		"windows":       {windows, "a", "Node b is left out, as it does not run Linux.", false},
	} {
		var cluster Cluster
		err := cluster.describeNodes([]corev1.Node{newNode("a", "east"), c.other})
		if leftOut := strings.Join(cluster.DescribeLeftOut(), " "); err != nil || names(cluster.Workers) != c.workers || leftOut != c.leftOut {
			t.Errorf("%s: got the workers %q, %q and %v", name, names(cluster.Workers), leftOut, err)
		}
		if has := cluster.Features.Has; has(feature.TwoNodes) != (c.workers == "a b") || has(feature.TwoZones) != c.twoZones || has(feature.HugePages) {
			t.Errorf("%s: got %+v", name, cluster.Features)
		}
	}
}

func TestAClusterWithNoWorkerIsRefused(t *testing.T) {
	if new(Cluster).describeNodes([]corev1.Node{newNode("a", "", controlPlane), newNode("b", "", dedicated)}) == nil {
		t.Error("it was accepted")
	}
}

func TestDescribeLeftOutGroupsAndShortens(t *testing.T) {
	cluster := Cluster{LeftOut: []LeftOutNode{{"a", "is cordoned"}, {"b", "is cordoned"}}}
	for i := range 12 {
		cluster.LeftOut = append(cluster.LeftOut, LeftOutNode{fmt.Sprint(i), "is far"})
	}
	want := []string{"Nodes a and b are left out, as each is cordoned.", "Nodes 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 and 2 more are left out, as each is far."}
	if got := cluster.DescribeLeftOut(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTolerationsAdmitNodesAndASelectorLeavesThemOut(t *testing.T) {
	cluster := Cluster{
		NodeSelector: map[string]string{corev1.LabelTopologyZone: "west"},
		Tolerations:  []corev1.Toleration{{Key: dedicated.Key, Operator: corev1.TolerationOpExists}},
	}
	err := cluster.describeNodes([]corev1.Node{newNode("a", "east"), newNode("b", "west", dedicated), newNode("c", "west", controlPlane)})
	if leftOut := strings.Join(cluster.DescribeLeftOut(), " "); err != nil || names(cluster.Workers) != "b" || !strings.Contains(leftOut, "a is left out, as it does not match") {
		t.Errorf("got the workers %q, %q and %v", names(cluster.Workers), leftOut, err)
	}
}
