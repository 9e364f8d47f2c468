//go:build linux

// Package filesystem makes, mounts, grows and freezes ext4 and xfs filesystems.
package filesystem

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/command"
	"github.com/plimsoll/plimsoll/driver/disk"
)

// Type is a kind of filesystem.
type Type string

// The supported filesystems.
const (
	Ext4 Type = "ext4"
	XFS  Type = "xfs"
)

// MinimumSize is the smallest device on which the filesystem can be made, with a journal.
func (t Type) MinimumSize() int64 {
	if t == XFS {
		return 300 << 20
	}
	return 8 << 20
}

// Format makes a filesystem, over whatever the device holds.
func (t Type) Format(ctx context.Context, d disk.Device) error {
	// Small ext4 filesystems would get 1 KiB blocks, and keep them however far they grew.
	args := []string{"-q", "-F", "-b", "4096", "-m", "0", "-E", "nodiscard,lazy_itable_init=1,lazy_journal_init=1"}
	if t == XFS {
		args = []string{"-q", "-f", "-K"}
	}
	_, err := command.Run(ctx, nil, "mkfs."+string(t), append(args, d.Path)...)
	return err
}

// Mount mounts the device with the options of mount(8).
func (t Type) Mount(ctx context.Context, d disk.Device, path string, options []string) error {
	if t == XFS { // A clone has its source's UUID.
		options = append(slices.Clone(options), "nouuid")
	}
	_, err := command.Run(ctx, nil, "mount", "-n", "-t", string(t), "-o", strings.Join(append([]string{"rw"}, options...), ","), "--source", d.Path, "--target", path)
	return err
}

// Bind shows source at target too, with the same mount flags.
func Bind(source, target string, readOnly bool) error {
	// The mount is finished before it is put in place: a later remount would not reach the kubelet's namespace.
	tree, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	if err != nil {
		return fmt.Errorf("binding %s: %w", source, err)
	}
	if readOnly {
		err = unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	}
	if err == nil {
		err = unix.MoveMount(tree, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err = errors.Join(err, unix.Close(tree)); err != nil {
		return fmt.Errorf("binding %s to %s: %w", source, target, err)
	}
	return nil
}

// Cover puts an empty, read-only filesystem on a directory that has no mount. Whenever a later mount on top of it is
// away, a write there fails, and does not land on the node's own disk.
func Cover(path string) error {
	mounted, err := mountinfo.Mounted(path)
	if err == nil && !mounted {
		err = mountCover(path)
	}
	if err != nil {
		return fmt.Errorf("covering %s: %w", path, err)
	}
	return nil
}

// mountCover makes the filesystem read-only, and not its mount, which would pass for a read-only mount of the volume.
func mountCover(path string) error {
	fs, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fs) }()
	if err := errors.Join(unix.FsconfigSetString(fs, "nr_blocks", "1"), unix.FsconfigSetFlag(fs, "ro"), unix.FsconfigCreate(fs)); err != nil {
		return err
	}
	mount, err := unix.Fsmount(fs, unix.FSMOUNT_CLOEXEC, 0)
	if err != nil {
		return err
	}
	return errors.Join(unix.MoveMount(mount, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH), unix.Close(mount))
}

// Unmount leaves nothing mounted at path, which need not exist.
func Unmount(path string) error {
	for {
		err := unix.Unmount(path, unix.UMOUNT_NOFOLLOW)
		if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOENT) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("unmounting %s: %w", path, err)
		}
	}
}

// Mounted describes what is mounted at a path.
type Mounted struct {
	// Device is the number of the filesystem's device, or of the bound device itself if Raw.
	Device        uint64
	Raw, ReadOnly bool
}

// At returns what is mounted at path, and false if nothing is, or only a cover.
func At(path string) (Mounted, bool, error) {
	mounted, err := mountinfo.Mounted(path)
	if !mounted || err != nil {
		if errors.Is(err, os.ErrNotExist) {
			err = nil
		}
		return Mounted{}, false, err
	}
	var stat unix.Stat_t
	var fs unix.Statfs_t
	if err := errors.Join(unix.Stat(path, &stat), unix.Statfs(path, &fs)); err != nil {
		return Mounted{}, false, fmt.Errorf("%s: %w", path, err)
	}
	m := Mounted{Device: stat.Dev, Raw: stat.Mode&unix.S_IFMT == unix.S_IFBLK, ReadOnly: fs.Flags&unix.ST_RDONLY != 0}
	if fs.Type == unix.TMPFS_MAGIC && fs.Blocks == 1 && m.ReadOnly && !m.Raw {
		return Mounted{}, false, nil
	}
	if m.Raw {
		m.Device = stat.Rdev
	}
	return m, true, nil
}

// Mount is one place where a device shows.
type Mount struct {
	Path string
	// Type is empty where the device's own file is bound.
	Type    Type
	Options []string
}

// Mounts returns, by device number, where devices show in this mount namespace.
func Mounts() (map[uint64][]Mount, error) {
	all, err := mountinfo.GetMounts(nil)
	mounts := map[uint64][]Mount{}
	for _, m := range all {
		switch t := Type(m.FSType); {
		case t == Ext4 || t == XFS:
			number := unix.Mkdev(uint32(m.Major), uint32(m.Minor))
			mounts[number] = append(mounts[number], Mount{m.Mountpoint, t, strings.Split(m.VFSOptions+","+m.Options, ",")})
		case (t == "tmpfs" || t == "devtmpfs") && m.Root != "/":
			var stat unix.Stat_t
			if unix.Stat(m.Mountpoint, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFBLK {
				mounts[stat.Rdev] = append(mounts[stat.Rdev], Mount{Path: m.Mountpoint})
			}
		}
	}
	return mounts, err
}

// Others drops the mounts at the given paths, and their echoes under a mount of the node's root.
func Others(mounts []Mount, paths ...string) []Mount {
	return slices.DeleteFunc(slices.Clone(mounts), func(m Mount) bool {
		return slices.ContainsFunc(paths, func(p string) bool { return p != "" && strings.HasSuffix(m.Path, p) })
	})
}
