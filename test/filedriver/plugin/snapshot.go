//go:build linux

package plugin

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// snapshot is the record of a snapshot, whose image is a whole copy.
type snapshot struct {
	ID, Volume, Group string
	Created           time.Time
	Kind              fault.Kind
	Content           content
}

func newSnapshot(id string, of *volume) *snapshot {
	return &snapshot{ID: id, Volume: of.ID, Created: time.Now(), Kind: of.kind(), Content: of.content()}
}

func (s *snapshot) has(f fault.Fault) bool { return s.Content.Faults.Has(f, s.Kind) }

func (s *snapshot) describe() *csi.Snapshot {
	return &csi.Snapshot{
		SnapshotId: s.ID, SourceVolumeId: s.Volume, GroupSnapshotId: s.Group, SizeBytes: s.Content.Size,
		CreationTime: timestamppb.New(s.Created), ReadyToUse: !s.has(fault.SnapshotNeverReady),
	}
}

// CreateSnapshot copies one moment of a volume.
func (c *Controller) CreateSnapshot(ctx context.Context, r *csi.CreateSnapshotRequest) (*csi.CreateSnapshotResponse, error) {
	if r.GetName() == "" || r.GetSourceVolumeId() == "" {
		return nil, missing("each of name and source_volume_id")
	}
	if err := checkKeys(r.GetParameters()); err != nil {
		return nil, err
	}
	id := newID("snap", r.GetName())
	var s *snapshot
	err := c.exclusively(id, func() (err error) {
		if s, err = c.store.snapshots.get(id); !isNotFound(err) {
			return err
		}
		return c.store.volumes.with(ctx, r.GetSourceVolumeId(), func(v *volume) error {
			s = newSnapshot(id, v)
			if err := c.store.writeSnapshot(ctx, c.store.snapshots.image(id), v); err != nil {
				return cmp.Or(c.store.snapshots.delete(id), err)
			}
			return c.store.snapshots.put(id, s)
		})
	})
	if err != nil {
		return nil, err
	}
	if s.Volume != r.GetSourceVolumeId() {
		return nil, status.Errorf(codes.AlreadyExists, "snapshot %s exists, and is of volume %s", r.GetName(), s.Volume)
	}
	described := s.describe()
	if s.has(fault.NoCreationTime) {
		described.CreationTime = nil
	}
	return &csi.CreateSnapshotResponse{Snapshot: described}, nil
}

func (s *Store) writeSnapshot(ctx context.Context, to string, v *volume) error {
	switch {
	case v.has(fault.RefusesSnapshot):
		return errBroken
	case v.has(fault.SnapshotTorn):
		return s.copyTorn(ctx, to, v)
	case v.has(fault.SnapshotDropsOpenFiles) && len(v.Stages) > 0:
		return copyImage(ctx, to, s.stagedImage(v))
	case v.has(fault.SecondSnapshotIsFirst):
		// They all hold the first one's data, so any will do.
		earlier, err := s.snapshots.list(func(o *snapshot) bool { return o.Volume == v.ID })
		if err != nil {
			return err
		}
		if len(earlier) > 0 {
			return copyImage(ctx, to, s.snapshots.image(earlier[0].ID))
		}
	}
	return s.copyVolume(ctx, to, v)
}

// stagedImage is where fault.SnapshotDropsOpenFiles keeps a volume as it was staged.
func (s *Store) stagedImage(v *volume) string { return s.scratchImage("staged", v.ID) }

// DeleteSnapshot deletes a snapshot that is in no group.
func (c *Controller) DeleteSnapshot(ctx context.Context, r *csi.DeleteSnapshotRequest) (*csi.DeleteSnapshotResponse, error) {
	if r.GetSnapshotId() == "" {
		return nil, missing("snapshot_id")
	}
	return &csi.DeleteSnapshotResponse{}, c.exclusively(r.GetSnapshotId(), func() error { return c.deleteSnapshot(ctx, r.GetSnapshotId(), "") })
}

func (c *Controller) deleteSnapshot(ctx context.Context, id, group string) error {
	var takesRestores bool
	err := c.store.snapshots.with(ctx, id, func(s *snapshot) error {
		if s.Group != group {
			return status.Errorf(codes.InvalidArgument, "snapshot %s is part of group snapshot %s", id, s.Group)
		}
		if takesRestores = s.has(fault.SnapshotDeleteTakesRestores); s.has(fault.LeaksSnapshot) {
			return nil
		}
		return c.store.snapshots.delete(id)
	})
	if isNotFound(err) { // An interrupted call may have left the image.
		return c.store.snapshots.delete(id)
	}
	if err == nil && takesRestores {
		return c.store.emptyCopies(ctx, func(s source) bool { return s.Snapshot == id })
	}
	return err
}

// ListSnapshots lists in the order of the ids. A token is the id with which the next page starts.
func (c *Controller) ListSnapshots(_ context.Context, r *csi.ListSnapshotsRequest) (*csi.ListSnapshotsResponse, error) {
	if token := r.GetStartingToken(); token != "" && !strings.HasPrefix(token, "snap-") {
		return nil, status.Errorf(codes.Aborted, "starting_token %q is not valid", token)
	}
	if r.GetMaxEntries() < 0 {
		return nil, status.Error(codes.InvalidArgument, "max_entries is negative")
	}
	found, err := c.store.snapshots.list(func(s *snapshot) bool {
		return s.ID >= r.GetStartingToken() && cmp.Or(r.GetSnapshotId(), s.ID) == s.ID &&
			cmp.Or(r.GetSourceVolumeId(), s.Volume) == s.Volume && !s.has(fault.SnapshotUnlisted)
	})
	response := &csi.ListSnapshotsResponse{}
	if most := int(r.GetMaxEntries()); most > 0 && len(found) > most {
		found, response.NextToken = found[:most], found[most].ID
	}
	for _, s := range found {
		response.Entries = append(response.Entries, &csi.ListSnapshotsResponse_Entry{Snapshot: s.describe()})
	}
	return response, err
}

func (s *Store) hasSnapshots(v *volume) bool {
	found, err := s.snapshots.list(func(o *snapshot) bool { return o.Volume == v.ID })
	return err == nil && len(found) > 0
}
