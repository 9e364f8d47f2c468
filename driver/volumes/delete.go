//go:build linux

package volumes

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/driver/wipe"
)

// Delete wipes a volume and whatever a move left of it, and frees their space. It fails with ErrInUse while the volume is mounted.
func (m *Manager) Delete(ctx context.Context, id string) error { return m.delete(ctx, id, kindVolume) }

// DeleteSnapshot wipes a snapshot and frees its space.
func (m *Manager) DeleteSnapshot(ctx context.Context, id string) error {
	return m.delete(ctx, id, kindSnapshot)
}

func (m *Manager) delete(ctx context.Context, id string, k kind) error {
	err := m.with(ctx, id, func(g *group, v volume) error {
		if v.kind != k {
			return nil
		}
		if err := m.release(m.life, g, v); err != nil {
			return err
		}
		// These go first, since an original that outlived the volume would get its name back.
		if err := m.destroyLeftovers(ctx, id); err != nil {
			return err
		}
		return m.destroy(g, v)
	})
	if errors.Is(err, ErrNotFound) {
		if err = m.releaseStray(ctx, id); err == nil && k == kindVolume {
			err = m.destroyLeftovers(ctx, id)
		}
	}
	return err
}

// abandon destroys a volume whose deletion no caller is going to ask for again. After a failure, that goes on in the background.
func (m *Manager) abandon(g *group, v volume) error {
	err := m.destroy(g, v)
	if err != nil {
		m.resumed.Go(func() { m.finishDeleting(g, v.Name) })
	}
	return err
}

// finishDeleting destroys what a move, a failure or an earlier driver left behind. It waits for Ready, after which the
// pools are active and the classes known.
func (m *Manager) finishDeleting(g *group, name string) {
	id := g.name + "/" + name
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		err := m.with(m.life, id, func(g *group, v volume) error {
			if !v.unwanted() { // It was made anew in the meantime.
				return nil
			}
			return m.destroyUnwanted(g, v)
		})
		if err == nil || errors.Is(err, ErrNotFound) || m.life.Err() != nil {
			return
		}
		m.options.Log.Error("cannot finish deleting", "volume", id, "error", err)
		select {
		case <-m.life.Done():
		case <-time.After(pause):
		}
	}
}

func (m *Manager) cleanup(v volume) params.Cleanup {
	if v.class == "" {
		return v.cleanup
	}
	return params.Stronger(v.cleanup, m.options.ClassCleanup(v.class))
}

// destroy wipes and removes a logical volume whose lock the caller holds.
func (m *Manager) destroy(g *group, v volume) error {
	ctx := m.life
	if err := m.release(ctx, g, v); err != nil {
		return err
	}
	erasable, err := g.erasable(ctx, v)
	if erasable {
		err = m.erase(ctx, g, &v)
	}
	if err != nil {
		return err
	}
	return g.change(ctx, func() error {
		if !v.vanished {
			err := g.checked(ctx, g.lvm().RemoveVolume(ctx, v.Name))
			if now, _ := g.volume(v.Name); err != nil && !now.vanished {
				return err
			}
		}
		g.locked(func() { delete(g.volumes, v.Name) })
		return nil
	})
}

// erase leaves none of the volume's bytes in the backing files.
func (m *Manager) erase(ctx context.Context, g *group, v *volume) error {
	method := m.cleanup(*v)
	random := wipe.Passes(method) > 0
	if random && v.state == stateDeleting {
		m.options.Log.Info(wire.LogWipeResumed, "volume", g.info(*v).ID, "cleanup", method, "passesDone", v.passes)
	}
	// Clearing a Thick volume takes an instant and is worth no commit of its own, as the deletion is retried.
	// The original of a move needs one, so that it never gets its name back once it is cleared.
	if random || v.Pool != "" || v.kind == kindSnapshot || strings.HasPrefix(v.Name, oldPrefix) {
		if err := g.update(ctx, v, func(r *record) { r.state, r.cleanup = stateDeleting, params.Stronger(r.cleanup, method) }); err != nil {
			return err
		}
	}
	if v.Pool != "" {
		return m.eraseThin(ctx, g, v)
	}
	if err := m.overwrite(ctx, g, v, onDevices(v.Runs)); err != nil {
		return err
	}
	return g.clear(ctx, v.Runs)
}

// overwrite makes the random passes that the volume's record asks for and does not count yet.
func (m *Manager) overwrite(ctx context.Context, g *group, v *volume, all []disk.Span) error {
	for total := int64(wipe.Passes(v.cleanup)); v.passes < total; {
		spans, err := g.affordable(all)
		if err != nil {
			return err
		}
		start := time.Now()
		if err := wipe.Random(ctx, spans); err != nil {
			return err
		}
		took := time.Since(start)
		if err := g.update(ctx, v, func(r *record) { r.passes++ }); err != nil {
			return err
		}
		m.options.Log.Info(wire.LogWipePass, "volume", g.info(*v).ID, "pass", v.passes, "of", total, "bytes", disk.Total(spans), "duration", took)
	}
	return nil
}

// headroom is what a wipe leaves free under the backing files.
const headroom = 64 << 20

// affordable leaves out the holes of spans whose filesystem has no room to fill them. A hole has nothing to wipe.
func (g *group) affordable(spans []disk.Span) (kept []disk.Span, err error) {
	need := disk.Total(spans) + headroom
	for i, inFile := range g.inFiles(spans) {
		room, err := disk.Room(inFile.Path)
		parts := []disk.Span{inFile}
		if err == nil && room < need {
			parts, err = disk.Data(inFile)
		}
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			part.Path = spans[i].Path
			kept = append(kept, part)
		}
	}
	return kept, nil
}
