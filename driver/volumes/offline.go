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

// samePodStart is how soon after a Stage a Publish is taken to be for the same pod.
const samePodStart = 5 * time.Second

// expansion is what a Stage or a Publish knows of a volume's pending expansion.
type expansion struct {
	// size is 0 if there is none.
	size int64
	// settled means that the claim was read, and that another attempt just now would achieve nothing.
	settled bool
}

// pendingExpansion reads the claim of a volume that no pod has. That takes a request, so the caller must not hold the
// volume's lock. Errors are left to the caller, who meets them again under the lock.
func (m *Manager) pendingExpansion(ctx context.Context, id, staging string) expansion {
	g, v, err := m.find(ctx, id)
	if err != nil {
		return expansion{}
	}
	if used, err := m.hasPod(g, v, staging); used || err != nil {
		return expansion{}
	}
	return expansion{size: m.options.PendingSize(ctx, id), settled: true}
}

// justSettled reports, once, that a Stage has dealt with the volume's expansion for the pod that is starting.
func (m *Manager) justSettled(id string) bool {
	at, ok := m.settled.LoadAndDelete(id)
	return ok && time.Since(at.(time.Time)) < samePodStart
}

func (m *Manager) hasPod(g *group, v volume, staging string) (bool, error) {
	devices, err := m.devices(g, v)
	if err != nil || len(devices) == 0 {
		return false, err
	}
	mounts, err := mountsOf(devices...)
	return len(filesystem.Others(mounts, staging)) > 0, err
}

// expandOffline carries out a pending expansion of a volume that no pod has, and returns the volume as it then is.
// The kubelet calls Expand only once the volume is published, which is too late to move it.
//
// A volume that cannot grow is mounted as it is, and Expand says why.
func (m *Manager) expandOffline(ctx context.Context, g *group, v volume, staging string, e *expansion) (volume, error) {
	id, pending := g.info(v).ID, e.size
	if pending == 0 {
		return v, nil
	}
	// A pod may have got it since the claim was read.
	if used, err := m.hasPod(g, v, staging); used || err != nil {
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
		e.settled = !errors.Is(err, ErrInUse) // The container that holds the mount may yet let go.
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
