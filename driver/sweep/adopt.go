//go:build linux

package sweep

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/naming"
)

// notedFile is where Note keeps its list, in the directory that it was given.
const notedFile = "plimsoll-loop-devices.json"

// Adopt marks as owner's the loop devices over files below dir, such as those
// that another driver attached in owner's node, so that Run finds them once the files are gone.
func Adopt(owner, dir string) error {
	devices, err := devicesBelow(dir)
	for _, d := range devices {
		if strings.HasPrefix(d.Tag, naming.Prefix(owner)) {
			continue
		}
		if failed := d.Retag(naming.Tag(owner, "adopted", d.Path)); !errors.Is(failed, loop.ErrGone) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

// Note lists the loop devices over files below dir, for an Adopt that comes after a driver has deleted the file and lost the device.
// Unlike Adopt, it changes nothing that the driver could see.
func Note(dir string) error {
	devices, err := devicesBelow(dir)
	if err != nil {
		return err
	}
	text, err := json.Marshal(devices)
	return errors.Join(err, renameio.WriteFile(filepath.Join(dir, notedFile), text, 0o600))
}

// devicesBelow lists the attached devices whose file is below dir, or was when Note ran.
func devicesBelow(dir string) (found []loop.Device, err error) {
	loops, err := loop.List()
	if err != nil {
		return nil, err
	}
	var noted []loop.Device
	if text, err := os.ReadFile(filepath.Join(dir, notedFile)); err == nil {
		_ = json.Unmarshal(text, &noted) // A list that cannot be read must not keep the others from being found.
	}
	type file struct{ filesystem, inode uint64 }
	sought := map[file][]loop.Device{}
	for _, l := range loops {
		if slices.Contains(noted, l) {
			found = append(found, l)
		} else if l.Lower == 0 {
			sought[file{l.Filesystem, l.Inode}] = append(sought[file{l.Filesystem, l.Inode}], l)
		}
	}
	if len(sought) == 0 {
		return found, nil
	}
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		// Files come and go in a node that still runs.
		var stat syscall.Stat_t
		if err == nil && entry.Type().IsRegular() && syscall.Lstat(path, &stat) == nil {
			found = append(found, sought[file{stat.Dev, stat.Ino}]...)
		}
		return nil
	})
	return found, err
}
