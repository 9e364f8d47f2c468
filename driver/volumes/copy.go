//go:build linux

package volumes

import (
	"context"
	"errors"
	"fmt"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/params"
)

// duplicate makes v in g with the contents of source. The caller holds the locks of both.
// What a failure leaves is for discardCopy.
func (m *Manager) duplicate(ctx context.Context, g *group, v volume, from *group, source volume) error {
	v.content, v.growing = source.content, source.growing
	var origin string
	if g == from && v.Pool != "" && v.Pool == source.Pool {
		// It may end up as the last owner of the source's blocks.
		origin, v.cleanup = source.Name, params.Stronger(v.cleanup, m.cleanup(source))
	}
	if v.content != blank && origin == "" || origin != "" && v.Size > source.Size {
		v.state = statePartial
	}
	device, active, err := m.activation.device(from, source)
	if active {
		err = device.Flush()
	}
	if err != nil {
		return err
	}
	if err = m.allocate(ctx, g, v, origin); err == nil && v.state == stateWhole {
		return nil
	}
	v, _ = g.volume(v.Name)
	if err == nil && origin == "" {
		err = m.copy(g, v, from, source)
	}
	if err == nil {
		err = g.update(ctx, &v, func(r *record) { r.state = stateWhole })
	}
	return err
}

// discardCopy destroys what a failed copy left, even if its record was committed as whole. The wipe can take long, so the
// caller has released the source's lock, and holds the copy's alone.
func (m *Manager) discardCopy(name string) error {
	for _, g := range m.loaded() {
		if v, made := g.volume(name); made && v.source != "" {
			return m.abandon(g, v)
		}
	}
	return nil
}

func (m *Manager) copy(g *group, v volume, from *group, source volume) error {
	return m.withBytes(g, v, func(to []disk.Span) error {
		return m.withBytes(from, source, func(spans []disk.Span) error {
			return m.still(from, source, func() error {
				m.options.Log.Info("copying", "source", from.info(source).ID, "volume", g.info(v).ID)
				return disk.Copy(m.life, to, from.inFiles(spans))
			})
		})
	})
}

// withBytes gives use the place of a volume's bytes. Only a thin volume has to be active for that.
func (m *Manager) withBytes(g *group, v volume, use func([]disk.Span) error) error {
	if v.Pool == "" {
		return use(onDevices(v.Runs))
	}
	_, wasActive, err := m.activation.device(g, v)
	if err != nil {
		return err
	}
	d, err := m.activation.activate(m.life, g, v)
	if err != nil {
		return err
	}
	if err = use([]disk.Span{{Path: d.Path, Size: v.Size}}); wasActive {
		return err
	}
	return errors.Join(err, m.activation.deactivate(m.life, g, v))
}

// still calls read while the volume does not change, and fails with ErrInUse if it did.
func (m *Manager) still(g *group, v volume, read func() error) error {
	d, active, err := m.activation.device(g, v)
	if err != nil {
		return err
	}
	if !active {
		return read()
	}
	mounts, err := mountsOf(d)
	if err != nil {
		return err
	}
	if path := mountedAt(mounts); path != "" {
		if err := filesystem.Freeze(path); err != nil {
			return err
		}
		return errors.Join(read(), filesystem.Thaw(path))
	}
	if err = m.activation.still(g, v, d, read); errors.Is(err, disk.ErrWritten) {
		return fmt.Errorf("%w: %s was written to during the copy, and cannot be paused; the copy succeeds once its writers are idle", ErrInUse, v.Name)
	}
	return err
}
