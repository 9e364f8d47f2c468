//go:build linux

package lvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/plimsoll/plimsoll/driver/command"
	"github.com/plimsoll/plimsoll/driver/dm"
)

// Blocks is the bytes from Start up to End in a pool's data.
type Blocks struct{ Start, End int64 }

// Mappings holds the blocks of each thin volume of a pool, by ThinID.
type Mappings map[int64][]Blocks

const poolLayer = "-tpool"

// PoolDevice is the device that runs an active pool.
func (g Group) PoolDevice(pool string) (dm.Device, error) {
	d, err := dm.Find(g.MapperName(pool) + poolLayer)
	if dm.IsAbsent(err) { // LVM adds that layer with the pool's first volume.
		return dm.Find(g.MapperName(pool))
	}
	return d, err
}

// PoolState is the kernel's view of an active pool.
type PoolState struct {
	// Transaction is the last one that the kernel has carried out.
	Transaction int64
	// Used is the bytes that are mapped.
	Used int64
	// Mode is "rw" unless the pool is full or damaged.
	Mode string
}

// PoolState asks the kernel about an active pool.
func (g Group) PoolState(pool string) (PoolState, error) {
	d, err := g.PoolDevice(pool)
	if err != nil {
		return PoolState{}, err
	}
	line, err := dm.Status(d.Name)
	if err != nil {
		return PoolState{}, err
	}
	var s PoolState
	var skip string
	if _, err := fmt.Sscanf(line, "%d %s %d%s %s %s", &s.Transaction, &skip, &s.Used, &skip, &skip, &s.Mode); err != nil {
		return PoolState{}, fmt.Errorf("the pool's status is %q", line)
	}
	s.Used *= ChunkSize
	return s, nil
}

// StartPool activates a pool unless it runs. A command that was killed may have left some of its devices, or left it
// without the layer that a used pool has. LVM refuses to go on from there, so those devices are removed first.
func (g Group) StartPool(ctx context.Context, pool Volume) error {
	name := g.MapperName(pool.Name)
	_, unlayered := dm.Find(name + poolLayer)
	if _, err := g.PoolState(pool.Name); err == nil && (unlayered == nil || pool.Transaction == 0) {
		return nil
	}
	for _, suffix := range []string{"", poolLayer, PoolData, PoolMetadata} {
		d, err := dm.Find(name + suffix)
		if err == nil {
			err = d.Remove()
		}
		if err != nil && !dm.IsAbsent(err) {
			return err
		}
	}
	return g.Activate(ctx, pool.Name)
}

// RemoveUnmade removes a thin volume whose creation was cut short. LVM first repeats the creation, and refuses all
// further work on the pool if the kernel got as far as making it, so the kernel's half is deleted first.
func (g Group) RemoveUnmade(ctx context.Context, v Volume) error {
	pool, err := g.PoolDevice(v.Pool)
	if err != nil {
		return err
	}
	if err := pool.Message(fmt.Sprint("delete ", v.ThinID)); err != nil && !errors.Is(err, syscall.ENODATA) {
		return err
	}
	return g.RemoveVolume(ctx, v.Name)
}

// Mappings reads an active pool's metadata. A pool allows one such call at a time.
func (g Group) Mappings(ctx context.Context, pool string) (Mappings, error) {
	device, err := g.PoolDevice(pool)
	if err != nil {
		return nil, err
	}
	metadata, err := dm.Find(g.MapperName(pool + PoolMetadata))
	if err != nil {
		return nil, err
	}
	const reserve, release = "reserve_metadata_snap", "release_metadata_snap"
	if device.Message(reserve) != nil { // A crash can leave the last one reserved.
		if err := errors.Join(device.Message(release), device.Message(reserve)); err != nil {
			return nil, err
		}
	}
	out, err := command.Run(ctx, nil, "thin_dump", "--metadata-snap", metadata.Path)
	if err = errors.Join(err, device.Message(release)); err != nil {
		return nil, err
	}
	return parseMappings(out)
}

// Exclusive returns the blocks that one volume has and no other.
func (m Mappings) Exclusive(id int64) []Blocks {
	var others []Blocks
	for other, blocks := range m {
		if other != id {
			others = append(others, blocks...)
		}
	}
	return Subtract(m[id], others)
}

// Share reports whether two volumes have a block in common.
func (m Mappings) Share(a, b int64) bool {
	return !slices.Equal(Subtract(m[a], m[b]), Subtract(m[a], nil))
}

// Unmapped returns those of the blocks that no volume has.
func (m Mappings) Unmapped(blocks []Blocks) []Blocks {
	var mapped []Blocks
	for _, b := range m {
		mapped = append(mapped, b...)
	}
	return Subtract(blocks, mapped)
}

// Subtract returns, in order, the parts of from that are not in taken. Only taken may overlap itself.
func Subtract(from, taken []Blocks) []Blocks {
	byStart := func(a, b Blocks) int { return cmp.Compare(a.Start, b.Start) }
	taken = slices.SortedFunc(slices.Values(taken), byStart)
	var rest []Blocks
	var covered int64
	for _, b := range slices.SortedFunc(slices.Values(from), byStart) {
		for at := max(b.Start, covered); at < b.End; at = max(at, covered) {
			end := b.End
			if len(taken) > 0 && taken[0].Start < b.End {
				end, covered, taken = taken[0].Start, max(covered, taken[0].End), taken[1:]
			}
			if end > at {
				rest, at = append(rest, Blocks{at, end}), end
			}
		}
	}
	return rest
}
