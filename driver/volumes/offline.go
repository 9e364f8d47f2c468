//go:build linux

package volumes

import (
	"context"
	"errors"
)

// expandOffline carries out a pending expansion before a volume is mounted, and returns the volume as it then is.
// The kubelet calls Expand only once the volume is published, which is too late to move it.
//
// A volume that cannot grow is mounted as it is, and Expand says why.
func (m *Manager) expandOffline(ctx context.Context, g *group, v volume) (volume, error) {
	id := g.info(v).ID
	pending := m.options.PendingSize(ctx, id)
	if pending == 0 {
		return v, nil
	}
	size, err := Range{Required: pending}.fit(v.Size)
	if err == nil {
		err = m.release(ctx, g, v)
	}
	if err == nil && size > v.Size {
		if err = m.extend(ctx, g, v, size); errors.Is(err, errMustMove) {
			err = m.move(ctx, g, v, size)
		}
	}
	if err != nil {
		m.options.Log.Warn("cannot expand before mounting", "volume", id, "error", err)
		if err := g.reload(ctx); err != nil {
			return v, err
		}
	}
	v, _ = g.volume(v.Name)
	return v, v.usable(kindVolume)
}
