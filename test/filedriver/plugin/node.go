//go:build linux

package plugin

import (
	"context"
	"errors"
	"fmt"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// Node is the node service.
type Node struct {
	csi.UnimplementedNodeServer
	store *Store
	name  string
	crash func()
}

// NewNode makes a node known to the controller. Crash should end the process, and only a fault calls it.
func NewNode(ctx context.Context, store *Store, name string, crash func()) (*Node, error) {
	n := &Node{store: store, name: name, crash: crash}
	return n, errors.Join(store.nodes.put(name, &nodeRecord{regionOf(name)}), n.damageStaged(ctx))
}

// NodeGetInfo gives the node's name as its id.
func (n *Node) NodeGetInfo(context.Context, *csi.NodeGetInfoRequest) (*csi.NodeGetInfoResponse, error) {
	return &csi.NodeGetInfoResponse{NodeId: n.name, MaxVolumesPerNode: maxVolumesPerNode, AccessibleTopology: regionOf(n.name).topology()}, nil
}

// NodeGetCapabilities lists the optional calls.
func (*Node) NodeGetCapabilities(context.Context, *csi.NodeGetCapabilitiesRequest) (*csi.NodeGetCapabilitiesResponse, error) {
	var all []*csi.NodeServiceCapability
	for _, t := range []csi.NodeServiceCapability_RPC_Type{
		csi.NodeServiceCapability_RPC_STAGE_UNSTAGE_VOLUME,
		csi.NodeServiceCapability_RPC_GET_VOLUME_STATS,
		csi.NodeServiceCapability_RPC_EXPAND_VOLUME,
		csi.NodeServiceCapability_RPC_SINGLE_NODE_MULTI_WRITER,
	} {
		all = append(all, &csi.NodeServiceCapability{Type: &csi.NodeServiceCapability_Rpc{Rpc: &csi.NodeServiceCapability_RPC{Type: t}}})
	}
	return &csi.NodeGetCapabilitiesResponse{Capabilities: all}, nil
}

// NodeGetVolumeStats gives a filesystem's use, or a raw block volume's size.
func (n *Node) NodeGetVolumeStats(_ context.Context, r *csi.NodeGetVolumeStatsRequest) (*csi.NodeGetVolumeStatsResponse, error) {
	path := r.GetVolumePath()
	if r.GetVolumeId() == "" || path == "" {
		return nil, missing("each of volume_id and volume_path")
	}
	v, err := n.store.volumes.get(r.GetVolumeId())
	if isNotFound(err) {
		v = &volume{}
		_, err = n.store.inline.get(r.GetVolumeId())
	}
	if err != nil {
		return nil, err
	}
	if !isMounted(path) {
		return nil, status.Errorf(codes.NotFound, "volume %s is not at %s", r.GetVolumeId(), path)
	}
	if v.Block {
		whole, err := disk.Whole(path)
		return &csi.NodeGetVolumeStatsResponse{Usage: []*csi.VolumeUsage{{Unit: csi.VolumeUsage_BYTES, Total: whole.Size}}}, err
	}
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if v.has(fault.StatsStale) {
		stat.Bfree, stat.Bavail = stat.Blocks, stat.Blocks
	}
	size := func(blocks uint64) int64 { return int64(blocks) * stat.Bsize }
	return &csi.NodeGetVolumeStatsResponse{Usage: []*csi.VolumeUsage{
		{Unit: csi.VolumeUsage_BYTES, Total: size(stat.Blocks), Used: size(stat.Blocks - stat.Bfree), Available: size(stat.Bavail)},
		{Unit: csi.VolumeUsage_INODES, Total: int64(stat.Files), Used: int64(stat.Files - stat.Ffree), Available: int64(stat.Ffree)},
	}}, nil
}
