package job

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
)

// describeDriver settles the class under test, from the flag, the driver file or the cluster's default, and what its driver offers.
func (j *job) describeDriver(ctx context.Context, c *fixtures.Cluster, class string) (err error) {
	var declared sets.Set[fixtures.Feature]
	if d := j.driver; d != nil {
		declared, class = d.Capabilities, cmp.Or(class, d.ExistingClass)
		c.BaseClass, c.BaseSnapshotClass = d.Class, d.SnapshotClass
		if d.ExistingSnapshotClass != "" && c.Has(fixtures.Snapshots) {
			c.BaseSnapshotClass = &snapshotv1.VolumeSnapshotClass{}
			if err := c.Client.Get(ctx, client.ObjectKey{Name: d.ExistingSnapshotClass}, c.BaseSnapshotClass); err != nil {
				return err
			}
		}
	}
	if class != "" || c.BaseClass == nil {
		if c.BaseClass, err = readClass(ctx, c, class); err != nil {
			return err
		}
	}
	return c.DiscoverDriver(ctx, declared)
}

// readClass reads the named class, or for "" the cluster's one default.
func readClass(ctx context.Context, c *fixtures.Cluster, name string) (*storagev1.StorageClass, error) {
	var classes storagev1.StorageClassList
	if err := c.Client.List(ctx, &classes); err != nil {
		return nil, err
	}
	var names []string
	var matches []*storagev1.StorageClass
	for i, class := range classes.Items {
		if class.Name == name || name == "" && fixtures.IsDefault(&class) {
			matches = append(matches, &classes.Items[i])
		}
		if class.Labels[fixtures.RunLabel] == "" {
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

// perVolume matches the templates by which file drivers give each volume a folder of its own.
var perVolume = regexp.MustCompile(`(?i)pvc?\.(metadata\.)?name\b|PVName`)

// refuseSharedFolder refuses a class that gives every claim the same folder: we would write to it, and then have it deleted.
func refuseSharedFolder(class *storagev1.StorageClass) error {
	for key, value := range class.Parameters {
		if slices.Contains([]string{"subdir", "pathpattern", "subpathpattern"}, strings.ToLower(key)) && value != "" && !perVolume.MatchString(value) {
			return fmt.Errorf("StorageClass %s has a %s that is the same for different claims, so testing it could delete other people's files", class.Name, key)
		}
	}
	return nil
}
