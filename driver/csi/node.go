//go:build linux

package csi

import (
	"cmp"
	"context"
	"errors"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

type node struct {
	nodeCapabilities
	Options
	volumes *volumes.Manager
}

func (n *node) NodeGetInfo(context.Context, *spec.NodeGetInfoRequest) (*spec.NodeGetInfoResponse, error) {
	return &spec.NodeGetInfoResponse{NodeId: n.Node, AccessibleTopology: n.topology()}, nil
}

func (n *node) NodeStageVolume(ctx context.Context, r *spec.NodeStageVolumeRequest) (*spec.NodeStageVolumeResponse, error) {
	access, err := parseAccess(r.GetVolumeCapability())
	if err = cmp.Or(required("volume id", r.GetVolumeId()), absolute("staging path", r.GetStagingTargetPath()), err); err == nil {
		err = n.volumes.Stage(ctx, r.GetVolumeId(), r.GetStagingTargetPath(), access)
	}
	return &spec.NodeStageVolumeResponse{}, mountError(err)
}

// mountError gives an unsupported capability the code that it has in NodeStageVolume and NodePublishVolume alone.
func mountError(err error) error {
	if errors.Is(err, volumes.ErrCapability) {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	return err
}

func (n *node) NodeUnstageVolume(ctx context.Context, r *spec.NodeUnstageVolumeRequest) (*spec.NodeUnstageVolumeResponse, error) {
	if err := cmp.Or(required("volume id", r.GetVolumeId()), absolute("staging path", r.GetStagingTargetPath())); err != nil {
		return nil, err
	}
	return &spec.NodeUnstageVolumeResponse{}, n.volumes.Unstage(ctx, r.GetVolumeId(), r.GetStagingTargetPath())
}

func (n *node) NodePublishVolume(ctx context.Context, r *spec.NodePublishVolumeRequest) (*spec.NodePublishVolumeResponse, error) {
	access, err := parseAccess(r.GetVolumeCapability())
	if err = cmp.Or(required("volume id", r.GetVolumeId()), absolute("target path", r.GetTargetPath()), err); err != nil {
		return nil, mountError(err)
	}
	if r.GetStagingTargetPath() == "" {
		return nil, status.Error(codes.FailedPrecondition, "the staging path is not set: call NodeStageVolume first")
	}
	if err := absolute("staging path", r.GetStagingTargetPath()); err != nil {
		return nil, err
	}
	reader := r.GetVolumeCapability().GetAccessMode().GetMode() == spec.VolumeCapability_AccessMode_SINGLE_NODE_READER_ONLY
	return &spec.NodePublishVolumeResponse{}, mountError(n.volumes.Publish(ctx, r.GetVolumeId(), volumes.Publication{
		Staging: r.GetStagingTargetPath(), Target: r.GetTargetPath(), ReadOnly: r.GetReadonly() || reader, Access: access,
	}))
}

func (n *node) NodeUnpublishVolume(ctx context.Context, r *spec.NodeUnpublishVolumeRequest) (*spec.NodeUnpublishVolumeResponse, error) {
	if err := cmp.Or(required("volume id", r.GetVolumeId()), absolute("target path", r.GetTargetPath())); err != nil {
		return nil, err
	}
	return &spec.NodeUnpublishVolumeResponse{}, n.volumes.Unpublish(ctx, r.GetVolumeId(), r.GetTargetPath())
}

func (n *node) NodeExpandVolume(ctx context.Context, r *spec.NodeExpandVolumeRequest) (*spec.NodeExpandVolumeResponse, error) {
	if err := cmp.Or(required("volume id", r.GetVolumeId()), required("volume path", r.GetVolumePath())); err != nil {
		return nil, err
	}
	if capability := r.GetVolumeCapability(); capability != nil {
		access, err := parseAccess(capability)
		if err = cmp.Or(err, n.volumes.Validate(ctx, r.GetVolumeId(), access)); err != nil {
			return nil, err
		}
	}
	size, err := n.volumes.Expand(ctx, r.GetVolumeId(), r.GetVolumePath(), sizeRange(r.GetCapacityRange()))
	// After any other code, the kubelet keeps pods from the volume.
	if errors.Is(err, volumes.ErrNoSpace) || errors.Is(err, volumes.ErrInUse) {
		if n.ExpansionRefused != nil {
			n.ExpansionRefused(ctx, r.GetVolumeId(), err)
		}
		return nil, status.Error(codes.FailedPrecondition, err.Error())
	}
	return &spec.NodeExpandVolumeResponse{CapacityBytes: size}, err
}

func (n *node) NodeGetVolumeStats(ctx context.Context, r *spec.NodeGetVolumeStatsRequest) (*spec.NodeGetVolumeStatsResponse, error) {
	if err := cmp.Or(required("volume id", r.GetVolumeId()), required("volume path", r.GetVolumePath())); err != nil {
		return nil, err
	}
	at, err := n.volumes.Locate(ctx, r.GetVolumeId(), r.GetVolumePath())
	if err != nil {
		return nil, err
	}
	if at.Raw {
		whole, err := disk.Whole(r.GetVolumePath())
		return &spec.NodeGetVolumeStatsResponse{Usage: []*spec.VolumeUsage{{Unit: spec.VolumeUsage_BYTES, Total: whole.Size}}}, err
	}
	var fs unix.Statfs_t
	if err := unix.Statfs(r.GetVolumePath(), &fs); err != nil {
		return nil, err
	}
	return &spec.NodeGetVolumeStatsResponse{Usage: []*spec.VolumeUsage{
		{Unit: spec.VolumeUsage_BYTES, Total: int64(fs.Blocks) * fs.Bsize, Available: int64(fs.Bavail) * fs.Bsize, Used: int64(fs.Blocks-fs.Bfree) * fs.Bsize},
		{Unit: spec.VolumeUsage_INODES, Total: int64(fs.Files), Available: int64(fs.Ffree), Used: int64(fs.Files - fs.Ffree)},
	}}, nil
}
