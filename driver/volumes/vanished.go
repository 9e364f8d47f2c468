//go:build linux

package volumes

import (
	"context"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/naming"
)

// stray is the loop device of a volume that vanished before this driver started. A pod may still write through it,
// so its extents are not free while it is attached.
type stray struct {
	device loop.Device
	run    lvm.Run
}

// adoptStrays finds the devices over the group's extents that none of its volumes has.
func (g *group) adoptStrays(loops []loop.Device) error {
	for _, d := range loops {
		at := slices.IndexFunc(g.backings, func(b backing) bool { return b.device.Inode == d.Inode && b.device.Filesystem == d.Filesystem })
		if at < 0 || d.Offset < lvm.DataOffset || g.loops[d.Tag] == d || !strings.HasPrefix(d.Tag, naming.Prefix(g.owner)) {
			continue
		}
		whole, err := disk.Whole(d.Path)
		if err != nil {
			return err
		}
		run := lvm.Run{Device: g.backings[at].device.Path, Start: (d.Offset - lvm.DataOffset) / lvm.ExtentSize, Count: whole.Size / lvm.ExtentSize}
		g.loops[d.Tag], g.strays = d, append(g.strays, stray{d, run})
	}
	return nil
}

// releaseStray detaches the stray device of the volume with that id, if there is one.
func (m *Manager) releaseStray(ctx context.Context, id string) error {
	groupName, name, _ := parseID(id)
	v := volume{Name: name, content: raw, vanished: true}
	for _, g := range m.loaded() {
		if g.name == groupName && slices.ContainsFunc(g.strays, func(s stray) bool { return s.device.Tag == g.volumeTag(v) }) {
			err := m.volumeLocks.do(ctx, name, func() error { return m.release(ctx, g, v) })
			g.changed()
			return err
		}
	}
	return nil
}

// holdsExtents reports whether the volume has extents that LVM takes to be free.
func (v volume) holdsExtents() bool { return v.vanished && len(v.Runs) > 0 }

// erasable reports whether the place of a volume's bytes is known, and is no other volume's by now.
func (g *group) erasable(ctx context.Context, v volume) (bool, error) {
	if !v.holdsExtents() {
		return !v.vanished, nil
	}
	if err := g.reload(ctx); err != nil {
		return false, err
	}
	overlaps := func(a lvm.Run) bool {
		return slices.ContainsFunc(v.Runs, func(b lvm.Run) bool { return a.Device == b.Device && a.Start < b.End() && b.Start < a.End() })
	}
	return !slices.ContainsFunc(g.all(), func(other volume) bool {
		return (other.Name != v.Name || !other.vanished) && slices.ContainsFunc(other.Runs, overlaps)
	}), nil
}
