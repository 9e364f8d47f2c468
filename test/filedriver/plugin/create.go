//go:build linux

package plugin

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

const selectedNodeAnnotation = "volume.kubernetes.io/selected-node"

func volumeID(name string) string { return newID("vol", name) }

// CreateVolume creates an empty volume, a clone, or a volume from a snapshot.
func (c *Controller) CreateVolume(ctx context.Context, r *csi.CreateVolumeRequest) (*csi.CreateVolumeResponse, error) {
	v, err := newVolume(r)
	if err != nil {
		return nil, err
	}
	if err := c.refuseCreate(ctx, v, r); err != nil {
		return nil, err
	}
	v.History.Old = c.store.Earlier
	if v.has(fault.DuplicatesOnRetry) {
		v.ID = newID("vol", r.GetName(), c.started.String())
		defer time.Sleep(2 * time.Second)
	}
	if v.has(fault.Duplicates) {
		v.ID = newID("vol", r.GetName(), rand.Text())
	}
	repeated := false
	err = c.exclusively(v.ID, func() error {
		existing, err := c.store.volumes.get(v.ID)
		switch {
		case isNotFound(err):
			return c.create(ctx, v, r)
		case err != nil:
			return err
		case !existing.satisfies(v, r.GetCapacityRange()):
			return status.Errorf(codes.AlreadyExists, "volume %s exists, and differs from the request", r.GetName())
		}
		v, repeated = existing, true
		return nil
	})
	if err != nil {
		return nil, err
	}
	if v.has(fault.SlowCreateLeaks) {
		time.Sleep(2 * time.Second)
		if c.claimIsDeleted(ctx, v) {
			return nil, errBroken
		}
	}
	created := &csi.Volume{
		VolumeId: v.ID, CapacityBytes: v.Capacity, ContentSource: r.GetVolumeContentSource(),
		AccessibleTopology: []*csi.Topology{v.Region.topology()},
	}
	if repeated && v.has(fault.RepeatLosesTopology) {
		created.AccessibleTopology = nil
	}
	return &csi.CreateVolumeResponse{Volume: created}, nil
}

// newVolume is the record that a request asks for.
func newVolume(r *csi.CreateVolumeRequest) (v *volume, err error) {
	if r.GetName() == "" {
		return nil, missing("name")
	}
	if err := checkCapabilities(r.GetVolumeCapabilities()...); err != nil {
		return nil, err
	}
	parameters, capability, from := r.GetParameters(), r.GetVolumeCapabilities()[0], r.GetVolumeContentSource()
	v = &volume{
		ID: volumeID(r.GetName()), Created: time.Now(), Tier: tierStandard,
		Block: isBlock(capability), FsType: cmp.Or(fsTypeOf(capability), filesystem.XFS),
		Source:         source{Snapshot: from.GetSnapshot().GetSnapshotId(), Volume: from.GetVolume().GetVolumeId()},
		FaultParameter: parameters[faultKey],
		History:        history{Claim: types.NamespacedName{Namespace: parameters[claimNamespaceKey], Name: parameters[claimNameKey]}},
	}
	if from != nil && !v.isCopy() {
		return nil, missing("the id in volume_content_source")
	}
	if v.Faults, err = parseFaults(parameters); err != nil {
		return nil, err
	}
	if err := checkKeys(parameters, faultKey, blockKey); err != nil && !v.has(fault.IgnoresUnknownParameters) {
		return nil, err
	}
	block, err := strconv.ParseBool(cmp.Or(parameters[blockKey], "true"))
	if err != nil {
		return nil, status.Errorf(codes.InvalidArgument, "parameter %s is %q, and not true or false", blockKey, parameters[blockKey])
	}
	if v.History.BlockUnsupported = v.Block && !block; v.History.BlockUnsupported && !v.has(fault.AcceptsBlock) {
		return nil, status.Error(codes.InvalidArgument, "this class does not support raw block volumes")
	}
	if err := v.modify(r.GetMutableParameters()); err != nil {
		return nil, err
	}
	if v.Capacity, err = capacityFor(r.GetCapacityRange(), v.minimumSize()); err != nil {
		return nil, err
	}
	switch v.Region, err = chooseRegion(r.GetAccessibilityRequirements()); {
	case v.has(fault.IgnoresTopology):
		v.Region = regionOne
	case err != nil:
		return nil, err
	case v.has(fault.WrongRegion):
		v.Region = v.Region.other()
	}
	return v, nil
}

// satisfies reports whether an existing volume will do for a repeated request.
func (v *volume) satisfies(wanted *volume, r *csi.CapacityRange) bool {
	sameSource := v.Source.Snapshot == wanted.Source.Snapshot && (v.Source.Snapshot != "" || v.Source.Volume == wanted.Source.Volume)
	return sameSource && v.Block == wanted.Block && v.FaultParameter == wanted.FaultParameter &&
		v.Capacity >= r.GetRequiredBytes() && (r.GetLimitBytes() == 0 || v.Capacity <= r.GetLimitBytes())
}

// refuseCreate is the faults that turn a good request down.
func (c *Controller) refuseCreate(ctx context.Context, v *volume, r *csi.CreateVolumeRequest) error {
	for _, capability := range r.GetVolumeCapabilities() {
		if v.has(fault.RefusesSinglePod) && hasMode(capability, csi.VolumeCapability_AccessMode_SINGLE_NODE_SINGLE_WRITER) ||
			v.has(fault.RefusesManyWriters) && hasMode(capability, csi.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER) ||
			v.has(fault.RefusesManyReaders) && hasMode(capability, csi.VolumeCapability_AccessMode_MULTI_NODE_READER_ONLY) {
			return status.Errorf(codes.InvalidArgument, "access mode %s is not supported", capability.GetAccessMode().GetMode())
		}
	}
	if v.has(fault.RefusesImmediate) {
		if claim, err := c.claimOf(ctx, v); err != nil || claim.Annotations[selectedNodeAnnotation] == "" {
			return errBroken
		}
	}
	if v.has(fault.RefusesUnaligned) && r.GetCapacityRange().GetRequiredBytes()%mib != 0 {
		return errBroken
	}
	if v.has(fault.RefusesCreate) || v.has(fault.RefusesAttributes) && len(r.GetMutableParameters()) > 0 {
		return errBroken
	}
	return nil
}

// create writes the record last, so that a volume exists only once its image is whole.
func (c *Controller) create(ctx context.Context, v *volume, r *csi.CreateVolumeRequest) error {
	room, err := disk.Room(c.store.volumes.dir)
	if err != nil {
		return err
	}
	if v.Capacity > room {
		return status.Errorf(codes.ResourceExhausted, "%d bytes were asked for, and %d are free", v.Capacity, room)
	}
	// An interrupted call may have left an image.
	image := c.store.volumes.image(v.ID)
	if err := removeFile(image); err != nil {
		return err
	}
	switch {
	case v.Source.Snapshot != "":
		err = c.restore(ctx, v, r)
	case v.isCopy():
		err = c.clone(ctx, v, r)
	case v.has(fault.ReusesDirty), v.has(fault.SameVolume), v.has(fault.ConcurrentCreatesCollide):
		c.mixing.Lock()
		defer c.mixing.Unlock()
		err = c.takeOthersData(ctx, v)
	}
	if err == nil && !v.copyHas(fault.RestoreNoGrowth, fault.CloneNoGrowth) {
		err = growImage(image, v.imageSize())
	}
	if err != nil {
		return cmp.Or(removeFile(image), err)
	}
	return c.store.volumes.put(v.ID, v)
}

// takeOthersData leaves no image if there is no such data.
func (c *Controller) takeOthersData(ctx context.Context, v *volume) error {
	image := c.store.volumes.image(v.ID)
	if v.has(fault.ReusesDirty) {
		return ignoreMissing(copyImage(ctx, image, c.store.dirtyImage(v)))
	}
	others, err := c.store.volumes.list(func(o *volume) bool {
		if v.has(fault.SameVolume) {
			return o.has(fault.SameVolume) && o.kind() == v.kind() && o.History.Claim.Namespace == v.History.Claim.Namespace
		}
		return o.has(fault.ConcurrentCreatesCollide) && o.kind() == v.kind() && v.Created.Sub(o.Created) < time.Second
	})
	if len(others) == 0 || len(others) == 1 && !v.has(fault.SameVolume) {
		return err
	}
	previous := slices.MaxFunc(others, func(a, b *volume) int { return a.Created.Compare(b.Created) })
	return ignoreMissing(os.Link(c.store.volumes.image(previous.ID), image))
}

func (s *Store) dirtyImage(v *volume) string {
	return s.scratchImage("dirty", string(v.kind()), strconv.FormatInt(v.Capacity, 10))
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
