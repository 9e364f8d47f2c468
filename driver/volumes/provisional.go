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

// Collect wipes and removes a volume if it is still provisional, and otherwise does nothing.
func (m *Manager) Collect(ctx context.Context, id string) error {
	return m.withProvisional(ctx, id, func(g *group, v volume) error {
		// A command that seemed to fail may have cleared the tag.
		if err := g.reload(ctx); err != nil {
			return err
		}
		if v, _ = g.volume(v.Name); !v.collectable() {
			return nil
		}
		m.options.Log.Info("collecting a volume that has no claim and no PersistentVolume", "volume", id)
		return m.destroy(g, v)
	})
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
