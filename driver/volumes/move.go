//go:build linux

package volumes

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/driver/lvm"
)

// A volume moves as a copy, named with newPrefix. The original then takes oldPrefix, and the copy takes its name.
// That last rename commits the move: before it, the copy is what is left over, and after it, the original.
const newPrefix, oldPrefix = "new+", "old+"

// leftover reports whether the logical volume is a move's, and so to be destroyed unless that move is under way.
func (v volume) leftover() bool {
	return strings.HasPrefix(v.Name, newPrefix) || strings.HasPrefix(v.Name, oldPrefix)
}

// move gives an inactive Thick volume new extents, of a larger size. The old ones are wiped in the background.
// The caller holds the volume's lock.
func (m *Manager) move(ctx context.Context, g *group, v volume, size int64) error {
	next := volume{Volume: lvm.Volume{Name: newPrefix + v.Name, Size: size}, record: v.record}
	names := []string{next.Name, oldPrefix + v.Name}
	// In this order: the first settles a swap whose result is unknown, and only then does the second show.
	defer m.resumed.Go(func() {
		for _, name := range names {
			m.finishDeleting(g, name)
		}
	})
	return m.volumeLocks.do(ctx, names[0], func() error {
		return m.volumeLocks.do(ctx, names[1], func() error {
			for _, name := range names {
				if earlier, ok := g.volume(name); ok {
					if err := m.destroy(g, earlier); err != nil {
						return err
					}
				}
			}
			if err := m.allocate(m.life, g, next, ""); err != nil {
				return err
			}
			next, _ = g.volume(next.Name)
			if err := m.copy(g, next, g, v); err != nil {
				return err
			}
			return g.swap(m.life, v.Name)
		})
	})
}

// swap puts a volume's copy in its place.
func (g *group) swap(ctx context.Context, name string) error {
	return g.change(ctx, func() error {
		for _, name := range []string{name, newPrefix + name} {
			v, _ := g.volume(name)
			v.swapping = true
			g.store(v)
		}
		err := g.lvm().Rename(ctx, name, oldPrefix+name)
		if err == nil {
			err = g.lvm().Rename(ctx, newPrefix+name, name)
		}
		return errors.Join(err, g.read(ctx))
	})
}

// halfSwapped finds a volume whose swap was cut short between its two renames.
func halfSwapped(all []lvm.Volume) (name string, found bool) {
	has := func(name string) bool {
		return slices.ContainsFunc(all, func(lv lvm.Volume) bool { return lv.Name == name })
	}
	for _, lv := range all {
		if name, ok := strings.CutPrefix(lv.Name, oldPrefix); ok && has(newPrefix+name) && !has(name) {
			return name, true
		}
	}
	return "", false
}
