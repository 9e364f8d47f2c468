//go:build linux

package agent

import (
	"context"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/params"
)

// The parameters that external-provisioner adds with --extra-create-metadata.
const (
	claimNameKey      = "csi.storage.k8s.io/pvc/name"
	claimNamespaceKey = "csi.storage.k8s.io/pvc/namespace"
)

// volumePrefix and its claim's UID are the name that external-provisioner gives a volume.
const volumePrefix = "pvc-"

// policies finds the reclaim policy of a new volume, which CreateVolume is not told.
type policies struct{ cache, live client.Reader }

// deletes reports whether the volume is for a claim whose StorageClass has the policy Delete. In doubt, it is not.
func (p policies) deletes(ctx context.Context, name string, parameters map[string]string) bool {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	key := client.ObjectKey{Namespace: parameters[claimNamespaceKey], Name: parameters[claimNameKey]}
	wanted, err := params.Parse(parameters)
	var list storagev1.StorageClassList
	if key.Name == "" || err != nil || p.cache.List(ctx, &list, client.UnsafeDisableDeepCopy) != nil {
		return false
	}
	var deleting []string
	var retaining bool
	for _, sc := range list.Items {
		switch class, err := params.Parse(sc.Parameters); {
		case sc.Provisioner != params.DriverName || err != nil || !reflect.DeepEqual(class, wanted):
		case ptr.Deref(sc.ReclaimPolicy, "") == corev1.PersistentVolumeReclaimDelete:
			deleting = append(deleting, sc.Name)
		default:
			retaining = true
		}
	}
	// Only copies of a class that differ in their policy are worth a request.
	if !retaining || len(deleting) == 0 {
		return len(deleting) > 0
	}
	claim := &corev1.PersistentVolumeClaim{}
	return p.live.Get(ctx, key, claim) == nil && volumePrefix+string(claim.UID) == name &&
		slices.Contains(deleting, volume.GetPersistentVolumeClaimClass(claim))
}
