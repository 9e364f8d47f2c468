package target

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
)

const (
	example = "csi.example.com"
	ebs     = "ebs.csi.aws.com"
)

type features = []feature.Feature

// withDriver has the workers a and b in the east and c in the west, and a tainted node d in the given zone.
func withDriver(t *testing.T, driver Driver, taintedZone string) *Cluster {
	t.Helper()
	cluster := &Cluster{Driver: driver}
	nodes := []corev1.Node{newNode("a", "east"), newNode("b", "east"), newNode("c", "west"), newNode("d", taintedZone, dedicated)}
	if err := cluster.describeNodes(nodes); err != nil {
		t.Fatal(err)
	}
	return cluster
}

func registered(driver, nodes string, keys ...string) (all []storagev1.CSINode) {
	for node := range strings.FieldsSeq(nodes) {
		drivers := []storagev1.CSINodeDriver{{Name: "other.example.com", TopologyKeys: []string{"other"}}, {Name: driver, TopologyKeys: keys}}
		all = append(all, storagev1.CSINode{Name: node, Spec: storagev1.CSINodeSpec{Drivers: drivers}})
	}
	return all
}

// anyOf has one term for each value.
func anyOf(key string, values ...string) (terms []corev1.TopologySelectorTerm) {
	for _, value := range values {
		terms = append(terms, corev1.TopologySelectorTerm{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: key, Values: []string{value}}}})
	}
	return terms
}

func TestWhereTheDriverServes(t *testing.T) {
	const host, zone = corev1.LabelHostname, corev1.LabelTopologyZone
	for name, c := range map[string]struct {
		registered                  []storagev1.CSINode
		taintedZone, nodes, leftOut string
		allowed, usable             []corev1.TopologySelectorTerm
	}{
		"not CSI":                  {nodes: "a b c"},
		"no keys":                  {registered: registered(example, "a b c d"), nodes: "a b c"},
		"a node out of reach":      {registered: registered(example, "a b c d", host), nodes: "a b c", usable: anyOf(host, "a", "b", "c")},
		"no node out of reach":     {registered: registered(example, "a b c", host), nodes: "a b c"},
		"a zone out of reach":      {registered: registered(example, "a b c d", zone), taintedZone: "north", nodes: "a b c", usable: anyOf(zone, "east", "west")},
		"a worker in every zone":   {registered: registered(example, "a b c d", zone), taintedZone: "west", nodes: "a b c"},
		"workers did not register": {registered: registered(example, "a", host), nodes: "a", leftOut: "Nodes b and c are left out, as each has not registered the CSI driver " + example},
		"the class keeps to one zone": {
			registered: registered(example, "a b c d", zone), taintedZone: "north", allowed: anyOf(zone, "east"),
			nodes: "a b", leftOut: "Node c is left out, as it is outside the class's allowedTopologies",
		},
	} {
		cluster := withDriver(t, Driver{Class: &storagev1.StorageClass{Provisioner: example, AllowedTopologies: c.allowed}}, c.taintedZone)
		err := cluster.describeDriver(nil, c.registered)
		if leftOut := strings.Join(cluster.DescribeLeftOut(), " "); err != nil || names(cluster.Driver.Nodes) != c.nodes || !strings.Contains(leftOut, c.leftOut) {
			t.Errorf("%s: got the nodes %q, %q and %v", name, names(cluster.Driver.Nodes), leftOut, err)
		}
		if got := cluster.Driver.UsableTopologies; !reflect.DeepEqual(got, c.usable) {
			t.Errorf("%s: got the topologies %v, want %v", name, got, c.usable)
		}
		if got := cluster.Features.Has(feature.DriverOnTwoNodes); got != (c.nodes != "a") {
			t.Errorf("%s: %s is %t", name, feature.DriverOnTwoNodes, got)
		}
	}
}

func TestADriverThatCannotServeIsRefused(t *testing.T) {
	for provisioner, want := range map[string]string{
		"kubernetes.io/aws-ebs": ebs + ", which is not installed",
		example:                 "serves no worker. Nodes a, b and c are left out, as each has not registered",
	} {
		err := withDriver(t, Driver{Class: &storagev1.StorageClass{Provisioner: provisioner}}, "").describeDriver(nil, registered(example, "d"))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", provisioner, err, want)
		}
	}
}

func TestWhatTheDriverOffers(t *testing.T) {
	waits := new(storagev1.VolumeBindingWaitForFirstConsumer)
	rich := &storagev1.StorageClass{Provisioner: example, AllowVolumeExpansion: new(true)}
	object := []storagev1.CSIDriver{{Name: example, Spec: storagev1.CSIDriverSpec{
		AttachRequired: new(false), StorageCapacity: new(true), FSGroupPolicy: new(storagev1.FileFSGroupPolicy),
	}}}
	for name, c := range map[string]struct {
		driver  Driver
		objects []storagev1.CSIDriver
		nodes   []storagev1.CSINode
		name    string
		// offered is all that is offered. notTried is some of what was not tried, and settled some of the rest.
		offered, notTried, settled features
	}{
		"not CSI, and waits for a pod": {
			driver: Driver{Class: &storagev1.StorageClass{Provisioner: "rancher.io/local-path", VolumeBindingMode: waits}}, name: "rancher.io/local-path",
			offered:  features{feature.MultiplePods},
			notTried: features{feature.ImmediateBinding, feature.Block, feature.Clone, feature.FSGroup},
			settled: features{
				feature.Attach, feature.Capacity, feature.Expansion, feature.OnlineExpansion, feature.Snapshots, feature.VolumeLimits,
				feature.SingleNodeVolume, feature.VolumeMountGroup, feature.InlineVolumes, feature.VolumeAttributes, feature.GroupSnapshots,
			},
		},
		"in-tree": {
			driver: Driver{Class: &storagev1.StorageClass{Provisioner: "kubernetes.io/aws-ebs", VolumeBindingMode: waits}, SnapshotClass: &snapshotv1.VolumeSnapshotClass{}},
			nodes:  registered(ebs, "a b c"), name: ebs,
			offered: features{feature.CSI, feature.MultiplePods, feature.Attach}, notTried: features{feature.Block}, settled: features{feature.Snapshots, feature.Clone},
		},
		"shown": {
			driver: Driver{Class: rich, SnapshotClass: &snapshotv1.VolumeSnapshotClass{}}, objects: object, nodes: registered(example, "a b c", corev1.LabelHostname), name: example,
			offered: features{
				feature.CSI, feature.MultiplePods, feature.ImmediateBinding, feature.Expansion, feature.OfflineExpansion,
				feature.Snapshots, feature.ResizeFromSource, feature.Topology, feature.Capacity, feature.FSGroup,
			},
			notTried: features{feature.OnlineExpansion, feature.ReadWriteMany}, settled: features{feature.Attach},
		},
		"a declaration outweighs what is shown, but for the set-up": {
			driver:  Driver{Class: rich, SnapshotClass: &snapshotv1.VolumeSnapshotClass{}, Declared: sets.New(feature.Block)},
			objects: object, nodes: registered(example, "a b c", corev1.LabelHostname), name: example,
			offered: features{feature.CSI, feature.Block, feature.ImmediateBinding, feature.Capacity}, settled: feature.Capabilities(),
		},
		"declared, and not shown": {
			driver: Driver{Class: &storagev1.StorageClass{Provisioner: example, VolumeBindingMode: waits}, Declared: sets.New(feature.Expansion, feature.ImmediateBinding, feature.Snapshots)},
			nodes:  registered(example, "a b c"), name: example,
			offered: features{feature.CSI, feature.Attach, feature.Expansion, feature.ImmediateBinding}, settled: feature.Capabilities(),
		},
	} {
		cluster := withDriver(t, c.driver, "")
		if err := cluster.describeDriver(c.objects, c.nodes); err != nil || cluster.Driver.Name != c.name {
			t.Errorf("%s: got the driver %q and %v", name, cluster.Driver.Name, err)
		}
		for _, f := range append(feature.Capabilities(), feature.CSI, feature.OnlineExt4, feature.HostPath, feature.Pressure, feature.DefaultClass, feature.NodeExec) {
			if has := cluster.Features.Has(f); has != slices.Contains(c.offered, f) {
				t.Errorf("%s: %s is %t", name, f, has)
			}
		}
		if got := sets.New(cluster.NotTried...); !got.HasAll(c.notTried...) || got.HasAny(slices.Concat(c.offered, c.settled)...) {
			t.Errorf("%s: not tried are %v", name, cluster.NotTried)
		}
	}
}

func TestVolumeLimitsComeFromCSINodes(t *testing.T) {
	nodes := registered(example, "a b c")
	nodes[0].Spec.Drivers[0].Allocatable = &storagev1.VolumeNodeResources{Count: new(int32(9))}
	nodes[1].Spec.Drivers[1].Allocatable = &storagev1.VolumeNodeResources{Count: new(int32(3))}
	nodes[2].Spec.Drivers[1].Allocatable = &storagev1.VolumeNodeResources{}
	for _, c := range []struct {
		declared sets.Set[feature.Feature]
		offered  bool
	}{{nil, true}, {sets.New(feature.Block), false}, {sets.New(feature.VolumeLimits), true}} {
		cluster := withDriver(t, Driver{Class: &storagev1.StorageClass{Provisioner: example}, Declared: c.declared}, "")
		err := cluster.describeDriver(nil, nodes)
		if got := cluster.Driver.VolumeLimits; err != nil || !reflect.DeepEqual(got, map[string]int{"b": 3}) || cluster.Features.Has(feature.VolumeLimits) != c.offered {
			t.Errorf("%v: got %v, %q and %v", c.declared, got, cluster.Features.UnsupportedReason(feature.VolumeLimits), err)
		}
	}
}

func TestRefuseSharedDirectory(t *testing.T) {
	for _, c := range []struct {
		key, value string
		refused    bool
	}{
		{"share", "/exports", false},
		{"subDir", "", false},
		{"subDir", "${pvc.metadata.namespace}/${pvc.metadata.name}", false},
		{"subdir", "${pv.metadata.name}", false},
		{"pathPattern", "{{ .PVName }}", false},
		{"pathPattern", "${.PVC.namespace}-${.PVC.name}", false},
		{"subDir", "data", true},
		{"subdir", "${pvc.metadata.namespace}", true},
		{"pathPattern", "${.PVC.annotations.nfs.io/storage-path}", true},
		{"subPathPattern", "${.PVC.namespace}", true},
	} {
		if err := RefuseSharedDirectory(&storagev1.StorageClass{Parameters: map[string]string{c.key: c.value}}); (err != nil) != c.refused {
			t.Errorf("%s: %q: got %v", c.key, c.value, err)
		}
	}
}
