package suites

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/target"
)

func volumePlacementChecks() []Check {
	const mostZones = 3
	return []Check{{
		ID:            "volume-topology",
		Description:   "In up to three zones, a node carries the driver's topology keys, and a volume made for that node admits it.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.Topology},
		StorageBudget: budget{Claims: mostZones},
		Run: func(t *T) {
			class, perZone := storageclass.Create(t, storageclass.WaitForFirstConsumer), slices.Clone(t.Cluster.Driver.Nodes)
			slices.SortStableFunc(perZone, func(a, b target.Node) int { return cmp.Compare(a.Zone, b.Zone) })
			perZone = slices.CompactFunc(perZone, func(a, b target.Node) bool { return a.Zone == b.Zone })

			t.Together(min(len(perZone), mostZones), func(t *T, i int) {
				volume := pv.Of(t, pvc.Create(t, class, pvc.WithSelectedNode(perZone[i].Name)))

				expectTopologyLabels(t, perZone[i])
				pv.ExpectAdmits(t, volume, perZone[i])
			})
		},
	}, {
		ID:          "volume-capacity",
		Description: "The driver publishes room for a new WaitForFirstConsumer class on a node that it serves, and withdraws it when the class goes.",
		Subject:     driver,
		Features:    features{feature.Capacity},
		Run: func(t *T) {
			class := storageclass.New(t, storageclass.WaitForFirstConsumer)

			t.Create(class)
			t.Poll("a CSIStorageCapacity with room for "+t.ClaimSize.String()+" on one of the driver's nodes", func() (string, bool) {
				published := capacitiesOfClass(t, class)
				return fmt.Sprintf("%d for the class", len(published)),
					slices.ContainsFunc(published, func(c storagev1.CSIStorageCapacity) bool { return offersRoom(t, c) })
			})

			t.DeleteAndWait(class)
			t.Poll("no CSIStorageCapacity for the deleted class", func() (string, bool) {
				left := len(capacitiesOfClass(t, class))
				return fmt.Sprint(left), left == 0
			})
		},
	}}
}

// expectTopologyLabels expects the node to carry each of the driver's topology keys.
func expectTopologyLabels(t *T, node target.Node) {
	driverName := t.Cluster.Driver.Name
	registered := &storagev1.CSINode{Name: node.Name}
	t.Get(registered)
	at := slices.IndexFunc(registered.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == driverName })
	t.Expect(at >= 0 && len(registered.Spec.Drivers[at].TopologyKeys) > 0,
		"CSINode "+node.Name+" to list topology keys for "+driverName, "%v", registered.Spec.Drivers)

	nodeLabels := node.Labels
	for _, key := range registered.Spec.Drivers[at].TopologyKeys {
		value, ok := nodeLabels[key]
		t.Expect(ok, "node "+node.Name+" to have the label "+key, "none")
		// A driver may have zones of its own under its own key.
		if strings.HasSuffix(key, "/zone") && value != node.Zone {
			t.Notef("Node %s is in zone %q, and its %s is %q.", node.Name, node.Zone, key, value)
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
	return largest != nil && largest.Cmp(t.ClaimSize) >= 0 && slices.ContainsFunc(t.Cluster.Driver.Nodes, func(node target.Node) bool {
		return selector.Matches(node.Labels)
	})
}
