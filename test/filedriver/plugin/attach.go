//go:build linux

package plugin

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

const maxVolumesPerNode = 24

// ControllerPublishVolume attaches a volume to a node, which may then stage it.
func (c *Controller) ControllerPublishVolume(ctx context.Context, r *csi.ControllerPublishVolumeRequest) (*csi.ControllerPublishVolumeResponse, error) {
	name := r.GetNodeId()
	if r.GetVolumeId() == "" || name == "" {
		return nil, missing("each of volume_id and node_id")
	}
	if err := checkCapabilities(r.GetVolumeCapability()); err != nil {
		return nil, err
	}
	node, err := c.store.nodes.get(name)
	if err != nil {
		return nil, err
	}
	return &csi.ControllerPublishVolumeResponse{}, c.store.volumes.with(ctx, r.GetVolumeId(), func(v *volume) error {
		switch {
		case slices.Contains(v.Attached, name):
			return nil
		case len(v.Attached) > 0 && !isMultiNode(r.GetVolumeCapability()):
			return status.Errorf(codes.FailedPrecondition, "volume %s is attached to %s", v.ID, strings.Join(v.Attached, ", "))
		case node.Region != v.Region && !v.has(fault.WrongRegion):
			return status.Errorf(codes.FailedPrecondition, "volume %s is in region %s, and node %s in region %s", v.ID, v.Region, name, node.Region)
		case v.has(fault.RefusesAttach), v.has(fault.NeverMoves) && cmp.Or(v.History.FirstNode, name) != name:
			return errBroken
		case v.has(fault.MoveLosesData) && cmp.Or(v.History.LastNode, name) != name:
			if err := c.store.empty(v); err != nil {
				return err
			}
		}
		return c.attach(v, name)
	})
}

func (c *Controller) attach(v *volume, node string) error {
	c.attaching.Lock()
	defer c.attaching.Unlock()
	attached, err := c.store.volumes.list(func(o *volume) bool { return slices.Contains(o.Attached, node) })
	if err != nil {
		return err
	}
	limit := maxVolumesPerNode
	if v.has(fault.LowLimit) && len(attached) < limit {
		attached, limit = slices.DeleteFunc(attached, func(o *volume) bool { return !o.has(fault.LowLimit) }), 4
	}
	if len(attached) >= limit {
		return status.Errorf(codes.ResourceExhausted, "node %s has its limit of %d volumes", node, limit)
	}
	v.Attached = append(v.Attached, node)
	v.History.FirstNode, v.History.LastNode = cmp.Or(v.History.FirstNode, node), node
	return c.store.volumes.put(v.ID, v)
}

// ControllerUnpublishVolume detaches a volume from a node, or from all if none is named.
func (c *Controller) ControllerUnpublishVolume(ctx context.Context, r *csi.ControllerUnpublishVolumeRequest) (*csi.ControllerUnpublishVolumeResponse, error) {
	if r.GetVolumeId() == "" {
		return nil, missing("volume_id")
	}
	named := func(node string) bool { return r.GetNodeId() == "" || r.GetNodeId() == node }
	err := c.store.volumes.update(ctx, r.GetVolumeId(), func(v *volume) error {
		if v.has(fault.DetachFailsLong) && slices.ContainsFunc(v.Attached, named) {
			v.History.DetachAsked = cmp.Or(v.History.DetachAsked, time.Now())
			if time.Since(v.History.DetachAsked) < 90*time.Second && !c.claimIsDeleted(ctx, v) {
				return errBroken
			}
			v.History.DetachAsked = time.Time{}
		}
		if v.has(fault.RefusesForcedDetach) && v.stagingPath(r.GetNodeId()) != "" && !c.claimIsDeleted(ctx, v) {
			return errBroken
		}
		// A node that is down never unpublishes or unstages.
		if err := c.store.forgetPublications(v, func(p publication) bool { return named(p.Node) }); err != nil {
			return err
		}
		v.Stages = slices.DeleteFunc(v.Stages, func(s stage) bool { return named(s.Node) })
		v.Attached = slices.DeleteFunc(v.Attached, named)
		return c.store.releaseIfUnused(v)
	})
	return &csi.ControllerUnpublishVolumeResponse{}, ignoreNotFound(err)
}
