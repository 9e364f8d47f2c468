//go:build linux

package plugin

import (
	"cmp"
	"context"
	"errors"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/command"
	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// ControllerExpandVolume grows a volume's image. The node then grows its device and its filesystem.
func (c *Controller) ControllerExpandVolume(ctx context.Context, r *csi.ControllerExpandVolumeRequest) (*csi.ControllerExpandVolumeResponse, error) {
	if r.GetVolumeId() == "" || r.GetCapacityRange() == nil {
		return nil, missing("each of volume_id and capacity_range")
	}
	response := &csi.ControllerExpandVolumeResponse{NodeExpansionRequired: true}
	return response, c.store.volumes.with(ctx, r.GetVolumeId(), func(v *volume) (err error) {
		if response.CapacityBytes, err = capacityFor(r.GetCapacityRange(), v.Capacity); err != nil || response.CapacityBytes == v.Capacity {
			return err
		}
		if err := c.expand(v, response.CapacityBytes); err != nil {
			return err
		}
		v.History.Expansions++
		return c.store.volumes.put(v.ID, v)
	})
}

func (c *Controller) expand(v *volume, capacity int64) error {
	room, err := disk.Room(c.store.volumes.dir)
	switch {
	case err != nil:
		return err
	case capacity-v.Capacity > room:
		return status.Errorf(codes.OutOfRange, "%d more bytes were asked for, and %d are free", capacity-v.Capacity, room)
	case v.has(fault.RefusesExpand), v.copyHas(fault.RestoreCannotExpand, fault.CloneCannotExpand):
		return errBroken
	case v.has(fault.GrownSpaceUnwritable) && v.Block:
		v.History.DeviceLimit = cmp.Or(v.History.DeviceLimit, v.imageSize())
	case v.has(fault.ExpandLosesData), v.has(fault.ExpandUnderSnapshotLosesData) && c.store.hasSnapshots(v):
		if err := c.store.empty(v); err != nil {
			return err
		}
	}
	v.Capacity = capacity
	if v.has(fault.FakesExpand) || v.has(fault.ExpandsOnce) && v.History.Expansions > 0 {
		return nil
	}
	return growImage(c.store.volumes.image(v.ID), v.imageSize())
}

// NodeExpandVolume grows a staged volume's devices and filesystem to the size of its image.
func (n *Node) NodeExpandVolume(ctx context.Context, r *csi.NodeExpandVolumeRequest) (*csi.NodeExpandVolumeResponse, error) {
	if r.GetVolumeId() == "" || r.GetVolumePath() == "" {
		return nil, missing("each of volume_id and volume_path")
	}
	response := &csi.NodeExpandVolumeResponse{}
	return response, n.store.volumes.with(ctx, r.GetVolumeId(), func(v *volume) error {
		if response.CapacityBytes = v.Capacity; v.has(fault.NodeExpandReportsLess) {
			response.CapacityBytes /= 2
		}
		switch {
		case v.stagingPath(n.name) == "":
			return status.Errorf(codes.FailedPrecondition, "volume %s is not staged on %s", v.ID, n.name)
		case r.GetCapacityRange().GetRequiredBytes() > v.Capacity:
			return status.Errorf(codes.OutOfRange, "volume %s has only %d bytes", v.ID, v.Capacity)
		case v.has(fault.NodeExpandFails):
			return errBroken
		}
		d, err := n.store.ensureDevice(v)
		if err != nil {
			return err
		}
		if !v.Block {
			return v.growFilesystem(ctx, d.Device, v.stagingPath(n.name))
		}
		for _, p := range v.Publications {
			if p.Device != nil {
				if err := errors.Join(p.Device.MakeNode(), p.Device.Keep(0)); err != nil && !errors.Is(err, loop.ErrGone) {
					return err
				}
			}
		}
		return nil
	})
}

// errFull is the refusal of fault.RefusesFullExpand, which a stage lets pass.
var errFull = errors.New("the filesystem has no room in which to grow")

// growFilesystem makes the filesystem fill its device. Only xfs needs to be mounted at path.
func (v *volume) growFilesystem(ctx context.Context, d disk.Device, path string) error {
	found, err := readSuperblock(d)
	if err != nil {
		return err
	}
	whole, err := disk.Whole(d.Path)
	// A copy that is larger than its source grows here too, which is no concern of the expansion faults.
	has := func(f fault.Fault) bool { return v.History.Expansions > 0 && v.has(f) }
	if err != nil || found.size >= whole.Size || has(fault.NoFilesystemGrowth) || has(fault.NodeExpandFails) {
		return err
	}
	var room int64
	if has(fault.RefusesFullExpand) || has(fault.GrownSpaceUnwritable) {
		if err := withRoot(d, func(root string) (err error) { room, err = disk.Room(root); return err }); err != nil {
			return err
		}
	}
	switch {
	case has(fault.RefusesFullExpand) && room < fullBelow:
		return errFull
	case found.fsType == filesystem.XFS:
		_, err = command.Run(ctx, nil, "xfs_growfs", "-d", path)
	default:
		err = growExt(ctx, d)
	}
	if err == nil && has(fault.GrownSpaceUnwritable) {
		return withRoot(d, func(root string) error { return leaveRoom(root, room) })
	}
	return err
}
