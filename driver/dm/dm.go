//go:build linux

// Package dm asks device-mapper about its devices, and pauses or removes them, with ioctls alone.
// Making devices is left to LVM.
package dm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
)

const control = "/dev/mapper/control"

var order = binary.NativeEndian

// call makes one ioctl about the named device, and returns the answer's header and payload.
func call(request uintptr, name string, flags uint32, payload []byte) (unix.DmIoctl, []byte, error) {
	if err := disk.MakeNode(control, unix.S_IFCHR, unix.Mkdev(10, 236)); err != nil {
		return unix.DmIoctl{}, nil, err
	}
	for size := 16 << 10; ; size *= 4 {
		buffer := disk.Aligned(size)
		header := (*unix.DmIoctl)(unsafe.Pointer(&buffer[0]))
		*header = unix.DmIoctl{Version: [3]uint32{4}, Data_size: uint32(size), Data_start: unix.SizeofDmIoctl, Flags: flags}
		copy(header.Name[:unix.DM_NAME_LEN-1], name)
		copy(buffer[unix.SizeofDmIoctl:], payload)
		err := disk.With(control, os.O_RDWR, func(f *os.File) error {
			if _, _, errno := unix.Syscall(unix.SYS_IOCTL, f.Fd(), request, uintptr(unsafe.Pointer(header))); errno != 0 {
				return fmt.Errorf("request %d on %q: %w", request&0xff, name, errno)
			}
			return nil
		})
		if err != nil {
			return unix.DmIoctl{}, nil, err
		}
		if header.Flags&unix.DM_BUFFER_FULL_FLAG == 0 {
			return *header, buffer[header.Data_start:max(header.Data_start, header.Data_size)], nil
		}
	}
}

func do(request uintptr, name string, flags uint32, payload []byte) error {
	_, _, err := call(request, name, flags, payload)
	return err
}

// Probe fails if the kernel has no device-mapper. Asking makes the kernel load the module.
func Probe() error { return do(unix.DM_VERSION, "", 0, nil) }

// ProbeTarget fails if the kernel lacks a target, such as thin-pool. Asking makes the kernel load the module.
func ProbeTarget(target string) error { return do(unix.DM_GET_TARGET_VERSION, target, 0, nil) }

// Device is a device-mapper device.
type Device struct {
	disk.Device
	Name      string
	Suspended bool
	// Lower holds the numbers of the devices that it is made of.
	Lower []uint64
}

// IsAbsent reports whether err says that there is no such device.
func IsAbsent(err error) bool { return errors.Is(err, unix.ENXIO) }

func describe(name string) (Device, error) {
	header, data, err := call(unix.DM_TABLE_DEPS, name, 0, nil)
	if err != nil {
		return Device{}, err
	}
	d := Device{Path: "/dev/mapper/" + name, Number: header.Dev, Name: name, Suspended: header.Flags&unix.DM_SUSPEND_FLAG != 0}
	if len(data) >= 8 {
		for i := range order.Uint32(data) {
			d.Lower = append(d.Lower, order.Uint64(data[8+8*i:]))
		}
	}
	return d, nil
}

// Find returns the named device, and makes sure of its file.
func Find(name string) (Device, error) {
	d, err := describe(name)
	if err != nil {
		return Device{}, err
	}
	return d, d.MakeNode()
}

// List returns every device of the host, and none if the kernel has no device-mapper. It makes no files.
func List() ([]Device, error) {
	_, data, err := call(unix.DM_LIST_DEVICES, "", 0, nil)
	if errors.Is(err, unix.ENODEV) || IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var all []Device
	// Each entry is a device number, the distance to the next entry, and a name.
	for len(data) > 12 && order.Uint64(data) != 0 {
		if d, err := describe(unix.ByteSliceToString(data[12:])); err == nil {
			all = append(all, d)
		} else if !IsAbsent(err) {
			return nil, err
		}
		next := order.Uint32(data[8:])
		if next == 0 {
			break
		}
		data = data[next:]
	}
	return all, nil
}

// Suspend finishes the device's I/O, and holds back any more.
func (d Device) Suspend() error { return do(unix.DM_DEV_SUSPEND, d.Name, unix.DM_SUSPEND_FLAG, nil) }

// Resume lets I/O go on under the table that the device had, dropping any that was loaded and never committed.
func (d Device) Resume() error {
	return errors.Join(do(unix.DM_TABLE_CLEAR, d.Name, 0, nil), do(unix.DM_DEV_SUSPEND, d.Name, 0, nil))
}

// Remove removes the device and its file. It fails with EBUSY while the device is open.
func (d Device) Remove() error {
	if err := do(unix.DM_DEV_REMOVE, d.Name, 0, nil); err != nil && !IsAbsent(err) {
		return err
	}
	return os.RemoveAll(d.Path)
}

// Message sends text to the device's first target.
func (d Device) Message(text string) error {
	return do(unix.DM_TARGET_MSG, d.Name, 0, append(make([]byte, 8), text...))
}

// Status returns the status line of the named device's first target.
func Status(name string) (string, error) {
	_, data, err := call(unix.DM_TABLE_STATUS, name, unix.DM_NOFLUSH_FLAG, nil)
	if err != nil || len(data) < unix.SizeofDmTargetSpec {
		return "", err
	}
	return unix.ByteSliceToString(data[unix.SizeofDmTargetSpec:]), nil
}

// ResumeAll resumes those of the devices that are suspended, lower ones first, and reports whether there were any.
func ResumeAll(devices []Device) (bool, error) {
	pending := map[uint64]Device{}
	for _, d := range devices {
		pending[d.Number] = d
	}
	var found bool
	var err error
	var resume func(uint64)
	resume = func(number uint64) {
		d := pending[number]
		delete(pending, number)
		for _, lower := range d.Lower {
			resume(lower)
		}
		if d.Suspended {
			found, err = true, errors.Join(err, d.Resume())
		}
	}
	for _, d := range devices {
		resume(d.Number)
	}
	return found, err
}
