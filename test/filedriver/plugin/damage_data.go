//go:build linux

package plugin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/loop"
)

// This file holds what faults do to a whole image.

// empty loses a volume's data, in a way that a pod which has the volume sees at once. The caller has its lock.
func (s *Store) empty(v *volume) error {
	image := s.volumes.image(v.ID)
	return withDevice(image, func(d *loop.Device) error {
		switch {
		case d == nil:
			return punch(image)
		case v.Block || !d.Claimed():
			return errors.Join(d.Discard(), punch(image))
		}
		return withRoot(d.Device, func(root string) error {
			entries, err := os.ReadDir(root)
			for _, entry := range entries {
				err = errors.Join(err, os.RemoveAll(filepath.Join(root, entry.Name())))
			}
			return err
		})
	})
}

func punch(image string) error {
	whole, err := disk.Whole(image)
	if err != nil {
		return err
	}
	return disk.With(image, os.O_WRONLY, func(f *os.File) error {
		return unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, whole.Size)
	})
}

func (s *Store) emptyCopies(ctx context.Context, of func(source) bool) error {
	copies, err := s.volumes.list(func(v *volume) bool { return of(v.Source) })
	for _, v := range copies {
		err = errors.Join(err, ignoreNotFound(s.volumes.with(ctx, v.ID, s.empty)))
	}
	return err
}

func (s *Store) emptySnapshots(ctx context.Context, volume string) error {
	snapshots, err := s.snapshots.list(func(o *snapshot) bool { return o.Volume == volume })
	for _, o := range snapshots {
		err = errors.Join(err, ignoreNotFound(s.snapshots.with(ctx, o.ID, func(*snapshot) error { return punch(s.snapshots.image(o.ID)) })))
	}
	return err
}

func zeroNinthMiB(d disk.Device) error {
	return disk.With(d.Path, os.O_WRONLY, func(f *os.File) error {
		_, err := f.WriteAt(make([]byte, mib), 8*mib)
		return errors.Join(err, f.Sync())
	})
}

const tornPause = 500 * time.Millisecond

// copyTorn writes an image whose parts are of different moments. A filesystem stays sound, so that it can be mounted.
func (s *Store) copyTorn(ctx context.Context, to string, v *volume) error {
	image := s.volumes.image(v.ID)
	return withDevice(image, func(live *loop.Device) error {
		if live == nil || !v.Block && !live.Claimed() {
			return s.copyVolume(ctx, to, v)
		}
		if v.Block {
			return copyHalves(ctx, to, image, live.Device)
		}
		if err := s.copyVolume(ctx, to, v); err != nil {
			return err
		}
		time.Sleep(tornPause)
		copied, err := loop.Attach(sharedTag, disk.Span{Path: to}, false)
		if err != nil {
			return err
		}
		err = withRoot(live.Device, func(from string) error {
			return withRoot(copied.Device, func(root string) error { return mixMoments(root, from) })
		})
		return errors.Join(err, copied.Detach(ctx))
	})
}

func copyHalves(ctx context.Context, to, from string, live disk.Device) error {
	whole, err := disk.Whole(from)
	if err != nil {
		return err
	}
	half := whole.Size / 2
	if err := errors.Join(removeFile(to), growImage(to, whole.Size), live.Flush(), copySpan(ctx, to, disk.Span{Path: from, Size: half})); err != nil {
		return err
	}
	time.Sleep(tornPause)
	return errors.Join(live.Flush(), copySpan(ctx, to, disk.Span{Path: from, Offset: half, Size: whole.Size - half}))
}
