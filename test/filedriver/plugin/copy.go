//go:build linux

package plugin

import (
	"cmp"
	"context"
	"os"

	"github.com/container-storage-interface/spec/lib/go/csi"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// content is what a copy takes from its source, beside the data.
type content struct {
	Size   int64
	FsType filesystem.Type
	Faults fault.Set
	// OfCopy means that the source volume was itself a copy.
	OfCopy bool
}

func (v *volume) content() content {
	return content{Size: v.Capacity, FsType: v.FsType, Faults: v.Faults, OfCopy: v.isCopy()}
}

func (c *Controller) clone(ctx context.Context, v *volume, r *csi.CreateVolumeRequest) error {
	return c.store.volumes.with(ctx, v.Source.Volume, func(from *volume) error {
		return c.fill(v, r, from.content(), c.store.volumes.image(from.ID), func(to string) error {
			if from.has(fault.CloneAfterMoveEmpty) && from.History.FirstNode != from.History.LastNode ||
				from.has(fault.CloneAfterExpandEmpty) && from.History.Expansions > 0 {
				return growImage(to, from.Capacity)
			}
			return c.store.copyVolume(ctx, to, from)
		})
	})
}

func (c *Controller) restore(ctx context.Context, v *volume, r *csi.CreateVolumeRequest) error {
	return c.store.snapshots.with(ctx, v.Source.Snapshot, func(from *snapshot) error {
		v.Source.Volume = from.Volume
		image := c.store.snapshots.image(from.ID)
		return c.fill(v, r, from.Content, image, func(to string) error {
			if from.has(fault.SnapshotIsLive) {
				err := c.store.volumes.with(ctx, from.Volume, func(live *volume) error { return c.store.copyVolume(ctx, to, live) })
				if !isNotFound(err) {
					return err
				}
			}
			return copyImage(ctx, to, image)
		})
	})
}

// fill gives a new volume what its source has, and calls write for the data.
func (c *Controller) fill(v *volume, r *csi.CreateVolumeRequest, from content, fromImage string, write func(to string) error) (err error) {
	v.FsType = cmp.Or(fsTypeOf(r.GetVolumeCapabilities()[0]), from.FsType)
	v.Faults = append(v.Faults, from.Faults...)
	if v.Capacity, err = capacityFor(r.GetCapacityRange(), max(from.Size, v.minimumSize())); err != nil {
		return err
	}
	image := c.store.volumes.image(v.ID)
	switch {
	case v.copyHas(fault.RestoreRefused, fault.CloneRefused):
		return errBroken
	case v.copyHas(fault.RestoreEmpty, fault.CloneEmpty), from.OfCopy && v.copyHas(fault.RestoreOfCopyEmpty, fault.CloneOfCopyEmpty):
		return growImage(image, from.Size)
	case v.copyHas(fault.RestoreSharesData, fault.CloneSharesData):
		return os.Link(fromImage, image)
	}
	return write(image)
}
