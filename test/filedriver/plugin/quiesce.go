//go:build linux

package plugin

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
)

// quiesced calls read while the images of the volumes all hold one moment. The caller has their locks.
func (s *Store) quiesced(volumes []*volume, read func() error) error {
	if len(volumes) == 0 {
		return read()
	}
	v, rest := volumes[0], func() error { return s.quiesced(volumes[1:], read) }
	return withDevice(s.volumes.image(v.ID), func(d *loop.Device) error {
		if d == nil {
			return rest()
		}
		if !v.Block && d.Claimed() {
			return withRoot(d.Device, func(root string) error { return frozen(root, rest) })
		}
		// The writers of a raw device cannot be paused, so a copy that they disturbed is made again.
		err := d.Unwritten(rest)
		if errors.Is(err, disk.ErrWritten) {
			return status.Errorf(codes.Aborted, "volume %s was written to while it was copied", v.ID)
		}
		return err
	})
}

func frozen(root string, read func() error) (err error) {
	// A controller that was killed during a copy left the filesystem frozen.
	if err := errors.Join(filesystem.Thaw(root), filesystem.Freeze(root)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, filesystem.Thaw(root)) }()
	return read()
}

// copyVolume writes an image of one moment of a volume, whose lock the caller has.
func (s *Store) copyVolume(ctx context.Context, to string, v *volume) error {
	return s.quiesced([]*volume{v}, func() error { return copyImage(ctx, to, s.volumes.image(v.ID)) })
}
