//go:build linux

package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/dm"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
)

// found is a logical volume, and the way to it.
type found struct {
	wire.Volume
	group lvm.Group
	// tag is that of one of its group's loop devices.
	tag string
}

// groupDevices returns the files under dir by their loop devices, and those devices by volume group.
func groupDevices(dir string) (files map[string]string, groups map[string][]loop.Device, err error) {
	paths, err := backingFiles(dir)
	if err != nil {
		return nil, nil, err
	}
	loops, err := loop.List()
	files, groups = map[string]string{}, map[string][]loop.Device{}
	for _, path := range paths {
		// A backing file is named after its volume group.
		name, _, ok := strings.Cut(filepath.Base(path), "+")
		var stat unix.Stat_t
		if !ok || unix.Stat(path, &stat) != nil {
			continue
		}
		for _, l := range loops {
			if l.Inode == stat.Ino && l.Filesystem == stat.Dev && l.Offset == 0 {
				files[l.Path], groups[name] = path, append(groups[name], l)
			}
		}
	}
	return files, groups, err
}

// withVolumes calls use with the logical volumes on the attached backing files under dir.
func withVolumes(ctx context.Context, dir string, use func([]found) error) (err error) {
	files, groups, err := groupDevices(dir)
	if err != nil {
		return err
	}
	client, err := lvm.NewClient(dm.Probe() == nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, client.Close()) }()
	var all []found
	for name, devices := range groups {
		var paths []string
		for _, d := range devices {
			paths = append(paths, d.Path)
		}
		g, err := client.Group(name, paths)
		if err != nil {
			return err
		}
		state, err := g.Read(ctx)
		if !devices[0].Attached() { // The group was removed meanwhile.
			continue
		}
		if err != nil {
			return err
		}
		for _, lv := range state.Volumes {
			if !lv.Hidden {
				all = append(all, found{describe(name, lv, files), g, devices[0].Tag})
			}
		}
	}
	return use(all)
}

func describe(group string, lv lvm.Volume, files map[string]string) wire.Volume {
	v := wire.Volume{Name: lv.Name, Group: group, Size: lv.Size, Thin: lv.Pool != "", Pool: lv.IsPool, Tags: lv.Tags, Segments: []wire.Segment{}}
	for _, r := range lv.Runs {
		offset, size := r.Bytes()
		v.Segments = append(v.Segments, wire.Segment{File: files[r.Device], Offset: offset, Size: size})
	}
	return v
}

func withVolume(ctx context.Context, dir, name string, use func(found) error) error {
	return withVolumes(ctx, dir, func(all []found) error {
		var named []found
		for _, v := range all {
			if v.Name == name {
				named = append(named, v)
			}
		}
		if len(named) != 1 {
			return fmt.Errorf("%d logical volumes under %s are named %q", len(named), dir, name)
		}
		return use(named[0])
	})
}

// Inspect lists the logical volumes on the backing files under dir.
func Inspect(ctx context.Context, dir string) ([]wire.Volume, error) {
	list := []wire.Volume{}
	err := withVolumes(ctx, dir, func(all []found) error {
		for _, v := range all {
			list = append(list, v.Volume)
		}
		return nil
	})
	return list, err
}

// removeVolume removes a logical volume behind the driver's back, with no wipe.
func removeVolume(ctx context.Context, dir, name string) error {
	return withVolume(ctx, dir, name, func(v found) error { return v.group.RemoveVolume(ctx, name) })
}
