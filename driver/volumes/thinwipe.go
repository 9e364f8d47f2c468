//go:build linux

package volumes

import (
	"context"
	"errors"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/wipe"
)

// eraseThin overwrites the blocks that a thin volume alone owns, if its record asks for that, and gives back all.
//
// It writes to the pool's data, beneath the volume. A write through the volume would go to a new block wherever the
// old one was ever shared, even with a snapshot that is gone, and leave the old one as it was.
func (m *Manager) eraseThin(ctx context.Context, g *group, v *volume) error {
	device, err := m.activation.activate(ctx, g, *v)
	if err != nil {
		return err
	}
	// One at a time, or two owners of a block would each leave it to the other.
	return m.poolLocks.do(ctx, g.name+"/"+v.Pool, func() error {
		// The one before may have raised its cleanup.
		if *v, _ = g.volume(v.Name); wipe.Passes(v.cleanup) == 0 {
			return device.Discard()
		}
		if err := g.reload(ctx); err != nil { // LVM chose the id.
			return err
		}
		*v, _ = g.volume(v.Name)
		mappings, err := g.lvm().Mappings(ctx, v.Pool)
		if err != nil {
			return err
		}
		if err := g.bequeath(ctx, *v, mappings); err != nil {
			return err
		}
		own := g.locate(v.Pool, mappings.Exclusive(v.ThinID))
		// Blocks that became its own since a wipe was cut short have had no pass, so the count starts again.
		if size := disk.Total(own); size != v.owned {
			if err := g.update(ctx, v, func(r *record) { r.owned, r.passes = size, 0 }); err != nil {
				return err
			}
		}
		if err := m.overwrite(ctx, g, v, own); err != nil {
			return err
		}
		if err := device.Discard(); err != nil {
			return err
		}
		return g.scrub(ctx, v.Pool)
	})
}

// bequeath gives v's cleanup, where it is the stronger, to the volumes that are left to wipe the blocks that v shares.
func (g *group) bequeath(ctx context.Context, v volume, mappings lvm.Mappings) error {
	for _, heir := range g.all() {
		if heir.Pool != v.Pool || heir.kind == "" || heir.vanished ||
			params.Stronger(heir.cleanup, v.cleanup) == heir.cleanup || !mappings.Share(v.ThinID, heir.ThinID) {
			continue
		}
		err := g.update(ctx, &heir, func(r *record) { r.cleanup = params.Stronger(r.cleanup, v.cleanup) })
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

func (g *group) poolData(pool string) []disk.Span {
	data, _ := g.volume(pool + lvm.PoolData)
	return onDevices(data.Runs)
}

// locate finds a pool's blocks on the group's devices.
func (g *group) locate(pool string, blocks []lvm.Blocks) (spans []disk.Span) {
	data := g.poolData(pool)
	for _, b := range blocks {
		spans = append(spans, disk.Slice(data, b.Start, b.End-b.Start)...)
	}
	return spans
}

// scrub clears the pool's free blocks that still hold bytes. The pool frees a block without a discard when it is
// rewritten after a snapshot. The pool is suspended for the clearing, so that it hands out none of them meanwhile.
func (g *group) scrub(ctx context.Context, pool string) error {
	if left, err := g.leftovers(ctx, pool); err != nil || len(left) == 0 {
		return err
	}
	return g.exclusively(ctx, func() error {
		device, err := g.lvm().PoolDevice(pool)
		if err != nil {
			return err
		}
		return suspended(device, func() error {
			left, err := g.leftovers(ctx, pool)
			if err != nil {
				return err
			}
			return wipe.Clear(ctx, g.inFiles(g.locate(pool, left)))
		})
	})
}

// leftovers returns the pool's free blocks that are not holes in the backing files.
func (g *group) leftovers(ctx context.Context, pool string) ([]lvm.Blocks, error) {
	var written []lvm.Blocks
	var position int64
	for _, s := range g.inFiles(g.poolData(pool)) {
		data, err := disk.Data(s)
		if err != nil {
			return nil, err
		}
		for _, d := range data {
			start := position + d.Offset - s.Offset
			written = append(written, lvm.Blocks{Start: start, End: start + d.Size})
		}
		position += s.Size
	}
	mappings, err := g.lvm().Mappings(ctx, pool)
	if err != nil {
		return nil, err
	}
	return mappings.Unmapped(written), nil
}
