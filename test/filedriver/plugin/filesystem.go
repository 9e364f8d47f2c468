//go:build linux

package plugin

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/command"
	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
)

const ext3 filesystem.Type = "ext3"

// superblock is what a device says of its filesystem.
type superblock struct {
	fsType filesystem.Type
	size   int64
}

// readSuperblock gives an empty type for a device with no filesystem that the driver knows.
func readSuperblock(d disk.Device) (superblock, error) {
	head := disk.Aligned(4096)
	err := disk.With(d.Path, os.O_RDONLY|unix.O_DIRECT, func(f *os.File) error { _, err := f.ReadAt(head, 0); return err })
	if err != nil {
		return superblock{}, err
	}
	if be := binary.BigEndian; string(head[:4]) == "XFSB" {
		return superblock{filesystem.XFS, int64(be.Uint32(head[4:])) * int64(be.Uint64(head[8:]))}, nil
	}
	// These are the offsets of the fields in ext's superblock, and the feature that ext3 lacks.
	const blocks, logBlockSize, magic, incompatible, blocksHigh, extents = 0x4, 0x18, 0x38, 0x60, 0x150, 0x40
	ext, le := head[1024:], binary.LittleEndian
	if le.Uint16(ext[magic:]) != unix.EXT4_SUPER_MAGIC {
		return superblock{}, nil
	}
	count := int64(le.Uint32(ext[blocksHigh:]))<<32 | int64(le.Uint32(ext[blocks:]))
	found := superblock{ext3, count << (10 + le.Uint32(ext[logBlockSize:]))}
	if le.Uint32(ext[incompatible:])&extents != 0 {
		found.fsType = filesystem.Ext4
	}
	return found, nil
}

func format(ctx context.Context, d disk.Device, t filesystem.Type) error {
	if t != filesystem.XFS {
		return t.Format(ctx, d)
	}
	// mkfs.xfs refuses less than 300 MB, unless these say that it runs under a test suite.
	_, err := command.Run(ctx, []string{"TEST_DIR=1", "TEST_DEV=1", "QA_CHECK_FS=1"}, "mkfs.xfs", "-q", "-f", "-K", d.Path)
	return err
}

// growExt grows ext3 or ext4. Only some kernels allow it while the filesystem is mounted.
func growExt(ctx context.Context, d disk.Device) error {
	if d.Claimed() {
		if _, err := command.Run(ctx, nil, "resize2fs", d.Path); err != nil {
			return status.Errorf(codes.FailedPrecondition, "the filesystem cannot grow until it is next staged: %v", err)
		}
		return nil
	}
	_, err := command.Run(ctx, nil, "e2fsck", "-f", "-p", d.Path)
	// Status 1 means that it repaired something.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return err
	}
	_, err = command.Run(ctx, nil, "resize2fs", d.Path)
	return err
}

// withRoot reaches a device's filesystem through a mount that nobody else sees. If it is mounted elsewhere, it is that one.
func withRoot(d disk.Device, use func(root string) error) error {
	found, err := readSuperblock(d)
	if err != nil {
		return err
	}
	var flags []string
	if found.fsType == filesystem.XFS {
		flags = []string{"nouuid"}
	}
	fd, err := filesystem.OpenRoot(d, found.fsType, flags...)
	if errors.Is(err, unix.EBUSY) { // A superblock that is read-only admits no writable mount.
		fd, err = filesystem.OpenRoot(d, found.fsType, append(flags, "ro")...)
	}
	if err != nil {
		return fmt.Errorf("mounting %s: %w", d.Path, err)
	}
	defer func() { _ = unix.Close(fd) }()
	return use(fmt.Sprintf("/proc/self/fd/%d/.", fd))
}

// isMounted does not look into the mount, which fails once its filesystem is shut down.
func isMounted(path string) bool {
	mounted, err := mountinfo.Mounted(path)
	return mounted || err != nil && !errors.Is(err, fs.ErrNotExist)
}
