package target

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/owned"
	"github.com/plimsoll/plimsoll/kube"
)

// ReadClass reads the named class, or for "" the cluster's one default.
func ReadClass(ctx context.Context, api *kube.Client, name string) (*storagev1.StorageClass, error) {
	var classes storagev1.StorageClassList
	if err := api.List(ctx, &classes); err != nil {
		return nil, err
	}
	var names []string
	var matches []*storagev1.StorageClass
	for i, class := range classes.Items {
		if class.Name == name || name == "" && kube.IsDefault(&class) {
			matches = append(matches, &classes.Items[i])
		}
		if class.Labels[owned.RunLabel] == "" {
			names = append(names, class.Name)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case name == "":
		return nil, fmt.Errorf("the cluster has no single default class: give --storage-class, one of %q", names)
	}
	return nil, fmt.Errorf("%w; the cluster has %q", apierrors.NewNotFound(storagev1.Resource("storageclasses"), name), names)
}

// perVolume matches the templates by which file drivers give each volume a directory of its own.
var perVolume = regexp.MustCompile(`(?i)pvc?\.(metadata\.)?name\b|PVName`)

// RefuseSharedDirectory refuses a class that gives every claim the same directory: we would write to it, and then have it deleted.
func RefuseSharedDirectory(class *storagev1.StorageClass) error {
	for key, value := range class.Parameters {
		if slices.Contains([]string{"subdir", "pathpattern", "subpathpattern"}, strings.ToLower(key)) && value != "" && !perVolume.MatchString(value) {
			return fmt.Errorf("StorageClass %s has a %s that is the same for different claims, so testing it could delete other people's files", class.Name, key)
		}
	}
	return nil
}

// findSnapshotClass takes the driver's default VolumeSnapshotClass, or else its first, unless one is given.
func (c *Cluster) findSnapshotClass(ctx context.Context, api *kube.Client) error {
	d := &c.Driver
	if d.SnapshotClass != nil || c.Features.Marked(feature.Snapshots) {
		return nil
	}
	var classes snapshotv1.VolumeSnapshotClassList
	if err := api.List(ctx, &classes); meta.IsNoMatchError(err) {
		return nil
	} else if err != nil {
		return err
	}
	for i, class := range classes.Items {
		isDefault := class.Annotations["snapshot.storage.kubernetes.io/is-default-class"] == "true"
		if class.Driver == d.Class.Provisioner && class.Labels[owned.RunLabel] == "" && (d.SnapshotClass == nil || isDefault) {
			d.SnapshotClass = &classes.Items[i]
		}
	}
	return nil
}

// DiscoverDefaultClass offers feature.DefaultClass on a cluster of ours, unless it has a default already or somebody uses it by hand.
func (c *Cluster) DiscoverDefaultClass(ctx context.Context, api *kube.Client) error {
	for _, list := range []client.ObjectList{&corev1.PersistentVolumeClaimList{}, &corev1.PersistentVolumeList{}, &storagev1.StorageClassList{}} {
		items, err := api.Items(ctx, list)
		if err != nil {
			return err
		}
		for _, obj := range items {
			if _, isClass := obj.(*storagev1.StorageClass); obj.GetLabels()[owned.RunLabel] == "" && (!isClass || kube.IsDefault(obj)) {
				c.Features.MarkUnsupported("it would change the default class, on a cluster that has "+kube.Describe(obj), feature.DefaultClass)
			}
		}
	}
	c.Features.Add(feature.DefaultClass)
	return nil
}
