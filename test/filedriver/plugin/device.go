//go:build linux

package plugin

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// The tags of the loop device that all nodes share, and of one that belongs to a single target.
const (
	sharedTag = "filedriver"
	targetTag = "filedriver-target"
)

// findDevice asks the kernel for an image's shared device, since a record could be out of date. It may return nil.
func findDevice(image string) (*loop.Device, error) {
	var stat unix.Stat_t
	if err := unix.Stat(image, &stat); err != nil {
		return nil, fmt.Errorf("%s: %w", image, err)
	}
	all, err := loop.List()
	for _, d := range all {
		if d.Tag == sharedTag && d.Inode == stat.Ino && d.Filesystem == stat.Dev {
			return &d, nil
		}
	}
	return nil, err
}

// withDevice holds an image's shared device open, so that a pending detach waits. With no device, use gets nil.
func withDevice(image string, use func(*loop.Device) error) error {
	d, err := findDevice(image)
	if err != nil {
		return err
	}
	if d == nil {
		return use(nil)
	}
	f, err := os.Open(d.Path)
	if errors.Is(err, unix.ENXIO) {
		return use(nil)
	}
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if !d.Attached() {
		return use(nil)
	}
	return use(d)
}

// ensureDevice returns the volume's shared device, at the size of its image.
func (s *Store) ensureDevice(v *volume) (loop.Device, error) {
	image := s.volumes.image(v.ID)
	d, err := findDevice(image)
	if err != nil {
		return loop.Device{}, err
	}
	if d != nil {
		if err := d.Keep(v.History.DeviceLimit); !errors.Is(err, loop.ErrGone) {
			return *d, err
		}
	}
	return loop.Attach(sharedTag, disk.Span{Path: image, Size: v.History.DeviceLimit}, false)
}

// releaseIfUnused lets the shared device go once no node has the volume.
func (s *Store) releaseIfUnused(v *volume) error {
	if v.inUse() || v.has(fault.LeaksLoop) {
		return nil
	}
	if shared, err := s.imageUsedByOthers(v); shared || err != nil {
		return err
	}
	d, err := findDevice(s.volumes.image(v.ID))
	if d == nil {
		return err
	}
	return d.Release()
}

// imageUsedByOthers can be true only where a fault has linked two volumes to one image.
func (s *Store) imageUsedByOthers(v *volume) (bool, error) {
	var own unix.Stat_t
	if err := unix.Stat(s.volumes.image(v.ID), &own); err != nil || own.Nlink == 1 {
		return false, err
	}
	others, err := s.volumes.list(func(o *volume) bool {
		var stat unix.Stat_t
		return o.ID != v.ID && o.inUse() && unix.Stat(s.volumes.image(o.ID), &stat) == nil && stat.Ino == own.Ino
	})
	return len(others) > 0, err
}

// forgetPublications drops those that match, with their own devices.
func (s *Store) forgetPublications(v *volume, match func(publication) bool) (err error) {
	v.Publications = slices.DeleteFunc(v.Publications, func(p publication) bool {
		if !match(p) {
			return false
		}
		failure := s.releaseTarget(p)
		err = errors.Join(err, failure)
		return failure == nil
	})
	return err
}

func (s *Store) releaseTarget(p publication) error {
	if p.Device == nil {
		return nil
	}
	// The device may have been attached on another node, which has another /dev.
	if err := errors.Join(p.Device.MakeNode(), p.Device.Release()); err != nil {
		return err
	}
	return removeFile(s.scratchImage(p.Node, p.Target))
}
