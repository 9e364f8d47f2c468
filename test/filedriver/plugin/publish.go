//go:build linux

package plugin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// NodePublishVolume shows a staged volume, or an inline one, at a target path.
func (n *Node) NodePublishVolume(ctx context.Context, r *csi.NodePublishVolumeRequest) (*csi.NodePublishVolumeResponse, error) {
	capability := r.GetVolumeCapability()
	if r.GetVolumeId() == "" || r.GetTargetPath() == "" {
		return nil, missing("each of volume_id and target_path")
	}
	if err := checkCapabilities(capability); err != nil {
		return nil, err
	}
	if r.GetVolumeContext()[ephemeralKey] == "true" {
		return &csi.NodePublishVolumeResponse{}, n.publishInline(ctx, r)
	}
	return &csi.NodePublishVolumeResponse{}, n.store.volumes.update(ctx, r.GetVolumeId(), func(v *volume) error {
		if staged := v.stagingPath(n.name); staged == "" || v.Block != isBlock(capability) || !v.Block && !isMounted(staged) {
			return status.Errorf(codes.FailedPrecondition, "volume %s is not staged on %s with this access type", v.ID, n.name)
		}
		if err := n.forgetLostTargets(v); err != nil {
			return err
		}
		_, flagged := v.mountFlags(capability)
		p := publication{Node: n.name, Target: r.GetTargetPath(), ReadOnly: r.GetReadonly() || flagged || isReaderOnly(capability)}
		if i := slices.IndexFunc(v.Publications, n.at(p.Target)); i >= 0 {
			if v.Publications[i].ReadOnly != p.ReadOnly {
				return status.Errorf(codes.AlreadyExists, "volume %s is published at %s with another readonly flag", v.ID, p.Target)
			}
			if v.has(fault.MountsAgain) && !v.Block {
				return filesystem.Bind(v.stagingPath(n.name), p.Target, p.ReadOnly)
			}
			return nil
		}
		if err := v.refusePublish(p, capability); err != nil {
			return err
		}
		if err := n.publish(v, &p); err != nil {
			return errors.Join(err, removeTarget(p.Target), n.store.releaseTarget(p))
		}
		v.Publications = append(v.Publications, p)
		v.History.Publishes++
		return nil
	})
}

func (n *Node) at(target string) func(publication) bool {
	return func(p publication) bool { return p.Node == n.name && p.Target == target }
}

func isReadOnly(p publication) bool { return p.ReadOnly }

// forgetLostTargets drops the publications whose mounts went when the node restarted.
func (n *Node) forgetLostTargets(v *volume) error {
	return n.store.forgetPublications(v, func(p publication) bool { return p.Node == n.name && !isMounted(p.Target) })
}

func (v *volume) refusePublish(p publication, capability *csi.VolumeCapability) error {
	second := slices.ContainsFunc(v.Publications, func(o publication) bool { return o.Node == p.Node })
	// The kubelet names a target's directory after the PersistentVolume.
	otherName := func(o publication) bool {
		return filepath.Base(filepath.Dir(o.Target)) != filepath.Base(filepath.Dir(p.Target))
	}
	switch {
	case second && !isMultiNode(capability) && !hasMode(capability, csi.VolumeCapability_AccessMode_SINGLE_NODE_MULTI_WRITER):
		return status.Errorf(codes.FailedPrecondition, "volume %s is published at another target path", v.ID)
	case second && v.has(fault.OnePublishOnly),
		v.has(fault.SecondHandleRefused) && slices.ContainsFunc(v.Publications, otherName),
		p.ReadOnly && (v.has(fault.RefusesReadOnly) || v.copyHas(fault.RestoreReadOnlyFails, fault.CloneReadOnlyFails)),
		v.has(fault.EveryThirdPublishFailsForGood) && v.History.Publishes >= 2:
		return errBroken
	}
	return nil
}

func (n *Node) publish(v *volume, p *publication) error {
	// An interrupted call may have left a mount.
	if err := errors.Join(filesystem.Unmount(p.Target), os.MkdirAll(filepath.Dir(p.Target), 0o750)); err != nil {
		return err
	}
	readOnly := p.ReadOnly && !v.has(fault.IgnoresReadOnly) || v.has(fault.AlwaysReadOnly)
	private := v.has(fault.PrivateCopies) && len(v.Publications) > 0
	if v.Block {
		spread := v.has(fault.ReadOnlySpreads) && slices.ContainsFunc(v.Publications, isReadOnly)
		return n.publishBlock(v, p, readOnly || spread, private)
	}
	if err := os.MkdirAll(p.Target, 0o750); err != nil {
		return err
	}
	if private {
		return mountEmpty(p.Target, v.Capacity, readOnly)
	}
	staged := v.stagingPath(n.name)
	if v.has(fault.DiesWithPlugin) {
		return serveByFUSE(staged, p.Target)
	}
	err := filesystem.Bind(staged, p.Target, readOnly)
	if v.has(fault.ChownsAtPublish) {
		err = errors.Join(err, spreadRootGroup(staged))
	}
	if v.has(fault.ReadOnlySpreads) && readOnly {
		err = errors.Join(err, reconfigure(staged, "ro"))
	}
	if v.has(fault.IgnoresFsGroup) && !readOnly {
		err = errors.Join(err, n.undoFsGroup(v, p.Target))
	}
	if v.has(fault.FullGoesReadOnly) {
		go n.whilePublished(v.ID, p.Target, func() { stopIfFull(staged) })
	}
	return err
}

func (n *Node) publishBlock(v *volume, p *publication, readOnly, private bool) error {
	// The kubelet attaches a loop device of its own to each target, and needs a file for it in the node's /dev.
	if err := errors.Join(loop.MakeSpareNodes(), os.WriteFile(p.Target, nil, 0o600)); err != nil || v.History.BlockUnsupported {
		return err
	}
	d, err := n.store.ensureDevice(v)
	if err != nil {
		return err
	}
	// A read-only mount of a device's file does not stop writes to the device, so a reader gets a device of its own.
	if readOnly || private {
		lower := d.Path
		if private {
			lower = n.store.scratchImage(p.Node, p.Target)
			if err := growImage(lower, v.Capacity); err != nil {
				return err
			}
		}
		// The tag tells this device from a later one with the same number, over the same volume.
		if d, err = loop.Attach(newID(targetTag, p.Node, p.Target), disk.Span{Path: lower}, readOnly); err != nil {
			return err
		}
		p.Device = &d
	}
	return filesystem.Bind(d.Path, p.Target, false)
}

// NodeUnpublishVolume removes a target path.
func (n *Node) NodeUnpublishVolume(ctx context.Context, r *csi.NodeUnpublishVolumeRequest) (*csi.NodeUnpublishVolumeResponse, error) {
	target := r.GetTargetPath()
	if r.GetVolumeId() == "" || target == "" {
		return nil, missing("each of volume_id and target_path")
	}
	err := n.store.volumes.update(ctx, r.GetVolumeId(), func(v *volume) error {
		published := slices.ContainsFunc(v.Publications, n.at(target))
		if err := removeTarget(target); err != nil {
			return err
		}
		if err := errors.Join(n.store.forgetPublications(v, n.at(target)), n.store.releaseIfUnused(v)); err != nil || !published {
			return err
		}
		if v.has(fault.Crashes) && !v.History.Crashed {
			v.History.Crashed = true
			time.AfterFunc(100*time.Millisecond, n.crash)
		}
		switch staged := v.stagingPath(n.name); {
		case v.has(fault.UnpublishBreaksOthers) && len(v.Publications) > 0:
			return n.store.disable(v, staged)
		case v.has(fault.ReadOnlySpreads) && !v.Block && !slices.ContainsFunc(v.Publications, isReadOnly):
			return reconfigure(staged, "rw")
		}
		return nil
	})
	if isNotFound(err) {
		err = n.unpublishInline(ctx, r.GetVolumeId(), target)
	}
	return &csi.NodeUnpublishVolumeResponse{}, err
}

func removeTarget(target string) error {
	if err := filesystem.Unmount(target); err != nil {
		return err
	}
	return removeFile(target)
}
