//go:build linux

package volumes

import (
	"context"
	"errors"
)

// Provisional lists the ids of the volumes that were created as provisional, and have been neither staged nor kept.
func (m *Manager) Provisional(ctx context.Context) (ids []string, err error) {
	if err := m.await(ctx); err != nil {
		return nil, err
	}
	for _, g := range m.loaded() {
		for _, v := range g.all() {
			if v.collectable() {
				ids = append(ids, g.info(v).ID)
			}
		}
	}
	return ids, nil
}

func (v volume) collectable() bool { return v.provisional && v.usable(kindVolume) == nil }

// Keep records that a volume is never to be collected. It does nothing for one that is not on this node.
func (m *Manager) Keep(ctx context.Context, id string) error {
	return m.withProvisional(ctx, id, func(g *group, v volume) error {
		return g.update(ctx, &v, func(r *record) { r.provisional = false })
	})
}

// KeepCopy is like Keep for a clone or a restore, and does nothing for a volume that began empty.
func (m *Manager) KeepCopy(ctx context.Context, id string) error {
	if _, v, err := m.find(ctx, id); err == nil && v.source == "" {
		return nil
	}
	return m.Keep(ctx, id)
}

// Collect wipes and removes a volume if it is still provisional. A copy that has outlived its source is kept instead,
// since its PersistentVolume may have come and gone while the driver was down.
func (m *Manager) Collect(ctx context.Context, id string) error {
	return m.withProvisional(ctx, id, func(g *group, v volume) error {
		// A command that seemed to fail may have cleared the tag.
		if err := g.reload(ctx); err != nil {
			return err
		}
		if v, _ = g.volume(v.Name); !v.collectable() {
			return nil
		}
		if v.source != "" {
			switch err := m.confirmWhole(ctx, v.source); {
			case errors.Is(err, ErrNotFound):
				m.options.Log.Warn("keeping a copy that has no claim and no PersistentVolume, since its source is gone", "volume", id, "source", v.source)
				return g.update(ctx, &v, func(r *record) { r.provisional = false })
			case err != nil:
				return err
			}
		}
		m.options.Log.Info("collecting a volume that has no claim and no PersistentVolume", "volume", id)
		if err := m.destroyLeftovers(ctx, id); err != nil {
			return err
		}
		return m.abandon(g, v)
	})
}

// confirmWhole fails with ErrNotFound unless LVM has the volume or snapshot, and it is whole.
func (m *Manager) confirmWhole(ctx context.Context, id string) error {
	if name, _, _ := parseID(id); !m.has(name) {
		return ErrNotFound
	}
	g, v, err := m.find(ctx, id)
	if err != nil {
		return err
	}
	if err := g.reload(ctx); err != nil {
		return err
	}
	now, _ := g.volume(v.Name)
	return now.usable(v.kind)
}

func (m *Manager) withProvisional(ctx context.Context, id string, use func(*group, volume) error) error {
	_, v, err := m.find(ctx, id)
	if err == nil && v.collectable() { // Most are not, and their locks may be held for long.
		err = m.with(ctx, id, use)
	}
	if name, _, _ := parseID(id); errors.Is(err, ErrNotFound) || errors.Is(err, ErrNotLoaded) && !m.has(name) {
		return nil
	}
	return err
}
