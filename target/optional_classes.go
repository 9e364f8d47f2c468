package target

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
)

// DiscoverOptionalClasses sets the file's classes of the kinds that not every cluster serves, or marks their features.
func (c *Cluster) DiscoverOptionalClasses(ctx context.Context, api *kube.Client, file driverfile.Driver) error {
	var attributesErr, groupErr error
	if file.Capabilities.Has(feature.VolumeAttributes) {
		c.Driver.AttributesClass, attributesErr = optionalClass(ctx, api, c, feature.VolumeAttributes, file.AttributesClass, file.ExistingAttributesClass)
	}
	if file.Capabilities.Has(feature.GroupSnapshots) {
		c.Driver.GroupSnapshotClass, groupErr = optionalClass(ctx, api, c, feature.GroupSnapshots, file.GroupSnapshotClass, file.ExistingGroupSnapshotClass)
	}
	return errors.Join(attributesErr, groupErr)
}

// optionalClass returns the given class, or else reads the existing one. It returns nil if f is marked.
func optionalClass[Class any, Pointer interface {
	*Class
	client.Object
}](ctx context.Context, api *kube.Client, c *Cluster, f feature.Feature, given Pointer, existing string) (Pointer, error) {
	if c.Features.Marked(f) {
		return nil, nil
	}
	class := Pointer(new(Class))
	kind, err := api.GroupVersionKindFor(class)
	if err != nil {
		return nil, err
	}
	if _, err := api.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
		c.Features.MarkUnsupported(fmt.Sprintf("the cluster does not serve %s in %s", kind.Kind, kind.GroupVersion()), f)
		return nil, nil
	} else if err != nil || given != nil {
		return given, err
	}
	err = api.Get(ctx, client.ObjectKey{Name: existing}, class)
	if apierrors.IsNotFound(err) {
		// The other checks can still run, but a required profile does not pass without these.
		why := fmt.Sprintf("the cluster has no %s %s, which the driver file names", kind.Kind, existing)
		c.Features.MarkUntestable(why, f)
		c.Warnings = append(c.Warnings, why)
		return nil, nil
	}
	return class, err
}
