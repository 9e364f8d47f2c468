//go:build linux

package filesystem

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/command"
	"github.com/plimsoll/plimsoll/driver/disk"
)

// ErrMounted means that the filesystem can grow only at its next mount.
var ErrMounted = errors.New("the filesystem cannot grow while it is in use, and will grow when it is next mounted")

// GrowsMounted reports whether the kernel lets this process grow a mounted filesystem of the type.
func (t Type) GrowsMounted() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return t == XFS || err == nil && sets[0].Effective&(1<<unix.CAP_SYS_RESOURCE) != 0
}

// Growth is the durable note that ext4 is growing while unmounted, which its journal does not protect.
type Growth struct {
	// Unfinished means that the filesystem was sound, and then a growth began and did not end.
	Unfinished bool
	Record     func(unfinished bool) error
}

// Attach mounts an existing filesystem, and grows it to fill its device.
func (t Type) Attach(ctx context.Context, d disk.Device, path string, options []string, growth Growth) error {
	writable := !slices.Contains(options, "ro")
	if t == Ext4 && (writable || growth.Unfinished) && !d.Claimed() {
		if err := prepareExt4(ctx, d, &growth); err != nil {
			return err
		}
	}
	if err := t.Mount(ctx, d, path, options); err != nil || !writable || !t.GrowsMounted() {
		return err
	}
	if err := t.growMounted(ctx, d, path); err != nil {
		return errors.Join(err, Unmount(path))
	}
	return nil
}

// Grow makes a mounted filesystem fill its device, or fails with ErrMounted.
func Grow(ctx context.Context, d disk.Device, m Mount) error {
	if m.Type.GrowsMounted() && !slices.Contains(m.Options, "ro") {
		return m.Type.growMounted(ctx, d, m.Path)
	}
	if full, err := m.Type.fills(d); err != nil || full {
		return err
	}
	return ErrMounted
}

// GrowUnmounted grows ext4 by unmounting it for a moment. The first of the mounts is the one that the others are binds of.
//
// That serves the kubelet, which tells the new size only after it has mounted a volume for a pod that has yet to
// start. A running pod keeps its own mount, and with it the device, so then nothing changes and the result is ErrMounted.
// Only unmounting tells the two apart, so each bind should have a Cover beneath it, which stays.
func GrowUnmounted(ctx context.Context, d disk.Device, mounts []Mount, growth Growth) error {
	first := mounts[0]
	if first.Type != Ext4 || slices.Contains(first.Options, "ro") {
		return ErrMounted
	}
	var err error
	kept := len(mounts)
	for kept > 0 && unix.Unmount(mounts[kept-1].Path, unix.UMOUNT_NOFOLLOW) == nil {
		kept--
	}
	if kept > 0 || d.Claimed() {
		err = ErrMounted
	} else if err = prepareExt4(ctx, d, &growth); growth.Unfinished {
		return err // It is not fit to mount until Attach has repaired it.
	}
	for i := kept; i < len(mounts); i++ {
		var back error
		if i == 0 {
			back = first.Type.Mount(ctx, d, first.Path, first.Options)
		} else {
			back = Bind(first.Path, mounts[i].Path, slices.Contains(mounts[i].Options, "ro"))
		}
		if back != nil {
			return back
		}
	}
	return err
}

func (t Type) growMounted(ctx context.Context, d disk.Device, path string) error {
	full, err := t.fills(d)
	switch {
	case err != nil || full:
	case t == XFS:
		_, err = command.Run(ctx, nil, "xfs_growfs", "-d", path)
	default:
		_, err = command.Run(ctx, nil, "resize2fs", d.Path)
	}
	return err
}

// prepareExt4 repairs what is safe to repair in an unmounted filesystem, and grows it if it cannot grow later.
func prepareExt4(ctx context.Context, d disk.Device, growth *Growth) error {
	full, err := Ext4.fills(d)
	if err != nil {
		return err
	}
	grow := growth.Unfinished || !full && !Ext4.GrowsMounted()
	args := []string{"-p", d.Path}
	if growth.Unfinished { // All the damage is resize2fs's, so no repair needs a person's judgement.
		args = []string{"-fy", d.Path}
	} else if grow {
		args = append(args, "-f")
	}
	_, err = command.Run(ctx, nil, "e2fsck", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // It repaired something.
		err = nil
	}
	if err != nil || !grow {
		return err
	}
	if err := growth.Record(true); err != nil {
		return err
	}
	if _, err = command.Run(ctx, nil, "resize2fs", d.Path); err == nil {
		err = growth.Record(false)
	}
	growth.Unfinished = err != nil
	return err
}

// fills reads the superblock, to see whether the filesystem is as large as its device.
func (t Type) fills(d disk.Device) (bool, error) {
	whole, err := disk.Whole(d.Path)
	if err != nil {
		return false, err
	}
	head := make([]byte, 2048)
	if err := disk.With(d.Path, os.O_RDONLY, func(f *os.File) error { _, err := f.ReadAt(head, 0); return err }); err != nil {
		return false, err
	}
	var size uint64
	switch ext4, le, be := head[1024:], binary.LittleEndian, binary.BigEndian; {
	case t == XFS && string(head[:4]) == "XFSB":
		size = uint64(be.Uint32(head[4:])) * be.Uint64(head[8:])
	case t == Ext4 && le.Uint16(ext4[0x38:]) == unix.EXT4_SUPER_MAGIC:
		size = (uint64(le.Uint32(ext4[0x150:]))<<32 | uint64(le.Uint32(ext4[4:]))) << (10 + le.Uint32(ext4[0x18:]))
	default:
		return false, fmt.Errorf("%s holds no %s filesystem; it has been used, so it will not be formatted", d.Path, t)
	}
	return size >= uint64(whole.Size), nil
}
