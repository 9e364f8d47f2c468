//go:build linux

package loop

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
)

const (
	control = "/dev/loop-control"
	major   = 7
	spares  = 128
)

// minorsEach is more than 1 where the module keeps numbers for partitions.
var minorsEach = sync.OnceValue(func() int {
	text, _ := os.ReadFile("/sys/module/loop/parameters/max_part")
	partitions, _ := strconv.Atoi(strings.TrimSpace(string(text))) // Absent means none.
	return partitions + 1
})

func node(index int) (disk.Device, error) {
	d := disk.Device{Path: "/dev/loop" + strconv.Itoa(index), Number: unix.Mkdev(major, uint32(index*minorsEach()))}
	return d, d.MakeNode()
}

func firstFree() (disk.Device, error) {
	if err := disk.MakeNode(control, unix.S_IFCHR, unix.Mkdev(10, 237)); err != nil {
		return disk.Device{}, err
	}
	var index int
	err := disk.With(control, os.O_RDWR, func(f *os.File) (err error) {
		index, err = unix.IoctlRetInt(int(f.Fd()), unix.LOOP_CTL_GET_FREE)
		return err
	})
	if err != nil {
		return disk.Device{}, err
	}
	return node(index)
}

// attachedIndexes reads sysfs, which also knows the devices that have no file in /dev.
func attachedIndexes() ([]int, error) {
	if _, err := os.Stat("/sys/block"); err != nil {
		return nil, err
	}
	paths, err := filepath.Glob("/sys/block/loop*/loop")
	indexes := make([]int, len(paths))
	for i, path := range paths {
		if _, err := fmt.Sscanf(path, "/sys/block/loop%d/loop", &indexes[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return indexes, err
}

// List returns every attached loop device of the host.
func List() ([]Device, error) {
	indexes, err := attachedIndexes()
	if err != nil {
		return nil, err
	}
	var all []Device
	for _, index := range indexes {
		n, err := node(index)
		if err != nil {
			return nil, err
		}
		err = disk.With(n.Path, os.O_RDONLY, func(f *os.File) error {
			info, err := unix.IoctlLoopGetStatus64(int(f.Fd()))
			// Any failure is a device that just went, or one whose backing file cannot be examined.
			if err == nil {
				all = append(all, describe(n, info))
			}
			return nil
		})
		if err != nil && !errors.Is(err, unix.ENXIO) && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	return all, nil
}

// MakeSpareNodes fills a static /dev with files for the loop devices in use and for the next ones.
// The kubelet needs them: it attaches a device for each raw block volume, and makes no files.
func MakeSpareNodes() error {
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) { return m.Mountpoint != "/dev", false })
	if err != nil || len(mounts) > 0 && mounts[len(mounts)-1].FSType == "devtmpfs" {
		return err
	}
	indexes, err := attachedIndexes()
	if err != nil {
		return err
	}
	// The kernel hands out the lowest free number.
	for index := range len(indexes) + spares {
		if _, err := node(index); err != nil {
			return err
		}
	}
	return nil
}
