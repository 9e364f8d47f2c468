package target

import (
	"fmt"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
)

// onlyDeclared says what to write for each capability that no object shows and no probe tries.
var onlyDeclared = map[feature.Feature]string{
	feature.InlineVolumes:    "InlineVolumes",
	feature.VolumeAttributes: "a VolumeAttributesClass",
	feature.GroupSnapshots:   "a GroupSnapshotClass and the capability groupSnapshot",
	feature.SingleNodeVolume: "the capability singleNodeVolume",
	feature.VolumeMountGroup: "the capability volumeMountGroup",
}

// describeCapabilities offers what the driver file declares, or without one what the cluster's objects show.
func (c *Cluster) describeCapabilities(r registration) {
	d := &c.Driver
	shown, why := c.shownCapabilities(r), "%s was not tried, as no object shows it; `plimsoll probe` writes a driver file that declares it"
	if d.Capabilities = shown; d.Declared != nil {
		// These three are no promises of the driver's, but how it is set up on this cluster.
		d.Capabilities = d.Declared.Union(shown.Intersection(sets.New(feature.Attach, feature.Capacity, feature.ImmediateBinding)))
		why = "the driver does not declare %s"
	}
	c.Features.AddIf(r.isCSI(), d.Name+" is not a CSI driver", feature.CSI)
	if !shown.Has(feature.Attach) && !d.Declared.Has(feature.Attach) {
		c.Features.MarkUnsupported("the driver has no attach step", feature.Attach)
	}
	if !d.Capabilities.Has(feature.Capacity) {
		c.Features.MarkUnsupported("the driver does not publish its capacity", feature.Capacity)
	}
	if !d.Capabilities.Has(feature.Expansion) && d.Declared == nil {
		c.Features.MarkUnsupported("the class does not allow volume expansion", feature.Expansion, feature.OnlineExpansion, feature.OfflineExpansion, feature.NodeExpansion)
	}
	if d.SnapshotClass == nil && (d.Declared == nil || d.Declared.Has(feature.Snapshots)) {
		c.Features.MarkUnsupported("the driver has no VolumeSnapshotClass", feature.Snapshots)
	}
	if !d.Capabilities.Has(feature.VolumeLimits) && d.Declared == nil {
		c.Features.MarkUnsupported("no CSINode gives a limit on the driver's volumes", feature.VolumeLimits)
	}
	for f, keys := range onlyDeclared {
		if !d.Capabilities.Has(f) {
			c.Features.MarkUnsupported("it needs a driver file with "+keys, f)
		}
	}
	for _, f := range feature.Capabilities() {
		if !d.Capabilities.Has(f) && d.Declared == nil && !c.Features.Marked(f) {
			c.NotTried = append(c.NotTried, f)
		}
		c.Features.AddIf(d.Capabilities.Has(f), fmt.Sprintf(why, f), f)
	}
}

func (c *Cluster) shownCapabilities(r registration) sets.Set[feature.Feature] {
	d := &c.Driver
	// Kubernetes promises that pods on one node can share a ReadWriteOnce volume.
	shown := sets.New(feature.MultiplePods)
	show := func(is bool, features ...feature.Feature) {
		if is {
			shown.Insert(features...)
		}
	}
	show(!kube.WaitsForConsumer(d.Class), feature.ImmediateBinding)
	show(ptr.Deref(d.Class.AllowVolumeExpansion, false), feature.Expansion, feature.OfflineExpansion)
	show(d.SnapshotClass != nil, feature.Snapshots, feature.ResizeFromSource)
	show(len(d.VolumeLimits) > 0, feature.VolumeLimits)
	for _, node := range r.nodes {
		show(len(node.TopologyKeys) > 0, feature.Topology)
	}
	var spec storagev1.CSIDriverSpec
	if r.object != nil {
		spec = r.object.Spec
	}
	d.AlwaysAppliesFSGroup = ptr.Deref(spec.FSGroupPolicy, "") == storagev1.FileFSGroupPolicy
	show(r.isCSI() && ptr.Deref(spec.AttachRequired, true), feature.Attach)
	show(ptr.Deref(spec.StorageCapacity, false), feature.Capacity)
	show(d.AlwaysAppliesFSGroup, feature.FSGroup)
	return shown
}
