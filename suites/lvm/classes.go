package lvm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/kube"
)

// classOption edits a LocalStorageClass.
type classOption = func(*v1alpha1.LocalStorageClass)

// newLocalClass returns, without creating it, a Thick, Immediate, Delete class of ext4 volumes.
func newLocalClass(t *T, opts ...classOption) *v1alpha1.LocalStorageClass {
	return fixtures.Apply(&v1alpha1.LocalStorageClass{
		Name: t.Name("class"),
		Spec: v1alpha1.LocalStorageClassSpec{
			ReclaimPolicy: corev1.PersistentVolumeReclaimDelete, VolumeBindingMode: storagev1.VolumeBindingImmediate,
			LVM: v1alpha1.LVMSpec{Type: v1alpha1.Thick},
		},
	}, opts)
}

// createLocalClass creates what newLocalClass returns, and waits until its StorageClass exists.
func createLocalClass(t *T, opts ...classOption) *v1alpha1.LocalStorageClass {
	class := newLocalClass(t, opts...)
	t.Create(class)
	awaitCreated(t, class)
	return class
}

// editLocalClass changes the class and waits until its StorageClass has followed.
func editLocalClass(t *T, class *v1alpha1.LocalStorageClass, opts ...classOption) {
	t.Patch(class, func() { fixtures.Apply(class, opts) })
	awaitCreated(t, class)
}

// awaitCreated waits until the class's present spec is in phase Created.
func awaitCreated(t *T, class *v1alpha1.LocalStorageClass) {
	t.Await(class, "to be Created", func() bool {
		return class.Status.Phase == v1alpha1.ClassCreated && class.Status.ObservedGeneration == class.Generation
	})
}

// awaitClassFailed waits until the class's present spec is in phase Failed, with a reason that holds text.
func awaitClassFailed(t *T, class *v1alpha1.LocalStorageClass, text string) {
	t.Await(class, fmt.Sprintf("to be Failed with %q", text), func() bool {
		return class.Status.Phase == v1alpha1.ClassFailed && class.Status.ObservedGeneration == class.Generation &&
			strings.Contains(class.Status.Reason, text)
	})
}

// storageClassOf returns, unread, the StorageClass with the class's name.
func storageClassOf(class *v1alpha1.LocalStorageClass) *storagev1.StorageClass {
	return &storagev1.StorageClass{Name: class.Name}
}

// awaitChosen waits until the class's StorageClass uses exactly these groups.
func awaitChosen(t *T, class *v1alpha1.LocalStorageClass, groups ...*v1alpha1.LVMVolumeGroup) {
	var want []string
	for _, group := range groups {
		want = append(want, group.Name)
	}
	slices.Sort(want)
	sc := storageClassOf(class)
	t.Await(sc, fmt.Sprintf("to use the groups %q", want), func() bool {
		got, err := params.Parse(sc.Parameters)
		return err == nil && slices.EqualFunc(got.Groups, want, func(g params.Group, name string) bool { return g.Name == name })
	})
}

// inGroups makes a class choose these groups, by name.
func inGroups(groups ...*v1alpha1.LVMVolumeGroup) classOption {
	return func(class *v1alpha1.LocalStorageClass) {
		class.Spec.LVM.LVMVolumeGroups = nil
		for _, group := range groups {
			class.Spec.LVM.LVMVolumeGroups = append(class.Spec.LVM.LVMVolumeGroups, v1alpha1.GroupChoice{Name: group.Name})
		}
	}
}

// thinVolumes makes a class Thin, in the pool poolName of the groups chosen so far.
func thinVolumes(class *v1alpha1.LocalStorageClass) {
	class.Spec.LVM.Type = v1alpha1.Thin
	for i := range class.Spec.LVM.LVMVolumeGroups {
		class.Spec.LVM.LVMVolumeGroups[i].Thin = &v1alpha1.ThinChoice{PoolName: poolName}
	}
}

// contiguousVolumes makes a class put each volume in one run of extents.
func contiguousVolumes(class *v1alpha1.LocalStorageClass) {
	class.Spec.LVM.Thick = &v1alpha1.ThickSpec{Contiguous: new(true)}
}

// xfsVolumes makes a class's filesystem xfs.
func xfsVolumes(class *v1alpha1.LocalStorageClass) { class.Spec.FSType = "xfs" }

// waitForFirstConsumer makes a class WaitForFirstConsumer.
func waitForFirstConsumer(class *v1alpha1.LocalStorageClass) {
	class.Spec.VolumeBindingMode = storagev1.VolumeBindingWaitForFirstConsumer
}

// retainedVolumes makes a class keep its volumes.
func retainedVolumes(class *v1alpha1.LocalStorageClass) {
	class.Spec.ReclaimPolicy = corev1.PersistentVolumeReclaimRetain
}

// withCleanup sets a class's volumeCleanup.
func withCleanup(method params.Cleanup) classOption {
	return func(class *v1alpha1.LocalStorageClass) { class.Spec.LVM.VolumeCleanup = method }
}

// tryCreateWithSpec makes obj with a merge patch, in YAML, on its spec. That can say what a Go value cannot, such as
// that a required field is absent.
func tryCreateWithSpec(t *T, obj client.Object, spec string) error {
	original, err := json.Marshal(obj)
	t.Must(err, "encode "+kube.Describe(obj))
	merged, err := jsonpatch.MergePatch(original, specPatch(t, spec))
	t.Must(err, "apply the patch")
	untyped := &unstructured.Unstructured{}
	t.Must(json.Unmarshal(merged, &untyped.Object), "decode the patched object")
	kind, err := t.Client.GroupVersionKindFor(obj)
	t.Must(err, "know the object's kind")
	untyped.SetGroupVersionKind(kind)
	return t.TryCreate(untyped)
}

// tryPatchSpec sends a merge patch, in YAML, of obj's spec.
func tryPatchSpec(t *T, obj client.Object, spec string) error {
	return t.Client.Patch(t.Ctx, obj, client.RawPatch(types.MergePatchType, specPatch(t, spec)))
}

func specPatch(t *T, spec string) []byte {
	patch, err := yaml.YAMLToJSON([]byte("spec: {" + spec + "}"))
	t.Must(err, "read the patch")
	return patch
}
