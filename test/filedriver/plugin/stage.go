//go:build linux

package plugin

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// NodeStageVolume gives an attached volume its loop device, and mounts its filesystem.
func (n *Node) NodeStageVolume(ctx context.Context, r *csi.NodeStageVolumeRequest) (*csi.NodeStageVolumeResponse, error) {
	path, capability := r.GetStagingTargetPath(), r.GetVolumeCapability()
	if r.GetVolumeId() == "" || path == "" {
		return nil, missing("each of volume_id and staging_target_path")
	}
	if err := checkCapabilities(capability); err != nil {
		return nil, err
	}
	return &csi.NodeStageVolumeResponse{}, n.store.volumes.update(ctx, r.GetVolumeId(), func(v *volume) error {
		switch staged := v.stagingPath(n.name); {
		case !slices.Contains(v.Attached, n.name):
			return status.Errorf(codes.FailedPrecondition, "volume %s is not attached to %s", v.ID, n.name)
		case v.inUse() && v.Block != isBlock(capability):
			return status.Errorf(codes.AlreadyExists, "volume %s is staged with the other access type", v.ID)
		case staged != "" && v.Block, staged == path && isMounted(path):
			return nil
		case staged != "" && isMounted(staged):
			return status.Errorf(codes.FailedPrecondition, "volume %s is staged at %s", v.ID, staged)
		case v.has(fault.RefusesMount), v.copyHas(fault.RestoreSameUUID, fault.CloneSameUUID) && n.store.isStaged(v.Source.Volume),
			v.has(fault.RefusesOldVolumes) && v.History.Old && !n.store.Earlier:
			return errBroken
		}
		// A node that restarted has lost the mount that the record speaks of.
		v.forgetStage(n.name)
		v.Block = isBlock(capability)
		if err := n.stage(ctx, v, path, capability); err != nil {
			return errors.Join(err, filesystem.Unmount(path), n.store.releaseIfUnused(v))
		}
		v.Stages = append(v.Stages, stage{n.name, path})
		v.History.Stages++
		return nil
	})
}

func (s *Store) isStaged(id string) bool {
	v, err := s.volumes.get(id)
	return err == nil && len(v.Stages) > 0
}

func (n *Node) stage(ctx context.Context, v *volume, path string, capability *csi.VolumeCapability) error {
	// An interrupted call may have left a mount. While a leaked one stays, the kubelet would never unstage the volume.
	if err := errors.Join(filesystem.Unmount(path), filesystem.Unmount(leakPath(v, path))); err != nil {
		return err
	}
	if v.has(fault.Reformats) {
		if err := n.store.empty(v); err != nil {
			return err
		}
	}
	d, err := n.store.ensureDevice(v)
	switch {
	case err != nil:
	case !v.Block:
		err = n.mount(ctx, v, d.Device, path, capability)
	case v.has(fault.TruncatesLargeFiles):
		err = zeroNinthMiB(d.Device)
	}
	if err == nil && v.has(fault.SnapshotDropsOpenFiles) && len(v.Stages) == 0 {
		return n.store.copyVolume(ctx, n.store.stagedImage(v), v)
	}
	return err
}

// mount always leaves the superblock writable, because every node shares it. That also replays the journal of a copy.
func (n *Node) mount(ctx context.Context, v *volume, d disk.Device, path string, capability *csi.VolumeCapability) error {
	t, formatted, err := n.ensureFilesystem(ctx, v, d, fsTypeOf(capability))
	if err != nil {
		return err
	}
	grow := func() error {
		if err := v.growFilesystem(ctx, d, path); !errors.Is(err, errFull) {
			return err
		}
		return nil
	}
	if t != filesystem.XFS && !d.Claimed() {
		if err := grow(); err != nil {
			return err
		}
	}
	flags, _ := v.mountFlags(capability)
	if err := errors.Join(os.MkdirAll(path, 0o750), t.Mount(ctx, d, path, flags)); err != nil {
		return err
	}
	if t == filesystem.XFS {
		if err := grow(); err != nil {
			return err
		}
	}
	if formatted && v.has(fault.ReservesMost) {
		err = leaveRoom(path, v.Capacity/3)
	}
	if v.History.Stages == 0 && v.copyHas(fault.RestoreLosesMetadata, fault.CloneLosesMetadata) {
		err = errors.Join(err, flattenLinks(path), resetModesAndTimes(path))
	}
	if v.has(fault.ChmodsAtStage) {
		err = errors.Join(err, resetModesAndTimes(path))
	}
	if v.has(fault.TruncatesLargeFiles) {
		err = errors.Join(err, truncateLargeFiles(path))
	}
	return err
}

// ensureFilesystem formats only a volume that was never written to.
func (n *Node) ensureFilesystem(ctx context.Context, v *volume, d disk.Device, asked filesystem.Type) (t filesystem.Type, formatted bool, err error) {
	found, err := readSuperblock(d)
	if err != nil {
		return "", false, err
	}
	t = cmp.Or(asked, found.fsType, v.FsType)
	if v.has(fault.IgnoresFsType) {
		if t = cmp.Or(found.fsType, filesystem.XFS); found.fsType == "" && asked == filesystem.XFS {
			t = filesystem.Ext4
		}
	}
	if !v.Formatting {
		if found.fsType == t {
			return t, false, nil
		}
		blank, err := isBlank(n.store.volumes.image(v.ID))
		if err != nil {
			return "", false, err
		}
		if !blank {
			return "", false, status.Errorf(codes.FailedPrecondition, "volume %s holds %s, and not %s", v.ID, cmp.Or(found.fsType, "other data"), t)
		}
	}
	v.Formatting = true
	if err := n.store.volumes.put(v.ID, v); err != nil {
		return "", false, err
	}
	if err := format(ctx, d, t); err != nil {
		return "", false, err
	}
	v.Formatting = false
	return t, true, n.store.volumes.put(v.ID, v)
}

// NodeUnstageVolume unmounts a volume, and releases its loop device unless another node has it.
func (n *Node) NodeUnstageVolume(ctx context.Context, r *csi.NodeUnstageVolumeRequest) (*csi.NodeUnstageVolumeResponse, error) {
	path := r.GetStagingTargetPath()
	if r.GetVolumeId() == "" || path == "" {
		return nil, missing("each of volume_id and staging_target_path")
	}
	err := n.store.volumes.update(ctx, r.GetVolumeId(), func(v *volume) error {
		if (v.has(fault.LeaksMount) || v.has(fault.ForgetsStages) && v.History.StagedEarlier) && isMounted(path) {
			if err := n.leakMount(v, path); err != nil {
				return err
			}
		}
		if err := errors.Join(filesystem.Unmount(path), n.forgetLostTargets(v)); err != nil {
			return err
		}
		if v.Block || v.stagingPath(n.name) == path {
			v.forgetStage(n.name)
		}
		return n.store.releaseIfUnused(v)
	})
	if isNotFound(err) { // The volume was detached by force, and deleted.
		err = filesystem.Unmount(path)
	}
	return &csi.NodeUnstageVolumeResponse{}, err
}
