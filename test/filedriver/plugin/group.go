//go:build linux

package plugin

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// group is the record of a group snapshot. Its volumes are in order, and each has the snapshot at the same index.
type group struct {
	ID                 string
	Created            time.Time
	Volumes, Snapshots []string
}

// GroupControllerGetCapabilities lists the optional calls.
func (*Controller) GroupControllerGetCapabilities(context.Context, *csi.GroupControllerGetCapabilitiesRequest) (*csi.GroupControllerGetCapabilitiesResponse, error) {
	return &csi.GroupControllerGetCapabilitiesResponse{Capabilities: []*csi.GroupControllerServiceCapability{{
		Type: &csi.GroupControllerServiceCapability_Rpc{Rpc: &csi.GroupControllerServiceCapability_RPC{
			Type: csi.GroupControllerServiceCapability_RPC_CREATE_DELETE_GET_VOLUME_GROUP_SNAPSHOT,
		}},
	}}}, nil
}

// CreateVolumeGroupSnapshot copies one moment of several volumes.
func (c *Controller) CreateVolumeGroupSnapshot(ctx context.Context, r *csi.CreateVolumeGroupSnapshotRequest) (*csi.CreateVolumeGroupSnapshotResponse, error) {
	if r.GetName() == "" || len(r.GetSourceVolumeIds()) == 0 {
		return nil, missing("each of name and source_volume_ids")
	}
	if err := checkKeys(r.GetParameters()); err != nil {
		return nil, err
	}
	// Locks are taken in the order of the ids, so that two groups never wait for each other.
	id, volumes := newID("group", r.GetName()), slices.Compact(slices.Sorted(slices.Values(r.GetSourceVolumeIds())))
	var g *group
	err := c.exclusively(id, func() (err error) {
		if g, err = c.store.groups.get(id); !isNotFound(err) {
			return err
		}
		g = &group{ID: id, Created: time.Now(), Volumes: volumes}
		for _, v := range volumes {
			g.Snapshots = append(g.Snapshots, newID("snap", id, v))
		}
		if err = c.store.withVolumes(ctx, volumes, nil, func(locked []*volume) error { return c.store.writeGroup(ctx, g, locked) }); err != nil {
			for _, member := range g.Snapshots {
				err = cmp.Or(c.store.snapshots.delete(member), err)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if !slices.Equal(g.Volumes, volumes) {
		return nil, status.Errorf(codes.AlreadyExists, "group snapshot %s exists, and is of other volumes", r.GetName())
	}
	described, err := c.store.describeGroup(g)
	return &csi.CreateVolumeGroupSnapshotResponse{GroupSnapshot: described}, err
}

// withVolumes adds the volumes with those ids to the ones that are locked, and calls use with them all.
func (s *Store) withVolumes(ctx context.Context, ids []string, locked []*volume, use func([]*volume) error) error {
	if len(ids) == 0 {
		return use(locked)
	}
	// Two volumes that a fault gave one image have one lock, which cannot be taken twice.
	if slices.ContainsFunc(locked, func(v *volume) bool { return sameFile(s.volumes.image(v.ID), s.volumes.image(ids[0])) }) {
		return errBroken
	}
	return s.volumes.with(ctx, ids[0], func(v *volume) error { return s.withVolumes(ctx, ids[1:], append(locked, v), use) })
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}

func (s *Store) writeGroup(ctx context.Context, g *group, volumes []*volume) error {
	has := func(f fault.Fault) bool {
		return slices.ContainsFunc(volumes, func(v *volume) bool { return v.has(f) })
	}
	var err error
	switch {
	case has(fault.GroupRefused):
		err = errBroken
	case has(fault.GroupStaggered):
		for i := 0; i < len(volumes) && err == nil; i++ {
			time.Sleep(time.Duration(min(i, 1)) * 700 * time.Millisecond)
			err = s.copyVolume(ctx, s.snapshots.image(g.Snapshots[i]), volumes[i])
		}
	default:
		err = s.quiesced(volumes, func() error {
			for i, v := range volumes {
				if err := copyImage(ctx, s.snapshots.image(g.Snapshots[i]), s.volumes.image(v.ID)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	for i, v := range volumes {
		member := newSnapshot(g.Snapshots[i], v)
		member.Group, member.Created = g.ID, g.Created
		if has(fault.GroupMixesMembers) {
			member.Volume = g.Volumes[(i+1)%len(volumes)]
		}
		if err := s.snapshots.put(member.ID, member); err != nil {
			return err
		}
	}
	return s.groups.put(g.ID, g)
}

func (s *Store) describeGroup(g *group) (*csi.VolumeGroupSnapshot, error) {
	described := &csi.VolumeGroupSnapshot{GroupSnapshotId: g.ID, CreationTime: timestamppb.New(g.Created), ReadyToUse: true}
	for _, id := range g.Snapshots {
		member, err := s.snapshots.get(id)
		if err != nil {
			return nil, err
		}
		described.Snapshots = append(described.Snapshots, member.describe())
		described.ReadyToUse = described.ReadyToUse && member.describe().GetReadyToUse()
	}
	return described, nil
}

// findGroup checks the members that a request names, if it names any.
func (s *Store) findGroup(id string, members []string) (*group, error) {
	if id == "" {
		return nil, missing("group_snapshot_id")
	}
	g, err := s.groups.get(id)
	if err == nil && slices.ContainsFunc(members, func(member string) bool { return !slices.Contains(g.Snapshots, member) }) {
		return nil, status.Errorf(codes.InvalidArgument, "snapshot_ids are not those of group snapshot %s", id)
	}
	return g, err
}

// GetVolumeGroupSnapshot describes a group snapshot.
func (c *Controller) GetVolumeGroupSnapshot(_ context.Context, r *csi.GetVolumeGroupSnapshotRequest) (*csi.GetVolumeGroupSnapshotResponse, error) {
	g, err := c.store.findGroup(r.GetGroupSnapshotId(), r.GetSnapshotIds())
	if err != nil {
		return nil, err
	}
	described, err := c.store.describeGroup(g)
	return &csi.GetVolumeGroupSnapshotResponse{GroupSnapshot: described}, err
}

// DeleteVolumeGroupSnapshot deletes a group snapshot and its members.
func (c *Controller) DeleteVolumeGroupSnapshot(ctx context.Context, r *csi.DeleteVolumeGroupSnapshotRequest) (*csi.DeleteVolumeGroupSnapshotResponse, error) {
	return &csi.DeleteVolumeGroupSnapshotResponse{}, c.exclusively(r.GetGroupSnapshotId(), func() error {
		g, err := c.store.findGroup(r.GetGroupSnapshotId(), r.GetSnapshotIds())
		if err != nil {
			return ignoreNotFound(err)
		}
		for _, member := range g.Snapshots {
			if err := c.deleteSnapshot(ctx, member, g.ID); err != nil {
				return err
			}
		}
		return c.store.groups.delete(g.ID)
	})
}
