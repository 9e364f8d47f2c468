//go:build linux

package volumes

import (
	"context"
	"errors"
	"fmt"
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
	next := volume{Name: newPrefix + v.Name, Size: size, record: v.record}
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
					if err := m.destroyUnwanted(g, earlier); err != nil {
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
			v, ok := g.volume(name)
			if !ok {
				return errors.Join(fmt.Errorf("%s was removed during the move", name), g.read(ctx))
			}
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

// destroyLeftovers destroys what a move left of a volume that is being deleted, or waits for the wipe that is under way.
func (m *Manager) destroyLeftovers(ctx context.Context, id string) error {
	groupName, name, ok := parseID(id)
	if !ok {
		return nil
	}
	for _, prefix := range []string{newPrefix, oldPrefix} {
		if err := m.with(ctx, groupName+"/"+prefix+name, m.destroy); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

// destroyUnwanted is like destroy, but spares the original of a move unless a whole volume has taken its place.
func (m *Manager) destroyUnwanted(g *group, v volume) error {
	if name, original := strings.CutPrefix(v.Name, oldPrefix); original && v.state == stateWhole {
		if err := g.reload(m.life); err != nil {
			return err
		}
		var ok bool
		if v, ok = g.volume(v.Name); !ok {
			return nil
		}
		if moved, _ := g.volume(name); moved.usable(kindVolume) != nil {
			return fmt.Errorf("%s is kept, as it may be the only copy of %s", v.Name, name)
		}
	}
	return m.destroy(g, v)
}

// halfSwapped finds an intact original whose name no copy has taken. A volume that vanished after its swap had been
// settled is not one: a pod may still have it, and the original is out of date.
func (g *group) halfSwapped(all []lvm.Volume) (name string, found bool) {
	has := func(name string) bool {
		return slices.ContainsFunc(all, func(lv lvm.Volume) bool { return lv.Name == name })
	}
	for _, lv := range all {
		name, original := strings.CutPrefix(lv.Name, oldPrefix)
		if !original || has(name) || parseRecord(lv.Tags).state != stateWhole {
			continue
		}
		if v, known := g.volume(name); !known || v.swapping {
			return name, true
		}
	}
	return "", false
}
