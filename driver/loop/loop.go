//go:build linux

// Package loop attaches, finds and detaches loop devices, with ioctls alone.
//
// Device numbers are shared by the whole host and are reused, so each change first checks that the device is still
// the one that was meant.
package loop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/naming"
)

// ErrGone means that a device was detached, and may now be somebody else's.
var ErrGone = errors.New("the loop device is detached")

// Device is an attached loop device.
type Device struct {
	disk.Device
	// Tag is the kernel's lo_file_name, which it keeps and never interprets.
	Tag string
	// Inode and Filesystem identify the backing file. Lower is the backing device, if that file is one.
	Inode, Filesystem, Lower uint64
	Offset                   int64
}

func describe(node disk.Device, info *unix.LoopInfo64) Device {
	return Device{node, unix.ByteSliceToString(info.File_name[:]), info.Inode, info.Device, info.Rdevice, int64(info.Offset)}
}

// attaching keeps this process from racing itself for the first free device.
var attaching sync.Mutex

// Attach makes a device of a span. A size of 0 means all of the file.
func Attach(tag string, span disk.Span, readOnly bool) (Device, error) {
	config := unix.LoopConfig{Size: 512, Info: unix.LoopInfo64{
		Offset: uint64(span.Offset), Sizelimit: uint64(span.Size), Flags: unix.LO_FLAGS_DIRECT_IO,
	}}
	copy(config.Info.File_name[:unix.LO_NAME_SIZE-1], tag)
	flag := os.O_RDWR
	if readOnly {
		flag = os.O_RDONLY
		config.Info.Flags |= unix.LO_FLAGS_READ_ONLY
	}
	attaching.Lock()
	defer attaching.Unlock()
	var d Device
	err := disk.With(span.Path, flag, func(backing *os.File) (err error) {
		config.Fd = uint32(backing.Fd())
		// Another process can take the free device first.
		for attempt := range 200 {
			if d, err = configureFree(&config); !errors.Is(err, unix.EBUSY) && !errors.Is(err, unix.ENXIO) {
				break
			}
			time.Sleep(time.Duration(attempt) * time.Millisecond)
		}
		return err
	})
	if err != nil {
		return Device{}, fmt.Errorf("attaching a loop device: %w", err)
	}
	return d, nil
}

func configureFree(config *unix.LoopConfig) (Device, error) {
	node, err := firstFree()
	if err != nil {
		return Device{}, err
	}
	var d Device
	err = disk.With(node.Path, os.O_RDWR, func(f *os.File) error {
		if err := unix.IoctlLoopConfigure(int(f.Fd()), config); err != nil {
			return err
		}
		info, err := unix.IoctlLoopGetStatus64(int(f.Fd()))
		if err == nil {
			d = describe(node, info)
		}
		return err
	})
	return d, err
}

// with calls use while it holds the device open, which keeps it from changing hands.
func (d Device) with(use func(fd int, info *unix.LoopInfo64) error) error {
	err := disk.With(d.Path, os.O_RDONLY, func(f *os.File) error {
		info, err := unix.IoctlLoopGetStatus64(int(f.Fd()))
		if err != nil {
			return err
		}
		if describe(d.Device, info) != d {
			return ErrGone
		}
		return use(int(f.Fd()), info)
	})
	if errors.Is(err, unix.ENXIO) {
		return ErrGone
	}
	return err
}

// Attached reports whether d is still what it was. In doubt, it is.
func (d Device) Attached() bool {
	return !errors.Is(d.with(func(int, *unix.LoopInfo64) error { return nil }), ErrGone)
}

// Keep calls off a pending detach, and sets the size. A size of 0 follows the backing file.
func (d Device) Keep(size int64) error {
	return d.with(func(fd int, info *unix.LoopInfo64) error {
		if info.Sizelimit != uint64(size) || info.Flags&unix.LO_FLAGS_AUTOCLEAR != 0 {
			info.Sizelimit = uint64(size)
			info.Flags &^= unix.LO_FLAGS_AUTOCLEAR
			if err := unix.IoctlLoopSetStatus64(fd, info); err != nil {
				return err
			}
		}
		return unix.IoctlSetInt(fd, unix.LOOP_SET_CAPACITY, 0)
	})
}

// Retag changes the device's tag.
func (d Device) Retag(tag string) error {
	return d.with(func(fd int, info *unix.LoopInfo64) error {
		clear(info.File_name[:])
		copy(info.File_name[:unix.LO_NAME_SIZE-1], tag)
		return unix.IoctlLoopSetStatus64(fd, info)
	})
}

// Release asks the kernel to detach the device once its last user closes it.
func (d Device) Release() error {
	err := d.with(func(fd int, _ *unix.LoopInfo64) error { return unix.IoctlSetInt(fd, unix.LOOP_CLR_FD, 0) })
	if errors.Is(err, ErrGone) {
		return nil
	}
	return err
}

// Detach releases the device, and waits a few seconds for it to go. It fails with EBUSY if it stays.
func (d Device) Detach(ctx context.Context) error {
	if err := d.Release(); err != nil {
		return err
	}
	for pause := time.Millisecond; d.Attached(); pause *= 2 {
		if pause > 3*time.Second || ctx.Err() != nil {
			return fmt.Errorf("detaching %s: %w", d.Path, unix.EBUSY)
		}
		time.Sleep(pause)
	}
	return nil
}

// EnsureFile returns the device with that tag over all of a sparse file. It makes or grows the file, and attaches it,
// as needed.
func EnsureFile(tag, path string, size int64) (Device, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return Device{}, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(int(f.Fd()), &stat); err == nil && stat.Size < size {
		if err = f.Truncate(size); err != nil && stat.Size == 0 {
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return Device{}, err
	}
	all, err := List()
	if err != nil {
		return Device{}, err
	}
	for _, d := range all {
		if d.Tag == tag && d.Inode == stat.Ino {
			return d, d.Keep(0)
		}
	}
	return Attach(tag, disk.Span{Path: path}, false)
}

// AttachFile gives owner a spare device over a sparse file, and returns its path. It is idempotent.
func AttachFile(owner, path string, size int64) (string, error) {
	d, err := EnsureFile(naming.Tag(owner, "spare", path), path, size)
	if err != nil {
		return "", err
	}
	return d.Path, MakeSpareNodes()
}
