//go:build linux

package volumes

import (
	"context"
	"errors"
	"time"

	"github.com/plimsoll/plimsoll/driver/filesystem"
)

// vacateTimeout bounds the wait for a container that is starting or ending, and has a copy of a volume's mount.
const vacateTimeout = 5 * time.Second

// expandOffline carries out a pending expansion of a volume that no pod has, and returns the volume as it then is.
// The kubelet calls Expand only once the volume is published, which is too late to move it.
//
// A volume that cannot grow is mounted as it is, and Expand says why.
func (m *Manager) expandOffline(ctx context.Context, g *group, v volume, staging string) (volume, error) {
	id := g.info(v).ID
	pending := m.options.PendingSize(ctx, id)
	if pending == 0 {
		return v, nil
	}
	devices, err := m.devices(g, v)
	if err != nil {
		return v, err
	}
	if mounts, err := mountsOf(devices...); err != nil || len(filesystem.Others(mounts, staging)) > 0 {
		return v, err
	}
	size, err := Range{Required: pending}.fit(v.Size)
	if err == nil {
		err = m.vacate(ctx, g, v, staging)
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

// vacate unstages a volume that is not published, and takes away its devices.
func (m *Manager) vacate(ctx context.Context, g *group, v volume, staging string) error {
	devices, err := m.devices(g, v)
	if err != nil {
		return err
	}
	staged, err := occupied(staging, devices...)
	if staged {
		err = filesystem.Unmount(staging)
	}
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(vacateTimeout); ; time.Sleep(50 * time.Millisecond) {
		if err := m.release(ctx, g, v); !errors.Is(err, ErrInUse) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
