//go:build linux

package plugin

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// Controller is the controller and group controller services. Only one may run on a store.
type Controller struct {
	csi.UnimplementedControllerServer
	csi.UnimplementedGroupControllerServer
	store  *Store
	claims corev1client.PersistentVolumeClaimsGetter
	// started tells this process from an earlier one.
	started time.Time

	// pending holds the ids that are being created, which have no image to lock yet.
	pending sync.Map
	// unforgiving holds the deleted volumes that had fault.DeleteNotFound.
	unforgiving sync.Map
	// attaching makes one step of counting a node's volumes and adding to them.
	attaching sync.Mutex
	// mixing orders the faults that give one volume another's data.
	mixing sync.Mutex
}

// NewController reads claims only for the faults that depend on them.
func NewController(store *Store, claims corev1client.PersistentVolumeClaimsGetter) *Controller {
	return &Controller{store: store, claims: claims, started: time.Now()}
}

// exclusively runs one operation at a time for an id, and turns others away as CSI says.
func (c *Controller) exclusively(id string, run func() error) error {
	if _, busy := c.pending.LoadOrStore(id, struct{}{}); busy {
		return status.Errorf(codes.Aborted, "an operation on %s is pending", id)
	}
	defer c.pending.Delete(id)
	return run()
}

func (c *Controller) claimOf(ctx context.Context, v *volume) (*corev1.PersistentVolumeClaim, error) {
	return c.claims.PersistentVolumeClaims(v.History.Claim.Namespace).Get(ctx, v.History.Claim.Name, metav1.GetOptions{})
}

func (c *Controller) claimIsDeleted(ctx context.Context, v *volume) bool {
	claim, err := c.claimOf(ctx, v)
	return apierrors.IsNotFound(err) || err == nil && claim.DeletionTimestamp != nil
}

// ControllerGetCapabilities lists the optional calls.
func (*Controller) ControllerGetCapabilities(context.Context, *csi.ControllerGetCapabilitiesRequest) (*csi.ControllerGetCapabilitiesResponse, error) {
	var all []*csi.ControllerServiceCapability
	for _, t := range []csi.ControllerServiceCapability_RPC_Type{
		csi.ControllerServiceCapability_RPC_CREATE_DELETE_VOLUME,
		csi.ControllerServiceCapability_RPC_PUBLISH_UNPUBLISH_VOLUME,
		csi.ControllerServiceCapability_RPC_GET_CAPACITY,
		csi.ControllerServiceCapability_RPC_CREATE_DELETE_SNAPSHOT,
		csi.ControllerServiceCapability_RPC_LIST_SNAPSHOTS,
		csi.ControllerServiceCapability_RPC_CLONE_VOLUME,
		csi.ControllerServiceCapability_RPC_EXPAND_VOLUME,
		csi.ControllerServiceCapability_RPC_MODIFY_VOLUME,
		csi.ControllerServiceCapability_RPC_SINGLE_NODE_MULTI_WRITER,
	} {
		all = append(all, &csi.ControllerServiceCapability{Type: &csi.ControllerServiceCapability_Rpc{Rpc: &csi.ControllerServiceCapability_RPC{Type: t}}})
	}
	return &csi.ControllerGetCapabilitiesResponse{Capabilities: all}, nil
}

// ValidateVolumeCapabilities confirms any capabilities that the driver has, since every volume has them all.
func (c *Controller) ValidateVolumeCapabilities(_ context.Context, r *csi.ValidateVolumeCapabilitiesRequest) (*csi.ValidateVolumeCapabilitiesResponse, error) {
	if r.GetVolumeId() == "" || len(r.GetVolumeCapabilities()) == 0 {
		return nil, missing("each of volume_id and volume_capabilities")
	}
	if _, err := c.store.volumes.get(r.GetVolumeId()); err != nil {
		return nil, err
	}
	if err := checkCapabilities(r.GetVolumeCapabilities()...); err != nil {
		return &csi.ValidateVolumeCapabilitiesResponse{Message: status.Convert(err).Message()}, nil
	}
	return &csi.ValidateVolumeCapabilitiesResponse{
		Confirmed: &csi.ValidateVolumeCapabilitiesResponse_Confirmed{VolumeCapabilities: r.GetVolumeCapabilities()},
	}, nil
}

// GetCapacity reports the store's free space. It does so for a bad class too, so that CreateVolume gets to say what is wrong.
func (c *Controller) GetCapacity(_ context.Context, r *csi.GetCapacityRequest) (*csi.GetCapacityResponse, error) {
	faults, _ := fault.Parse(r.GetParameters()[faultKey])
	kind := cmp.Or(fault.Kind(r.GetParameters()[fsTypeKey]), fault.XFS)
	if _, known := regionIn(r.GetAccessibleTopology()); r.GetAccessibleTopology() != nil && !known || faults.Has(fault.NoCapacity, kind) {
		return &csi.GetCapacityResponse{}, nil
	}
	room, err := disk.Room(c.store.volumes.dir)
	// An exact figure would have the provisioner rewrite every CSIStorageCapacity after each volume.
	if room > gib {
		room -= room % gib
	}
	return &csi.GetCapacityResponse{AvailableCapacity: room}, err
}
