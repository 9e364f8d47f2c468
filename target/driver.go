package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"
	csitranslation "k8s.io/csi-translation-lib"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/internal/topology"
	"github.com/plimsoll/plimsoll/kube"
)

// registration is what the cluster's objects say of one CSI driver.
type registration struct {
	// object is nil if there is no CSIDriver.
	object *storagev1.CSIDriver
	// nodes has an entry for each node whose kubelet knows the driver.
	nodes map[string]storagev1.CSINodeDriver
}

func (r registration) isCSI() bool { return r.object != nil || len(r.nodes) > 0 }

func (r registration) volumeLimits() map[string]int {
	limits := map[string]int{}
	for name, node := range r.nodes {
		if node.Allocatable != nil && node.Allocatable.Count != nil {
			limits[name] = int(*node.Allocatable.Count)
		}
	}
	return limits
}

// csiName is the provisioner, or the CSI driver that Kubernetes hands its claims to.
func csiName(provisioner string) string {
	if name, err := csitranslation.New().GetCSINameFromInTreeName(provisioner); err == nil {
		return name
	}
	return provisioner
}

// DiscoverDriver finds where the driver of Driver.Class runs, and what it offers. It follows DiscoverNodes.
func (c *Cluster) DiscoverDriver(ctx context.Context, api *kube.Client) error {
	d := &c.Driver
	if d.Class.Provisioner == storagehelpers.NotSupportedProvisioner {
		return fmt.Errorf("StorageClass %s has no provisioner, so there is no driver to test", d.Class.Name)
	}
	var (
		drivers storagev1.CSIDriverList
		nodes   storagev1.CSINodeList
	)
	if err := errors.Join(api.List(ctx, &drivers), api.List(ctx, &nodes), c.findSnapshotClass(ctx, api)); err != nil {
		return err
	}
	return c.describeDriver(drivers.Items, nodes.Items)
}

func (c *Cluster) describeDriver(drivers []storagev1.CSIDriver, nodes []storagev1.CSINode) error {
	d := &c.Driver
	d.Name = csiName(d.Class.Provisioner)
	c.Environment.Provisioner, c.Environment.StorageClass = d.Class.Provisioner, cmp.Or(d.Class.Name, "(the driver file's)")
	r := registration{nodes: map[string]storagev1.CSINodeDriver{}}
	if i := slices.IndexFunc(drivers, func(driver storagev1.CSIDriver) bool { return driver.Name == d.Name }); i >= 0 {
		r.object = &drivers[i]
	}
	for _, node := range nodes {
		if i := slices.IndexFunc(node.Spec.Drivers, func(driver storagev1.CSINodeDriver) bool { return driver.Name == d.Name }); i >= 0 {
			r.nodes[node.Name] = node.Spec.Drivers[i]
		}
	}
	if d.Name != d.Class.Provisioner {
		if !r.isCSI() {
			return fmt.Errorf("the claims of StorageClass %s go to the CSI driver %s, which is not installed", d.Class.Name, d.Name)
		}
		c.Features.MarkUnsupported("Kubernetes neither snapshots nor clones a volume of the in-tree plugin "+d.Class.Provisioner,
			feature.Snapshots, feature.GroupSnapshots, feature.Clone, feature.ResizeFromSource)
	}
	d.VolumeLimits = r.volumeLimits()
	c.describeCapabilities(r)
	return c.describeDriverNodes(r)
}

func (c *Cluster) describeDriverNodes(r registration) error {
	d := &c.Driver
	for _, node := range c.Workers {
		switch _, registered := r.nodes[node.Name]; {
		case r.isCSI() && !registered:
			c.LeftOut = append(c.LeftOut, LeftOutNode{node.Name, "has not registered the CSI driver " + d.Name})
		case !topology.Allows(d.Class.AllowedTopologies, node.Labels):
			c.LeftOut = append(c.LeftOut, LeftOutNode{node.Name, "is outside the class's allowedTopologies"})
		default:
			d.Nodes = append(d.Nodes, node)
		}
	}
	if len(d.Nodes) == 0 {
		return fmt.Errorf("%s serves no worker. %s", d.Name, strings.Join(c.DescribeLeftOut(), " "))
	}
	c.Features.AddIf(len(d.Nodes) > 1, "the driver serves one node", feature.DriverOnTwoNodes)
	d.UsableTopologies = c.usableTopologies(r)
	return nil
}

// usableTopologies lists the topology segments of the driver's workers, if the driver also serves a segment that has none of them.
func (c *Cluster) usableTopologies(r registration) (terms []corev1.TopologySelectorTerm) {
	for _, node := range c.Driver.Nodes {
		var term corev1.TopologySelectorTerm
		for _, key := range r.nodes[node.Name].TopologyKeys {
			term.MatchLabelExpressions = append(term.MatchLabelExpressions, corev1.TopologySelectorLabelRequirement{Key: key, Values: []string{node.Labels[key]}})
		}
		if len(term.MatchLabelExpressions) > 0 && (len(terms) == 0 || !topology.Allows(terms, node.Labels)) {
			terms = append(terms, term)
		}
	}
	for _, node := range c.nodes {
		_, registered := r.nodes[node.Name]
		if registered && topology.Allows(c.Driver.Class.AllowedTopologies, node.Labels) && !topology.Allows(terms, node.Labels) {
			return terms
		}
	}
	return nil
}
