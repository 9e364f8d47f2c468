package target

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	storagehelpers "k8s.io/component-helpers/storage/volume"
	"k8s.io/klog/v2"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
)

// Node is a node of the cluster under test.
type Node struct {
	Name string
	// Hostname is the node's kubernetes.io/hostname label.
	Hostname string
	Zone     string
	Labels   labels.Set
	// StatsPeriod is the kubelet's volumeStatsAggPeriod, or its default where that cannot be read.
	StatsPeriod time.Duration
}

// LeftOutNode is a node that gets none of the run's volumes.
type LeftOutNode struct {
	Name string
	// Reason completes "node x ...", as in "is cordoned".
	Reason string
}

// NewNode describes a node, taking its kubelet to have the default settings.
func NewNode(node corev1.Node) Node {
	return Node{Name: node.Name, Hostname: node.Labels[corev1.LabelHostname], Zone: node.Labels[corev1.LabelTopologyZone], Labels: node.Labels, StatsPeriod: time.Minute}
}

// Reaches reports whether the volume's node affinity, if it has one, lets the node use it.
func (n Node) Reaches(volume *corev1.PersistentVolume) bool {
	return storagehelpers.CheckNodeAffinity(volume, n.Labels) == nil
}

// Zones lists the zones of nodes, sorted.
func Zones(nodes []Node) []string {
	zones := sets.New[string]()
	for _, n := range nodes {
		zones.Insert(n.Zone)
	}
	return sets.List(zones.Delete(""))
}

// DiscoverNodes finds the workers, if the user may read nodes.
func (c *Cluster) DiscoverNodes(ctx context.Context, api *kube.Client) error {
	if why := c.Features.UnsupportedReason(feature.NodeStatus); why != "" {
		c.Features.MarkUntestable(why, feature.TwoNodes, feature.TwoZones, feature.Pressure)
		return nil
	}
	var nodes corev1.NodeList
	if err := api.List(ctx, &nodes); err != nil {
		return err
	}
	return c.describeNodes(nodes.Items)
}

func (c *Cluster) describeNodes(nodes []corev1.Node) error {
	c.nodes = nodes
	hugePages, e := false, &c.Environment
	for _, node := range nodes {
		if why := c.refusesPods(node); why != "" {
			// Nobody expects work on a control plane.
			if !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == "node-role.kubernetes.io/control-plane" }) {
				c.LeftOut = append(c.LeftOut, LeftOutNode{node.Name, why})
			}
			continue
		}
		if c.Workers = append(c.Workers, NewNode(node)); len(c.Workers) == 1 {
			e.Kernel, e.Runtime, e.CPUs = node.Status.NodeInfo.KernelVersion, node.Status.NodeInfo.ContainerRuntimeVersion, int(node.Status.Capacity.Cpu().Value())
		}
		hugePages = hugePages || !node.Status.Allocatable.Name("hugepages-2Mi", "").IsZero()
	}
	if len(c.Workers) == 0 {
		return errors.New("no Linux node is ready and free of taints, so no pod can run; see pods.tolerations and pods.nodeSelector in the configuration")
	}
	e.Nodes, e.Zones = len(nodes), len(Zones(c.Workers))
	c.Features.AddIf(len(c.Workers) > 1, "the cluster has one worker", feature.TwoNodes)
	c.Features.AddIf(e.Zones > 1, "the workers are not in two zones", feature.TwoZones)
	c.Features.AddIf(hugePages, "no worker has 2Mi huge pages", feature.HugePages)
	return nil
}

// refusesPods says why the node takes no ordinary Linux pod, or is "" if it does.
func (c *Cluster) refusesPods(node corev1.Node) string {
	switch {
	case node.Labels[corev1.LabelOSStable] != "linux":
		return "does not run Linux"
	case node.Spec.Unschedulable:
		return "is cordoned"
	case !c.NodeSelector.AsSelector().Matches(labels.Set(node.Labels)):
		return "does not match pods.nodeSelector"
	}
	for _, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !schedulinghelpers.TolerationsTolerateTaint(klog.Background(), c.Tolerations, &taint, false) {
			return "has the taint " + taint.ToString()
		}
	}
	return ""
}

// DescribeLeftOut has a sentence for each reason that nodes are left out.
func (c *Cluster) DescribeLeftOut() (sentences []string) {
	const mostNames = 10
	byReason := map[string][]string{}
	for _, node := range c.LeftOut {
		byReason[node.Reason] = append(byReason[node.Reason], node.Name)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		names := byReason[reason]
		if more := len(names) - mostNames; more > 0 {
			names = append(names[:mostNames], fmt.Sprintf("%d more", more))
		}
		sentences = append(sentences, fmt.Sprintf("%s %s %s left out, as %s %s.", english.PluralWord(len(names), "Node", ""),
			english.WordSeries(names, "and"), english.PluralWord(len(names), "is", "are"), english.PluralWord(len(names), "it", "each"), reason))
	}
	return sentences
}

// DiscoverStatsPeriod reads volumeStatsAggPeriod from one worker's kubelet, and takes it for all.
func (c *Cluster) DiscoverStatsPeriod(ctx context.Context, api *kube.Client) error {
	settings, err := kube.KubeletPage[struct {
		KubeletConfig struct{ VolumeStatsAggPeriod metav1.Duration }
	}](ctx, api, c.Workers[0].Name, "configz")
	if err != nil {
		return fmt.Errorf("read the kubelet's settings: %w", err)
	}
	c.SetStatsPeriod(settings.KubeletConfig.VolumeStatsAggPeriod.Duration)
	return nil
}

// SetStatsPeriod records every worker's volumeStatsAggPeriod.
func (c *Cluster) SetStatsPeriod(period time.Duration) {
	for i := range c.Workers {
		c.Workers[i].StatsPeriod = period
	}
	c.Environment.VolumeStatsAggPeriod = period.String()
}
