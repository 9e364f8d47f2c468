package suites

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plimsoll/plimsoll/fixtures"
)

func volumePlacementChecks() []Check {
	const mostZones = 3
	return []Check{{
		ID:      "volume-topology",
		Proves:  "In up to three zones, the driver reports a node's true zone, and a volume made for that node admits it.",
		Subject: driver,
		Needs:   needs{fixtures.CSI, fixtures.Topology},
		Holds:   holds{Claims: mostZones},
		Run: func(t *T) {
			nodes, class := t.DriverNodes(), t.Class(fixtures.Late)
			slices.SortStableFunc(nodes, func(a, b fixtures.Node) int { return cmp.Compare(a.Zone, b.Zone) })
			nodes = slices.CompactFunc(nodes, func(a, b fixtures.Node) bool { return a.Zone == b.Zone })
			t.Expect(len(nodes) > 0, "a node that runs the driver", "none")

			t.Together(min(len(nodes), mostZones), func(t *T, i int) {
				// The annotation stands in for the scheduler, so no pod is needed.
				volume := t.VolumeOf(t.Claim(class, func(claim *corev1.PersistentVolumeClaim) {
					claim.Annotations = map[string]string{fixtures.SelectedNodeAnnotation: nodes[i].Name}
				}))

				expectTrueTopology(t, volume.Spec.CSI.Driver, nodes[i])
				t.ExpectAdmits(volume, nodes[i])
			})
		},
	}, {
		ID:      "volume-capacity",
		Proves:  "The driver publishes room for a new late-binding class on a node that it serves, and withdraws it when the class goes.",
		Subject: driver,
		Needs:   needs{fixtures.Capacity},
		Run: func(t *T) {
			class := t.NewClass(fixtures.Late)

			t.Create(class)
			t.Poll("a CSIStorageCapacity with room for "+t.Unit.String()+" on one of the driver's nodes", func() (string, bool) {
				published := capacitiesOfClass(t, class)
				return fmt.Sprintf("%d for the class", len(published)),
					slices.ContainsFunc(published, func(c storagev1.CSIStorageCapacity) bool { return offersRoom(t, c) })
			})

			t.Remove(class)
			t.Poll("no CSIStorageCapacity for the deleted class", func() (string, bool) {
				left := len(capacitiesOfClass(t, class))
				return fmt.Sprint(left), left == 0
			})
		},
	}}
}

// expectTrueTopology expects the node to carry each of the driver's topology keys, and any for a zone to hold the node's.
func expectTrueTopology(t *T, driverName string, node fixtures.Node) {
	registered := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: node.Name}}
	t.Get(registered)
	at := slices.IndexFunc(registered.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == driverName })
	t.Expect(at >= 0 && len(registered.Spec.Drivers[at].TopologyKeys) > 0,
		"CSINode "+node.Name+" to list topology keys for "+driverName, "%v", registered.Spec.Drivers)

	nodeLabels := t.NodeObject(node.Name).Labels
	for _, key := range registered.Spec.Drivers[at].TopologyKeys {
		value, ok := nodeLabels[key]
		t.Expect(ok, "node "+node.Name+" to have the label "+key, "none")
		// Some drivers leave their key empty on a node that is in no zone of theirs.
		if strings.HasSuffix(key, "/zone") && value != "" && node.Zone != "" {
			fixtures.Equal(t, key+" of node "+node.Name, value, node.Zone)
		}
	}
}

func capacitiesOfClass(t *T, class *storagev1.StorageClass) []storagev1.CSIStorageCapacity {
	var list storagev1.CSIStorageCapacityList
	t.Must(t.Client.List(t.Ctx, &list), "list CSIStorageCapacity objects")
	return slices.DeleteFunc(list.Items, func(c storagev1.CSIStorageCapacity) bool { return c.StorageClassName != class.Name })
}

// offersRoom reports whether the scheduler would find room for an ordinary claim in capacity, on one of the driver's nodes.
func offersRoom(t *T, capacity storagev1.CSIStorageCapacity) bool {
	largest := cmp.Or(capacity.MaximumVolumeSize, capacity.Capacity)
	selector, err := metav1.LabelSelectorAsSelector(capacity.NodeTopology)
	t.Must(err, "read the topology of CSIStorageCapacity "+capacity.Name)
	return largest != nil && largest.Cmp(t.Unit) >= 0 && slices.ContainsFunc(t.DriverNodes(), func(node fixtures.Node) bool {
		return selector.Matches(labels.Set(t.NodeObject(node.Name).Labels))
	})
}
