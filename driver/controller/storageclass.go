package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
)

// carryAnnotation holds userSettings on a LocalStorageClass while its StorageClass is made anew, so that a crash
// between the deletion and the creation loses nothing.
const carryAnnotation = params.DriverName + "/carried-settings"

// userSettings are the parts of our StorageClass that are the user's to change.
type userSettings struct {
	Annotations       map[string]string             `json:"annotations,omitempty"`
	Labels            map[string]string             `json:"labels,omitempty"`
	MountOptions      []string                      `json:"mountOptions,omitempty"`
	AllowedTopologies []corev1.TopologySelectorTerm `json:"allowedTopologies,omitempty"`
}

func (s userSettings) applyTo(sc *storagev1.StorageClass) {
	sc.Annotations, sc.Labels, sc.MountOptions, sc.AllowedTopologies = s.Annotations, s.Labels, s.MountOptions, s.AllowedTopologies
}

func storageClassFor(class *v1alpha1.LocalStorageClass, groups []params.Group) *storagev1.StorageClass {
	lvm := class.Spec.LVM
	parameters := params.Class{
		Name:       class.Name,
		Thin:       lvm.Type == v1alpha1.Thin,
		Contiguous: lvm.Thick != nil && ptr.Deref(lvm.Thick.Contiguous, false),
		Cleanup:    lvm.VolumeCleanup,
		Groups:     groups,
	}.Map()
	parameters[params.FSTypeKey] = class.Spec.FSType
	owner := metav1.OwnerReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "LocalStorageClass", Name: class.Name, UID: class.UID, Controller: new(true),
	}
	return &storagev1.StorageClass{
		Name: class.Name, OwnerReferences: []metav1.OwnerReference{owner},
		Provisioner:          params.DriverName,
		Parameters:           parameters,
		ReclaimPolicy:        new(class.Spec.ReclaimPolicy),
		VolumeBindingMode:    new(class.Spec.VolumeBindingMode),
		AllowVolumeExpansion: new(true),
	}
}

func owns(class *v1alpha1.LocalStorageClass, sc *storagev1.StorageClass) bool {
	return sc.Provisioner == params.DriverName && metav1.IsControlledBy(sc, class)
}

func (r *classes) ensureStorageClass(ctx context.Context, class *v1alpha1.LocalStorageClass, want *storagev1.StorageClass) error {
	current, err := r.storageClass(ctx, class.Name)
	switch {
	case err != nil:
	case current == nil:
		err = r.create(ctx, class, want)
	case !owns(class, current):
		err = specError{fmt.Errorf("StorageClass %q exists and does not belong to this LocalStorageClass", class.Name)}
	case current.DeletionTimestamp != nil:
		err = specError{fmt.Errorf("StorageClass %q is being deleted, and is held by %q", class.Name, current.Finalizers)}
	case !maps.Equal(current.Parameters, want.Parameters):
		err = r.replace(ctx, class, current, want)
	case !ptr.Deref(current.AllowVolumeExpansion, false):
		current.AllowVolumeExpansion = new(true)
		err = r.Update(ctx, current)
	}
	if err != nil {
		return err
	}
	return Patch(ctx, r, class, func() { delete(class.Annotations, carryAnnotation) })
}

// replace deletes and creates, because a StorageClass's parameters cannot change.
func (r *classes) replace(ctx context.Context, class *v1alpha1.LocalStorageClass, current, want *storagev1.StorageClass) error {
	settings := userSettings{current.Annotations, current.Labels, current.MountOptions, current.AllowedTopologies}
	trial := want.DeepCopy()
	settings.applyTo(trial)
	// Validation and admission come before the test of the name, so AlreadyExists means that the real one will pass.
	if err := r.Create(ctx, trial, client.DryRunAll); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("the new StorageClass would be refused: %w", err)
	}
	carried, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	if err := Patch(ctx, r, class, func() { metav1.SetMetaDataAnnotation(&class.ObjectMeta, carryAnnotation, string(carried)) }); err != nil {
		return err
	}
	if err := r.remove(ctx, current); err != nil {
		return err
	}
	return r.create(ctx, class, want)
}

func (r *classes) create(ctx context.Context, class *v1alpha1.LocalStorageClass, want *storagev1.StorageClass) error {
	if carried, ok := class.Annotations[carryAnnotation]; ok {
		var settings userSettings
		if err := json.Unmarshal([]byte(carried), &settings); err != nil {
			return fmt.Errorf("annotation %s: %w", carryAnnotation, err)
		}
		settings.applyTo(want)
	}
	return r.Create(ctx, want)
}

// storageClass gives nil if there is none.
func (r *classes) storageClass(ctx context.Context, name string) (*storagev1.StorageClass, error) {
	sc := &storagev1.StorageClass{}
	if err := r.live.Get(ctx, client.ObjectKey{Name: name}, sc); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return sc, nil
}

// remove deletes exactly the version that was read, and so never a stranger's class or a late annotation.
func (r *classes) remove(ctx context.Context, sc *storagev1.StorageClass) error {
	return client.IgnoreNotFound(r.Delete(ctx, sc, client.Preconditions{UID: &sc.UID, ResourceVersion: &sc.ResourceVersion}))
}
