//go:build linux

package volumes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
)

// Stage activates a volume and, unless it is used as a block device, mounts it at path.
func (m *Manager) Stage(ctx context.Context, id, path string, a Access) error {
	pending := m.pendingExpansion(ctx, id, path)
	return m.withUsable(ctx, id, kindVolume, func(g *group, v volume) error {
		v, err := m.expandOffline(ctx, g, v, path, &pending)
		if err == nil {
			_, err = m.stage(ctx, g, v, path, a)
		}
		if err == nil && pending.settled {
			m.settled.Store(id, time.Now())
		}
		return err
	})
}

// stage formats a volume only if its record says that it was never used. What the device holds has no say in that.
// The record changes after the format and before the first mount, so a format that was cut short is done again.
func (m *Manager) stage(ctx context.Context, g *group, v volume, path string, a Access) (disk.Device, error) {
	if err := a.suits(v); err != nil {
		return disk.Device{}, err
	}
	d, err := m.activation.activate(ctx, g, v)
	if err != nil {
		return d, err
	}
	if a.Block {
		return d, g.update(ctx, &v, func(r *record) { r.content, r.provisional = raw, false })
	}
	if there, err := occupied(path, d); there || err != nil {
		return d, err
	}
	if err := os.MkdirAll(path, 0o750); err != nil {
		return d, err
	}
	t := a.filesystemFor(v)
	if v.content != blank {
		if err := g.update(ctx, &v, func(r *record) { r.provisional = false }); err != nil {
			return d, err
		}
		return d, t.Attach(ctx, d, path, a.MountOptions, g.growth(ctx, v))
	}
	if err := t.Format(ctx, d); err != nil {
		return d, err
	}
	if err := g.update(ctx, &v, func(r *record) { r.content, r.provisional = t, false }); err != nil {
		return d, err
	}
	return d, t.Mount(ctx, d, path, a.MountOptions)
}

// occupied reports whether one of the devices is mounted at path. Anything else there is an error.
func occupied(path string, devices ...disk.Device) (bool, error) {
	at, mounted, err := filesystem.At(path)
	if mounted && !slices.ContainsFunc(devices, func(d disk.Device) bool { return d.Number == at.Device }) {
		return false, fmt.Errorf("%w: something else is mounted at %s", ErrConflict, path)
	}
	return mounted, err
}

// Publication is one place where a pod gets a volume.
type Publication struct {
	Staging, Target string
	ReadOnly        bool
	Access
}

// Publish shows a volume at the target. It stages the volume again if that was undone, as by a restart of the node,
// so that a pod never gets the empty staging directory.
func (m *Manager) Publish(ctx context.Context, id string, p Publication) error {
	var pending expansion
	// The kubelet does not stage a volume again for a pod that closely follows another.
	if !m.justSettled(id) {
		pending = m.pendingExpansion(ctx, id, p.Staging)
	}
	return m.with(ctx, id, func(g *group, v volume) error {
		if err := v.usable(kindVolume); err != nil {
			return err
		}
		v, err := m.expandOffline(ctx, g, v, p.Staging, &pending)
		if err != nil {
			return err
		}
		d, err := m.stage(ctx, g, v, p.Staging, p.Access)
		if err != nil {
			return err
		}
		p.ReadOnly = p.ReadOnly || slices.Contains(p.MountOptions, "ro")
		if done, err := m.published(g, v, p); done || err != nil {
			return err
		}
		if !p.Block {
			if err := os.MkdirAll(p.Target, 0o750); err != nil {
				return err
			}
			if !p.filesystemFor(v).GrowsMounted() { // It is unmounted to grow, and a container could start just then.
				if err := filesystem.Cover(p.Target); err != nil {
					return err
				}
			}
			return filesystem.Bind(p.Staging, p.Target, p.ReadOnly)
		}
		if p.ReadOnly { // A read-only mount of a device's file does not stop writes to the device.
			if d, err = g.ensureLoop(g.readOnlyTag(v), disk.Span{Path: d.Path}, true); err != nil {
				return err
			}
		}
		if err := errors.Join(loop.MakeSpareNodes(), os.MkdirAll(filepath.Dir(p.Target), 0o750), os.WriteFile(p.Target, nil, 0o600)); err != nil {
			return err
		}
		return filesystem.Bind(d.Path, p.Target, p.ReadOnly)
	})
}

// published reports whether the publication is in place, and fails if another is in its way.
func (m *Manager) published(g *group, v volume, p Publication) (bool, error) {
	devices, err := m.devices(g, v)
	if err != nil {
		return false, err
	}
	there, err := occupied(p.Target, devices...)
	if there {
		at, _, err := filesystem.At(p.Target)
		if err == nil && at.ReadOnly != p.ReadOnly {
			err = fmt.Errorf("%w: the volume is at %s already, with read-only %t", ErrConflict, p.Target, at.ReadOnly)
		}
		return true, err
	}
	if err != nil || !p.Exclusive {
		return false, err
	}
	mounts, err := mountsOf(devices...)
	if others := filesystem.Others(mounts, p.Staging); len(others) > 0 {
		return false, fmt.Errorf("%w: the volume allows one user, and is at %s", ErrInUse, others[0].Path)
	}
	return false, err
}

// Unpublish undoes Publish. It works for a volume that is gone, so that its pod can end.
func (m *Manager) Unpublish(ctx context.Context, id, target string) error {
	_, name, _ := parseID(id)
	return m.volumeLocks.do(ctx, name, func() error {
		if err := filesystem.Unmount(target); err != nil {
			return err
		}
		if err := os.Remove(target); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	})
}

// Unstage undoes Stage. It too works for a volume that is gone.
func (m *Manager) Unstage(ctx context.Context, id, path string) error {
	m.settled.Delete(id)
	err := m.with(ctx, id, func(g *group, v volume) error {
		if err := filesystem.Unmount(path); err != nil {
			return err
		}
		// A container that is starting or ending can hold a copy of the mount for a moment.
		// The device then stays until the volume's next use, or its deletion.
		if err := m.release(ctx, g, v); !errors.Is(err, ErrInUse) {
			return err
		}
		return nil
	})
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrNotLoaded) {
		if err = filesystem.Unmount(path); err == nil {
			err = m.releaseStray(ctx, id)
		}
		if errors.Is(err, ErrInUse) {
			return nil
		}
	}
	return err
}

// Locate describes the mount at path, and fails with ErrNotFound unless it is the volume's.
func (m *Manager) Locate(ctx context.Context, id, path string) (filesystem.Mounted, error) {
	g, v, err := m.find(ctx, id)
	if err != nil {
		return filesystem.Mounted{}, err
	}
	devices, err := m.devices(g, v)
	if err != nil {
		return filesystem.Mounted{}, err
	}
	at, mounted, err := filesystem.At(path)
	if err == nil && (!mounted || !slices.ContainsFunc(devices, func(d disk.Device) bool { return d.Number == at.Device })) {
		err = fmt.Errorf("%q at %s: %w", id, path, ErrNotFound)
	}
	return at, err
}
