//go:build linux

package volumes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plimsoll/plimsoll/driver/lvm"
)

const defaultAllocationLimit = 150

// poolState is a wanted pool, and why it is not ready.
type poolState struct {
	Pool
	cause error
}

// ensurePools makes, grows and activates the wanted pools, and removes others once they are empty.
func (m *Manager) ensurePools(ctx context.Context, g *group, pools []Pool) error {
	err := g.removePools(ctx, pools)
	var states []poolState
	for _, p := range pools {
		cause := m.noThin
		if cause == nil {
			cause = g.ensurePool(ctx, p)
		}
		states = append(states, poolState{p, cause})
	}
	g.locked(func() { g.pools = states })
	return err
}

func (g *group) removePools(ctx context.Context, kept []Pool) error {
	all := g.all()
	for _, v := range all {
		// One with a pool's name that is no pool was left by a command that was killed.
		wanted := v.IsPool && slices.ContainsFunc(kept, func(p Pool) bool { return poolName(p.Name) == v.Name })
		if !v.namesPool() || wanted || slices.ContainsFunc(all, func(thin volume) bool { return thin.Pool == v.Name }) {
			continue
		}
		if err := errors.Join(g.lvm().RemoveVolume(ctx, v.Name), g.read(ctx)); err != nil {
			return err
		}
		if err := g.clearFree(ctx); err != nil {
			return err
		}
	}
	return nil
}

// metadataSize is four times what LVM would choose, since snapshots multiply mappings and nothing extends it.
func metadataSize(data int64) int64 { return min(roundUp(max(data/256, 8<<20)), 15<<30) }

func (g *group) ensurePool(ctx context.Context, p Pool) error {
	name := poolName(p.Name)
	pool, exists := g.volume(name)
	metadata, _ := g.volume(name + lvm.PoolMetadata)
	room := lvm.Extents(runsOf(g.free()))*lvm.ExtentSize + pool.Size + metadata.Size
	size := roundUp(p.Size)
	if size == 0 { // A percentage includes the metadata.
		share := lvm.Extents(g.extents) * int64(p.Percent) / 100 * lvm.ExtentSize
		size = share - metadataSize(share)
	}
	var err error
	switch need := size + max(metadataSize(size), metadata.Size); {
	case !exists && size <= 0:
		return fmt.Errorf("%w: the pool's size leaves no room beside its metadata", ErrInvalid)
	case size <= pool.Size:
	case slices.ContainsFunc(g.all(), volume.holdsExtents): // LVM chooses a pool's extents, and could take those.
		err = fmt.Errorf("%w: a volume that has vanished keeps its extents until it is deleted", ErrInUse)
	case need > room:
		err = fmt.Errorf("%w: the pool and its metadata need %s, and the group has %s for them",
			ErrNoSpace, mebibytes(need/lvm.ExtentSize), mebibytes(room/lvm.ExtentSize))
	default:
		err = errors.Join(g.sizePool(ctx, name, size, metadata.Size), g.read(ctx))
	}
	if err != nil && !exists {
		return err
	}
	// The volumes of a pool that cannot grow stay usable.
	return errors.Join(err, g.startPool(ctx, name))
}

// startPool activates a pool, and removes any thin volume that a killed command put into LVM's metadata and not into the pool.
// No caller was told of it, and it could not be activated.
func (g *group) startPool(ctx context.Context, name string) error {
	pool, _ := g.volume(name)
	if err := g.lvm().StartPool(ctx, pool.Volume); err != nil {
		return err
	}
	kernel, err := g.lvm().PoolState(pool.Name)
	if err != nil || pool.Transaction != kernel.Transaction+1 {
		return err
	}
	for _, v := range g.all() {
		if v.Pool == pool.Name && v.Transaction == kernel.Transaction {
			if err := g.checked(ctx, g.lvm().RemoveUnmade(ctx, v.Volume)); err != nil {
				return err
			}
			g.locked(func() { delete(g.volumes, v.Name) })
		}
	}
	return nil
}

// sizePool makes the pool, or grows it if it has metadata already.
func (g *group) sizePool(ctx context.Context, name string, size, metadata int64) error {
	if err := g.clearFree(ctx); err != nil {
		return err
	}
	want := metadataSize(size)
	if metadata == 0 {
		return g.lvm().CreatePool(ctx, name, size, want)
	}
	if want > metadata {
		if err := g.lvm().Extend(ctx, name+lvm.PoolMetadata, want); err != nil {
			return err
		}
	}
	return g.lvm().Extend(ctx, name, size)
}

// poolStatus describes the wanted pool whose logical volume has that name.
func (g *group) poolStatus(name string) PoolStatus {
	p := poolState{cause: errors.New("the group has no such pool")}
	var s PoolStatus
	g.locked(func() {
		if i := slices.IndexFunc(g.pools, func(p poolState) bool { return poolName(p.Name) == name }); i >= 0 {
			p = g.pools[i]
		}
		s = PoolStatus{Name: p.Name, Size: g.volumes[name].Size}
		for _, v := range g.volumes {
			if v.Pool == name {
				s.Allocated += v.Size
			}
		}
	})
	if p.cause == nil {
		var kernel lvm.PoolState
		if kernel, p.cause = g.lvm().PoolState(name); p.cause == nil && kernel.Mode != "rw" {
			p.cause = fmt.Errorf("the pool is not writable: %s", kernel.Mode)
		}
		s.Used = kernel.Used
	}
	if p.cause != nil {
		s.Cause = p.cause.Error()
		return s
	}
	limit := s.Size / lvm.ExtentSize * int64(cmp.Or(p.AllocationLimit, defaultAllocationLimit)) / 100 * lvm.ExtentSize
	s.Ready, s.Available = true, max(0, limit-s.Allocated)
	return s
}

// admit refuses more bytes than a pool's allocation limit leaves.
func (g *group) admit(pool string, size int64) error {
	switch s := g.poolStatus(pool); {
	case !s.Ready:
		return fmt.Errorf("%w: %s is not ready: %s", ErrNoSpace, pool, s.Cause)
	case s.Available < size:
		return fmt.Errorf("%w: %s are needed, and the allocation limit of pool %q leaves %s",
			ErrNoSpace, mebibytes(size/lvm.ExtentSize), s.Name, mebibytes(s.Available/lvm.ExtentSize))
	}
	return nil
}
