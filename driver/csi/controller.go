//go:build linux

package csi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

type controller struct {
	controllerCapabilities
	Options
	volumes *volumes.Manager
}

func (c *controller) CreateVolume(ctx context.Context, r *spec.CreateVolumeRequest) (*spec.CreateVolumeResponse, error) {
	access, err := parseAccesses(r.GetVolumeCapabilities())
	if err = cmp.Or(required("name", r.GetName()), err); err != nil {
		return nil, err
	}
	class, err := params.Parse(r.GetParameters())
	if err != nil {
		return nil, invalid("%v", err)
	}
	if len(r.GetMutableParameters()) > 0 {
		return nil, invalid("volumes have no mutable parameters")
	}
	if allowed := r.GetAccessibilityRequirements().GetRequisite(); len(allowed) > 0 && !slices.ContainsFunc(allowed, c.within) {
		return nil, fmt.Errorf("%w: node %s is outside the required topology", volumes.ErrNoSpace, c.Node)
	}
	source := r.GetVolumeContentSource()
	request := volumes.Request{
		Name: r.GetName(), Class: class, Size: sizeRange(r.GetCapacityRange()), Access: access,
		Source: cmp.Or(source.GetSnapshot().GetSnapshotId(), source.GetVolume().GetVolumeId()), Restore: source.GetSnapshot() != nil,
	}
	if source != nil && request.Source == "" {
		return nil, invalid("the content source has no id")
	}
	request.Provisional = c.Provisional != nil && c.Provisional(ctx, r.GetName(), r.GetParameters())
	v, err := c.volumes.Create(ctx, request)
	if err != nil {
		return nil, err
	}
	return &spec.CreateVolumeResponse{Volume: &spec.Volume{
		VolumeId: v.ID, CapacityBytes: v.Size, ContentSource: source, AccessibleTopology: []*spec.Topology{c.topology()},
	}}, nil
}

func (c *controller) DeleteVolume(ctx context.Context, r *spec.DeleteVolumeRequest) (*spec.DeleteVolumeResponse, error) {
	if err := required("volume id", r.GetVolumeId()); err != nil {
		return nil, err
	}
	return &spec.DeleteVolumeResponse{}, c.volumes.Delete(ctx, r.GetVolumeId())
}

func (c *controller) ValidateVolumeCapabilities(ctx context.Context, r *spec.ValidateVolumeCapabilitiesRequest) (*spec.ValidateVolumeCapabilitiesResponse, error) {
	if r.GetVolumeId() == "" || len(r.GetVolumeCapabilities()) == 0 {
		return nil, invalid("a volume id and volume capabilities are needed")
	}
	access, refusal := parseAccesses(r.GetVolumeCapabilities())
	switch err := c.volumes.Validate(ctx, r.GetVolumeId(), access); {
	case errors.Is(err, volumes.ErrCapability):
		refusal = cmp.Or(refusal, err)
	case err != nil:
		return nil, err
	}
	response := &spec.ValidateVolumeCapabilitiesResponse{}
	if refusal != nil {
		response.Message = refusal.Error()
	} else {
		response.Confirmed = &spec.ValidateVolumeCapabilitiesResponse_Confirmed{VolumeCapabilities: r.GetVolumeCapabilities()}
	}
	return response, nil
}

func (c *controller) GetCapacity(ctx context.Context, r *spec.GetCapacityRequest) (*spec.GetCapacityResponse, error) {
	var class params.Class
	var available, largest int64
	var err error
	if len(r.GetParameters()) > 0 {
		if class, err = params.Parse(r.GetParameters()); err != nil {
			return nil, invalid("%v", err)
		}
	}
	if c.within(r.GetAccessibleTopology()) {
		available, largest, err = c.volumes.Capacity(ctx, class)
	}
	return &spec.GetCapacityResponse{AvailableCapacity: available, MaximumVolumeSize: wrapperspb.Int64(largest)}, err
}

func snapshot(s volumes.Info) *spec.Snapshot {
	return &spec.Snapshot{SnapshotId: s.ID, SourceVolumeId: s.Source, SizeBytes: s.Size, CreationTime: timestamppb.New(s.Taken), ReadyToUse: true}
}

func (c *controller) CreateSnapshot(ctx context.Context, r *spec.CreateSnapshotRequest) (*spec.CreateSnapshotResponse, error) {
	if err := cmp.Or(required("name", r.GetName()), required("source volume id", r.GetSourceVolumeId())); err != nil {
		return nil, err
	}
	s, err := c.volumes.CreateSnapshot(ctx, r.GetName(), r.GetSourceVolumeId())
	if err != nil {
		return nil, err
	}
	return &spec.CreateSnapshotResponse{Snapshot: snapshot(s)}, nil
}

func (c *controller) DeleteSnapshot(ctx context.Context, r *spec.DeleteSnapshotRequest) (*spec.DeleteSnapshotResponse, error) {
	if err := required("snapshot id", r.GetSnapshotId()); err != nil {
		return nil, err
	}
	return &spec.DeleteSnapshotResponse{}, c.volumes.DeleteSnapshot(ctx, r.GetSnapshotId())
}

// tokenPrefix marks a paging token. The rest is the id of the next snapshot, so that paging survives changes.
const tokenPrefix = "next:"

func (c *controller) ListSnapshots(ctx context.Context, r *spec.ListSnapshotsRequest) (*spec.ListSnapshotsResponse, error) {
	if r.GetMaxEntries() < 0 {
		return nil, invalid("max entries is negative")
	}
	first, ours := strings.CutPrefix(r.GetStartingToken(), tokenPrefix)
	if r.GetStartingToken() != "" && (!ours || !strings.Contains(first, "/")) {
		return nil, status.Error(codes.Aborted, "the starting token is not one that ListSnapshots gave")
	}
	all, err := c.volumes.Snapshots(ctx)
	response := &spec.ListSnapshotsResponse{}
	for _, s := range all {
		if s.ID < first || cmp.Or(r.GetSnapshotId(), s.ID) != s.ID || cmp.Or(r.GetSourceVolumeId(), s.Source) != s.Source {
			continue
		}
		if r.GetMaxEntries() > 0 && len(response.Entries) == int(r.GetMaxEntries()) {
			response.NextToken = tokenPrefix + s.ID
			break
		}
		response.Entries = append(response.Entries, &spec.ListSnapshotsResponse_Entry{Snapshot: snapshot(s)})
	}
	return response, err
}
