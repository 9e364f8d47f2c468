//go:build linux

package plugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
)

// This file holds what faults do to a volume's mounts.

// fullBelow is the free space under which a filesystem counts as full. It refuses writes before it has none.
const fullBelow = mib

// reconfigure makes the superblock at path, and so all its mounts, "ro" or "rw".
func reconfigure(path, mode string) error {
	fd, err := unix.Fspick(unix.AT_FDCWD, path, unix.FSPICK_CLOEXEC)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return errors.Join(unix.FsconfigSetFlag(fd, mode), unix.FsconfigReconfigure(fd), unix.Close(fd))
}

// shutDown makes a filesystem fail every operation until it is unmounted everywhere. It may have been shut down already.
func shutDown(path string) error {
	const ioctlShutdown, flushLog = 0x8004587d, 1
	err := disk.With(path, os.O_RDONLY, func(f *os.File) error { return unix.IoctlSetPointerInt(int(f.Fd()), ioctlShutdown, flushLog) })
	if errors.Is(err, unix.EIO) {
		return nil
	}
	return err
}

// disable leaves a volume unusable to the pods that have it.
func (s *Store) disable(v *volume, staged string) error {
	if !v.Block {
		return shutDown(staged)
	}
	d, err := s.ensureDevice(v)
	if err != nil {
		return err
	}
	// A limit of less than a sector leaves the device with none.
	return errors.Join(d.Flush(), d.Keep(1))
}

func stopIfFull(path string) {
	if room, err := disk.Room(path); err == nil && room < fullBelow && reconfigure(path, "ro") != nil {
		_ = shutDown(path) // The next tick tries again.
	}
}

func mountEmpty(target string, size int64, readOnly bool) error {
	var flags uintptr
	if readOnly {
		flags = unix.MS_RDONLY
	}
	return unix.Mount("tmpfs", target, "tmpfs", flags, fmt.Sprintf("size=%d,mode=0755", size))
}

// whilePublished calls act every 20 ms. It holds the volume's lock meanwhile, so that it never keeps an unmount busy.
func (n *Node) whilePublished(id, target string, act func()) {
	for published := true; published; time.Sleep(20 * time.Millisecond) {
		published = false
		_ = n.store.volumes.with(context.Background(), id, func(v *volume) error {
			if published = slices.ContainsFunc(v.Publications, n.at(target)); published {
				act()
			}
			return nil
		})
	}
}

// undoFsGroup gives the files that are there now their group and mode back, whenever the kubelet has changed the group.
func (n *Node) undoFsGroup(v *volume, target string) error {
	before := map[string]fs.FileInfo{}
	err := errors.Join(os.Chown(target, -1, 0), os.Chmod(target, 0o777), walk(target, func(path string, info fs.FileInfo) error {
		if !isSymlink(info) {
			before[path] = info
		}
		return nil
	}))
	go n.whilePublished(v.ID, target, func() {
		for path, old := range before {
			if now, err := os.Lstat(path); err == nil && os.SameFile(old, now) && groupOf(now) != groupOf(old) {
				_ = errors.Join(os.Lchown(path, -1, groupOf(old)), os.Chmod(path, old.Mode())) // The pod may be deleting it.
			}
		}
	})
	return err
}

func leakPath(v *volume, staged string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(staged)), "leaked-"+v.ID)
}

// leakMount leaves a second mount of a staged filesystem, until the volume is deleted.
func (n *Node) leakMount(v *volume, staged string) error {
	path := leakPath(v, staged)
	if err := errors.Join(os.MkdirAll(path, 0o750), filesystem.Bind(staged, path, false)); err != nil {
		return err
	}
	go func() {
		for range time.Tick(200 * time.Millisecond) {
			if _, err := n.store.volumes.get(v.ID); isNotFound(err) && removeTarget(path) == nil {
				return
			}
		}
	}()
	return nil
}
