//go:build linux

package volumes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// RemoveGroup removes the group and its files. It fails with ErrGroupInUse while the group holds volumes or snapshots.
func (m *Manager) RemoveGroup(ctx context.Context, spec GroupSpec) error {
	return m.groupLocks.do(ctx, spec.Name, func() error {
		spec.Devices = slices.DeleteFunc(slices.Clone(spec.Devices), func(d Device) bool {
			_, err := os.Stat(m.file(spec, d))
			return errors.Is(err, os.ErrNotExist) || !filepath.IsAbs(d.Directory)
		})
		g, err := m.claim(spec)
		// The files of a group that lost a conflict are the winner's.
		if !errors.Is(err, ErrConflict) && (g != nil || len(spec.Devices) > 0) {
			if g, err = m.load(ctx, spec); err != nil {
				return err
			}
			if err := g.exclusively(ctx, func() error { return g.dismantle(ctx) }); err != nil {
				return err
			}
		}
		m.forget(spec)
		if g == nil {
			return nil
		}
		return g.removeFiles(ctx)
	})
}

// dismantle leaves the files as if they were new, so that a removal that is cut short can be repeated.
func (g *group) dismantle(ctx context.Context) error {
	if err := g.read(ctx); err != nil {
		return err
	}
	if n := g.count(); n > 0 {
		return fmt.Errorf("%w: %d", ErrGroupInUse, n)
	}
	if err := g.removePools(ctx, nil); err != nil {
		return err
	}
	if err := g.clearFree(ctx); err != nil {
		return err
	}
	err := g.lvm().Remove(ctx)
	g.gone = err == nil
	return err
}

func (g *group) removeFiles(ctx context.Context) error {
	for _, b := range g.backings {
		if err := b.device.Detach(ctx); err != nil {
			return err
		}
		if err := os.RemoveAll(b.file); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) forget(spec GroupSpec) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.groups, spec.Name)
	if m.holders[m.vgName(spec)] == spec.Name {
		delete(m.holders, m.vgName(spec))
	}
	m.removed[spec.Name] = true
}
