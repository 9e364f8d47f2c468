//go:build linux

package plugin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
)

// This file holds what faults do to the files in a volume.

// walk visits root and all below it, by name. It passes over files that a running pod deletes meanwhile.
func walk(root string, visit func(path string, info fs.FileInfo) error) error {
	return filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			err = visit(path, info)
		}
		return ignoreMissing(err)
	})
}

func groupOf(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Gid) }

func isSymlink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

func resetModesAndTimes(root string) error {
	now := time.Now()
	return walk(root, func(path string, info fs.FileInfo) error {
		if isSymlink(info) {
			return nil
		}
		return errors.Join(os.Chmod(path, 0o777), os.Chtimes(path, now, now))
	})
}

// flattenLinks replaces each link with a plain file, which is empty where a link leads to no file in the volume.
func flattenLinks(root string) error {
	within, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer func() { _ = within.Close() }()
	return walk(root, func(path string, info fs.FileInfo) error {
		if linked := info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink > 1; !linked && !isSymlink(info) {
			return nil
		}
		data, _ := within.ReadFile(strings.TrimPrefix(path, root+"/"))
		return errors.Join(os.Remove(path), os.WriteFile(path, data, 0o666))
	})
}

func truncateLargeFiles(root string) error {
	return walk(root, func(path string, info fs.FileInfo) error {
		if !info.Mode().IsRegular() || info.Size() <= 8*mib {
			return nil
		}
		return os.Truncate(path, 8*mib)
	})
}

func spreadRootGroup(root string) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	return walk(root, func(path string, _ fs.FileInfo) error { return os.Lchown(path, -1, groupOf(info)) })
}

// leaveRoom takes all but so many of the free bytes. The file is in lost+found, where nobody looks for data.
func leaveRoom(root string, room int64) error {
	dir := filepath.Join(root, "lost+found")
	free, err := disk.Room(root)
	if err := errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil || free <= room {
		return err
	}
	f, err := os.CreateTemp(dir, ".reserved")
	if err != nil {
		return err
	}
	// The filesystem needs some of the space for the file's own metadata, and ext3 cannot preallocate.
	size := (free - room) / 100 * 99
	if err = unix.Fallocate(int(f.Fd()), 0, 0, size); errors.Is(err, unix.EOPNOTSUPP) {
		_, err = f.Write(make([]byte, size))
	}
	if errors.Is(err, unix.ENOSPC) {
		err = nil
	}
	return errors.Join(err, f.Close())
}

// mixMoments brings two of a copy's files up to date: the first by name that has changed, and the newest that it lacks.
// So it tears both a writer that rewrites a few files in turn, and one that keeps adding files.
func mixMoments(copied, live string) error {
	var changed, added string
	var newest time.Time
	err := walk(live, func(path string, info fs.FileInfo) error {
		if !info.Mode().IsRegular() {
			return nil
		}
		name := strings.TrimPrefix(path, filepath.Clean(live))
		switch old, err := os.Lstat(copied + name); {
		case err != nil && info.ModTime().After(newest):
			added, newest = name, info.ModTime()
		case err == nil && changed == "" && old.Mode().IsRegular() && !old.ModTime().Equal(info.ModTime()):
			changed = name
		}
		return nil
	})
	for _, name := range []string{changed, added} {
		if data, unread := os.ReadFile(live + name); name != "" && unread == nil {
			err = errors.Join(err, ignoreMissing(os.WriteFile(copied+name, data, 0o666)))
		}
	}
	return err
}
