//go:build linux

package sweep

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/naming"
)

// Adopt marks as owner's the loop devices over files below dir, such as those
// that another driver attached in owner's node, so that Run finds them once the files are gone.
func Adopt(owner, dir string) error {
	loops, err := loop.List()
	if err != nil {
		return err
	}
	type file struct{ filesystem, inode uint64 }
	unmarked := map[file][]loop.Device{}
	for _, l := range loops {
		if !strings.HasPrefix(l.Tag, naming.Prefix(owner)) {
			unmarked[file{l.Filesystem, l.Inode}] = append(unmarked[file{l.Filesystem, l.Inode}], l)
		}
	}
	if len(unmarked) == 0 {
		return nil
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		// Files come and go in a node that still runs.
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		var stat syscall.Stat_t
		if syscall.Lstat(path, &stat) != nil {
			return nil
		}
		for _, l := range unmarked[file{stat.Dev, stat.Ino}] {
			if err := l.Retag(naming.Tag(owner, "adopted", path)); err != nil && !errors.Is(err, loop.ErrGone) {
				return err
			}
		}
		return nil
	})
}
