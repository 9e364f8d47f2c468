//go:build linux

package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Device is a block device.
type Device struct {
	Path string
	// Number holds the major and minor numbers.
	Number uint64
}

// MakeNode makes sure that the device's file exists: a container's /dev is static, and may be out of date.
func (d Device) MakeNode() error { return MakeNode(d.Path, unix.S_IFBLK, d.Number) }

// MakeNode makes sure that path is a device file of the given kind and number.
func MakeNode(path string, kind uint32, number uint64) error {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) == nil {
		if stat.Mode&unix.S_IFMT == kind && stat.Rdev == number {
			return nil
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := unix.Mknod(path, kind|0o660, int(number)); err != nil && !errors.Is(err, unix.EEXIST) {
		return fmt.Errorf("making %s: %w", path, err)
	}
	return nil
}

// Claimed reports whether a filesystem, in any mount namespace, or a stacked device has the device for itself.
func (d Device) Claimed() bool {
	return errors.Is(With(d.Path, os.O_RDONLY|unix.O_EXCL, func(*os.File) error { return nil }), unix.EBUSY)
}

// Flush writes out what the device's users left in its page cache.
func (d Device) Flush() error { return With(d.Path, os.O_RDONLY, (*os.File).Sync) }

// Discard tells the device that none of its blocks is needed.
func (d Device) Discard() error {
	whole, err := Whole(d.Path)
	if err != nil {
		return err
	}
	return With(d.Path, os.O_WRONLY, func(f *os.File) error {
		bounds := [2]int64{0, whole.Size}
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, f.Fd(), unix.BLKDISCARD, uintptr(unsafe.Pointer(&bounds))); errno != 0 {
			return errno
		}
		// A pool that is still marked full refuses the flush as it would a write. Removing the volume commits the discard.
		if err := f.Sync(); !errors.Is(err, unix.ENOSPC) {
			return err
		}
		return nil
	})
}
