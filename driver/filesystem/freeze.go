//go:build linux

package filesystem

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
)

const (
	ioctlFreeze = 0xc0045877
	ioctlThaw   = 0xc0045878
)

// Freeze writes out the filesystem mounted at path, and holds back every change until Thaw.
func Freeze(path string) error {
	return disk.With(path, os.O_RDONLY, func(f *os.File) error { return unix.IoctlSetInt(int(f.Fd()), ioctlFreeze, 0) })
}

// Thaw undoes Freeze. It does nothing to a filesystem that is not frozen.
func Thaw(path string) error {
	return disk.With(path, os.O_RDONLY, func(f *os.File) error { return thaw(int(f.Fd())) })
}

func thaw(fd int) error {
	if err := unix.IoctlSetInt(fd, ioctlThaw, 0); !errors.Is(err, unix.EINVAL) {
		return err
	}
	return nil
}

// ThawDevice thaws the filesystem that holds a device, even if it is no longer mounted anywhere.
// A frozen filesystem outlives its last mount, and only a new mount can reach it.
func ThawDevice(d disk.Device) error {
	if !d.Claimed() {
		return nil
	}
	// Another driver's device may hold ext3, which the kernel counts as a type of its own.
	for _, t := range []Type{Ext4, XFS, "ext3"} {
		for _, mode := range []string{"rw", "ro"} {
			// Only the type and mode of the filesystem that is there can succeed. The holder may also be none.
			if root, err := OpenRoot(d, t, mode); err == nil {
				if err := errors.Join(thaw(root), unix.Close(root)); err != nil {
					return fmt.Errorf("thawing %s: %w", d.Path, err)
				}
				return nil
			}
		}
	}
	return nil
}

// OpenRoot opens a filesystem's root through a mount that is in no namespace, and ends with the descriptor.
func OpenRoot(d disk.Device, t Type, flags ...string) (int, error) {
	fs, err := unix.Fsopen(string(t), unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(fs) }()
	err = unix.FsconfigSetString(fs, "source", d.Path)
	for _, flag := range flags {
		err = errors.Join(err, unix.FsconfigSetFlag(fs, flag))
	}
	if err := errors.Join(err, unix.FsconfigCreate(fs)); err != nil {
		return 0, err
	}
	mount, err := unix.Fsmount(fs, unix.FSMOUNT_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(mount) }()
	return unix.Openat(mount, ".", unix.O_RDONLY|unix.O_CLOEXEC, 0)
}
