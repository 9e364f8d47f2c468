//go:build linux

package volumes

import (
	"context"
	"errors"
	"fmt"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/lvm"
)

// Expand grows a volume, its device and the filesystem that is mounted at path, and returns the volume's size.
// If the volume or its filesystem has to wait for its next mount, the error is ErrInUse.
func (m *Manager) Expand(ctx context.Context, id, path string, want Range) (size int64, err error) {
	err = m.withUsable(ctx, id, kindVolume, func(g *group, v volume) error {
		// The kubelet gives a path of its own for a block volume.
		if v.content != raw {
			if _, err := m.Locate(ctx, id, path); err != nil {
				return err
			}
		}
		if size, err = want.fit(v.Size); err != nil {
			return err
		}
		if size > v.Size {
			if err := m.extend(ctx, g, v, size); err != nil {
				return err
			}
			v, _ = g.volume(v.Name)
		}
		return m.fillDevice(ctx, g, v)
	})
	return size, err
}

func (m *Manager) extend(ctx context.Context, g *group, v volume, size int64) error {
	return g.change(ctx, func() error {
		if v.Pool != "" {
			if err := g.admit(v.Pool, size-v.Size); err != nil {
				return err
			}
			return errors.Join(g.lvm().Extend(ctx, v.Name, size), g.read(ctx))
		}
		runs, err := placeAfter(g.free(), v.Runs[len(v.Runs)-1], (size-v.Size)/lvm.ExtentSize, v.contiguous || m.activation.needsOneRun())
		if err != nil {
			return err
		}
		if err := g.clear(ctx, runs); err != nil {
			return err
		}
		return errors.Join(g.lvm().ExtendThick(ctx, v.Name, runs), g.read(ctx))
	})
}

// fillDevice carries a volume's size up to its devices and its filesystem.
func (m *Manager) fillDevice(ctx context.Context, g *group, v volume) error {
	d, err := m.activation.activate(ctx, g, v)
	if err != nil {
		return err
	}
	if view, attached := g.loop(g.readOnlyTag(v)); attached {
		if err := view.Keep(0); err != nil {
			return err
		}
	}
	mounts, err := mountsOf(d)
	if err != nil || mountedAt(mounts) == "" {
		return err
	}
	// Further mounts, such as those of subPaths or other pods, mean that it is in use.
	err = filesystem.Grow(ctx, d, mounts[0])
	if errors.Is(err, filesystem.ErrMounted) && len(mounts) <= 2 {
		err = filesystem.GrowUnmounted(ctx, d, mounts, g.growth(ctx, v))
	}
	if errors.Is(err, filesystem.ErrMounted) {
		return fmt.Errorf("%w: %w", ErrInUse, err)
	}
	return err
}

// growth keeps the state of an unmounted filesystem's growth in the volume's record.
func (g *group) growth(ctx context.Context, v volume) filesystem.Growth {
	return filesystem.Growth{Unfinished: v.growing, Record: func(unfinished bool) error {
		return g.update(ctx, &v, func(r *record) { r.growing = unfinished })
	}}
}
