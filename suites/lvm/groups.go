package lvm

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	storagehelpers "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/owned"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/target"
)

// groupOption edits a group before it is created.
type groupOption = func(*v1alpha1.LVMVolumeGroup)

// newGroup returns, without creating it, a group on one sparse 1Gi file, in a directory of its own.
func newGroup(t *T, node string, opts ...groupOption) *v1alpha1.LVMVolumeGroup {
	name := t.Name("g")
	return fixtures.Apply(&v1alpha1.LVMVolumeGroup{
		Name: name,
		Spec: v1alpha1.LVMVolumeGroupSpec{
			Type: v1alpha1.GroupTypeLocal, Local: v1alpha1.LocalSpec{NodeName: node}, ActualVGNameOnTheNode: name,
			FileDevices: []v1alpha1.FileDevice{{Name: "d0", Directory: path.Join(deploy.DataDir, "checks", name), Size: resource.MustParse("1Gi")}},
		},
	}, opts)
}

// createGroupOn creates what newGroup returns, and waits until it is Ready.
func createGroupOn(t *T, node target.Node, opts ...groupOption) *v1alpha1.LVMVolumeGroup {
	group := newGroup(t, node.Name, opts...)
	t.Create(group)
	awaitGroup(t, group, v1alpha1.GroupReady)
	return group
}

// createGroup is createGroupOn with a node drawn at random.
func createGroup(t *T, opts ...groupOption) *v1alpha1.LVMVolumeGroup {
	return createGroupOn(t, someDriverNodes(t, 1)[0], opts...)
}

// createTwoGroups creates a group on each of two nodes. The check must list feature.DriverOnTwoNodes.
func createTwoGroups(t *T, first, second groupOption) (a, b *v1alpha1.LVMVolumeGroup) {
	nodes := someDriverNodes(t, 2)
	return createGroupOn(t, nodes[0], first), createGroupOn(t, nodes[1], second)
}

// createPendingGroup creates a group on a node that does not exist. Classes can choose it, and it costs no device.
func createPendingGroup(t *T, opts ...groupOption) *v1alpha1.LVMVolumeGroup {
	group := newGroup(t, t.Name("node"), opts...)
	t.Create(group)
	return group
}

// awaitGroup waits until the group's node reports a phase for its present spec.
func awaitGroup(t *T, group *v1alpha1.LVMVolumeGroup, phase v1alpha1.GroupPhase) {
	t.Await(group, "to be "+string(phase), func() bool {
		return group.Status.Phase == phase && group.Status.ObservedGeneration == group.Generation
	})
}

// awaitVolumes waits until the group's status counts n volumes and snapshots.
func awaitVolumes(t *T, group *v1alpha1.LVMVolumeGroup, n int32) {
	t.Await(group, fmt.Sprintf("to hold %d volumes", n), func() bool { return group.Status.Volumes == n })
}

// groupDir is the directory of the group's backing files, in the driver's pod.
func groupDir(group *v1alpha1.LVMVolumeGroup) string {
	return deploy.PathInPod(group.Spec.FileDevices[0].Directory)
}

// withFiles gives a group one backing file of each size.
func withFiles(sizes ...string) groupOption {
	return func(group *v1alpha1.LVMVolumeGroup) {
		directory := group.Spec.FileDevices[0].Directory
		group.Spec.FileDevices = nil
		for i, size := range sizes {
			group.Spec.FileDevices = append(group.Spec.FileDevices,
				v1alpha1.FileDevice{Name: fmt.Sprintf("d%d", i), Directory: directory, Size: resource.MustParse(size)})
		}
	}
}

// withPool gives a group the thin pool poolName, whose size is a quantity or a percentage.
func withPool(size string) groupOption {
	return func(group *v1alpha1.LVMVolumeGroup) {
		group.Spec.ThinPools = append(group.Spec.ThinPools, v1alpha1.ThinPool{Name: poolName, Size: size})
	}
}

// poolName is the name of the thin pool that withPool adds.
const poolName = "pool"

// nodeOfVolume is the node of a volume of the bundled driver.
func nodeOfVolume(volume *corev1.PersistentVolume) string {
	for _, term := range volume.Spec.NodeAffinity.Required.NodeSelectorTerms {
		for _, e := range term.MatchExpressions {
			if e.Key == params.NodeKey {
				return e.Values[0]
			}
		}
	}
	return ""
}

// reimport creates a new PersistentVolume for a retained volume whose own was deleted, as the driver's manual says to,
// and returns the claim that is bound to it.
func reimport(t *T, old *corev1.PersistentVolume) *corev1.PersistentVolumeClaim {
	name := t.Name("volume")
	claim := pvc.New(t, "", pvc.WithSize(*old.Spec.Capacity.Storage()))
	claim.Spec.VolumeName = name
	t.Create(&corev1.PersistentVolume{
		Name: name, Labels: map[string]string{owned.ProvisionedLabel: "true"},
		Annotations: map[string]string{storagehelpers.AnnDynamicallyProvisioned: params.DriverName},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: old.Spec.Capacity, AccessModes: old.Spec.AccessModes, NodeAffinity: old.Spec.NodeAffinity,
			PersistentVolumeSource: old.Spec.PersistentVolumeSource, PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimRetain,
			ClaimRef: &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name},
		},
	})
	t.Create(claim)
	pvc.AwaitBound(t, claim)
	return claim
}

// awaitClassCapacity waits until the scheduler is told of that many free bytes for a class of one group.
func awaitClassCapacity(t *T, class string, want int64) {
	t.Poll(fmt.Sprintf("one CSIStorageCapacity of %d bytes for class %s", want, class), func() (string, bool) {
		var list storagev1.CSIStorageCapacityList
		t.Must(t.Client.List(t.Ctx, &list, client.InNamespace(deploy.Namespace)), "list capacities")
		var got []int64
		for _, c := range list.Items {
			if c.StorageClassName == class && c.Capacity != nil {
				got = append(got, c.Capacity.Value())
			}
		}
		return fmt.Sprint(got), slices.Equal(got, []int64{want})
	})
}

func someDriverNodes(t *T, n int) []target.Node {
	nodes := slices.Clone(t.Cluster.Driver.Nodes)
	t.Expect(len(nodes) >= n, fmt.Sprintf("the driver on %d nodes", n), "%d", len(nodes))
	rand.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	return nodes[:n]
}
