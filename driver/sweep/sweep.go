//go:build linux

// Package sweep removes the kernel devices that a deleted cluster left behind. It runs no program.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/dm"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/naming"
)

// patience is how long Run waits without progress. A deleted container's mounts take a moment to go.
const patience = 30 * time.Second

type device struct {
	disk.Device
	lower  []uint64
	mapper *dm.Device
	remove func() error
}

// find returns the devices that bear owner's mark, and all that is stacked on them.
func find(owner string) ([]device, error) {
	if owner == "" {
		return nil, errors.New("the owner is empty")
	}
	loops, err := loop.List()
	if err != nil {
		return nil, err
	}
	mapped, err := dm.List()
	if err != nil {
		return nil, err
	}
	var ours, others []device
	sort := func(mark string, d device) {
		if strings.HasPrefix(mark, naming.Prefix(owner)) {
			ours = append(ours, d)
		} else {
			others = append(others, d)
		}
	}
	for _, l := range loops {
		sort(l.Tag, device{l.Device, []uint64{l.Lower, l.Filesystem}, nil, l.Release})
	}
	for _, m := range mapped {
		sort(m.Name, device{m.Device, m.Lower, &m, m.Remove})
	}
	for i := 0; i < len(ours); i++ {
		others = slices.DeleteFunc(others, func(d device) bool {
			stacked := slices.Contains(d.lower, ours[i].Number)
			if stacked {
				ours = append(ours, d)
			}
			return stacked
		})
	}
	return ours, nil
}

func paths(devices []device) []string {
	var all []string
	for _, d := range devices {
		all = append(all, d.Path)
	}
	return all
}

// List returns the paths of the devices that Run would remove.
func List(owner string) ([]string, error) {
	devices, err := find(owner)
	return paths(devices), err
}

// Run removes owner's loop and device-mapper devices, and those stacked on them. It is idempotent.
func Run(ctx context.Context, owner string) error {
	left, progress := -1, time.Now()
	for {
		devices, err := find(owner)
		if err != nil {
			return err
		}
		if len(devices) == 0 {
			return removeLinks(owner)
		}
		if len(devices) != left {
			left, progress = len(devices), time.Now()
		}
		err = removeTop(devices)
		if time.Since(progress) > patience || ctx.Err() != nil {
			return errors.Join(fmt.Errorf("still in use: %s", strings.Join(paths(devices), " ")), err, ctx.Err())
		}
		time.Sleep(min(time.Since(progress)/4, time.Second))
	}
}

// removeTop removes the devices that have nothing on top of them.
func removeTop(devices []device) error {
	var mapped []dm.Device
	carries := map[uint64]bool{}
	for _, d := range devices {
		if d.mapper != nil {
			mapped = append(mapped, *d.mapper)
		}
		for _, lower := range d.lower {
			carries[lower] = true
		}
	}
	errs := make([]error, len(devices)+1)
	_, errs[len(devices)] = dm.ResumeAll(mapped)
	// Side by side, because the kernel takes tens of milliseconds over each.
	var group sync.WaitGroup
	for i, d := range devices {
		group.Go(func() {
			if errs[i] = errors.Join(d.MakeNode(), filesystem.ThawDevice(d.Device)); !carries[d.Number] {
				if err := d.remove(); !errors.Is(err, unix.EBUSY) {
					errs[i] = errors.Join(errs[i], err)
				}
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// removeLinks removes the directories of links that LVM keeps in /dev for each group.
func removeLinks(owner string) error {
	directories, err := filepath.Glob("/dev/" + naming.Prefix(owner) + "*")
	for _, directory := range directories {
		err = errors.Join(err, os.RemoveAll(directory))
	}
	return err
}
