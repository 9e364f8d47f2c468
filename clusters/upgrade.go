package clusters

import (
	"context"
	"errors"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driverfile"
)

// SwitchDriver applies one version of a driver over another, and waits until it runs. The nodes must hold its images.
func (c *Cluster) SwitchDriver(ctx context.Context, from, to *driverfile.Driver) error {
	for _, old := range from.Objects {
		// A workload that was renamed would otherwise run twice.
		if isWorkload(old) && !slices.ContainsFunc(to.Objects, func(obj *unstructured.Unstructured) bool {
			return obj.GetKind() == old.GetKind() && obj.GetNamespace() == old.GetNamespace() && obj.GetName() == old.GetName()
		}) {
			if err := c.deleteAndWait(ctx, old); err != nil {
				return err
			}
		}
	}
	if err := c.applyOrReplace(ctx, to.Objects); err != nil {
		return err
	}
	return c.awaitDriver(ctx, Driver{Driver: to}, nil)
}

func (c *Cluster) applyOrReplace(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, obj := range objects {
		one := []*unstructured.Unstructured{obj}
		err := c.apply(ctx, one)
		if needsReplacing(obj, err) {
			err = errors.Join(c.deleteAndWait(ctx, obj), c.apply(ctx, one))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// needsReplacing reports whether an update was refused only for an immutable field, such as a selector or a CSIDriver's
// attachRequired, of an object whose deletion takes nothing else with it.
func needsReplacing(obj *unstructured.Unstructured, refusal error) bool {
	return apierrors.IsInvalid(refusal) && immutable.MatchString(refusal.Error()) &&
		!slices.Contains([]string{"CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim"}, obj.GetKind())
}

var immutable = regexp.MustCompile(`immutable|updates to .* forbidden|cannot change|may not (be )?change`)

func isWorkload(obj *unstructured.Unstructured) bool { return obj.GroupVersionKind().Group == "apps" }

// deleteAndWait returns once a manifest's object is gone, and any pods that it has.
func (c *Cluster) deleteAndWait(ctx context.Context, obj *unstructured.Unstructured) error {
	obj = obj.DeepCopy()
	if obj.GetNamespace() == "" {
		obj.SetNamespace(metav1.NamespaceDefault) // The client leaves it out for a kind that has none.
	}
	if err := c.Client.Delete(ctx, obj, client.PropagationPolicy(metav1.DeletePropagationForeground)); err != nil {
		return client.IgnoreNotFound(err)
	}
	return c.Await(ctx, func() (string, error) {
		err := c.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		if apierrors.IsNotFound(err) {
			return "", nil
		}
		return obj.GetKind() + " " + obj.GetName() + " is still there", err
	})
}
