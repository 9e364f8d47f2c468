//go:build linux

package lvm

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"

	"github.com/plimsoll/plimsoll/driver/command"
	"github.com/plimsoll/plimsoll/driver/dm"
)

// Blocks is the bytes from Start up to End in a pool's data.
type Blocks struct{ Start, End int64 }

// Mappings holds the blocks of each thin volume of a pool, by ThinID.
type Mappings map[int64][]Blocks

// PoolDevice is the device that runs an active pool.
func (g Group) PoolDevice(pool string) (dm.Device, error) {
	d, err := dm.Find(g.MapperName(pool) + "-tpool")
	if dm.IsAbsent(err) { // LVM adds that layer with the pool's first volume.
		return dm.Find(g.MapperName(pool))
	}
	return d, err
}

// PoolUse returns the bytes that an active pool has mapped, and an error if it can take no more writes.
func (g Group) PoolUse(pool string) (int64, error) {
	d, err := g.PoolDevice(pool)
	if err != nil {
		return 0, err
	}
	line, err := dm.Status(d.Name)
	if err != nil {
		return 0, err
	}
	var used, total int64
	var skip, mode string
	if _, err := fmt.Sscanf(line, "%s %s %d/%d %s %s", &skip, &skip, &used, &total, &skip, &mode); err != nil || mode != "rw" {
		return used * ChunkSize, fmt.Errorf("the pool is not writable: %s", line)
	}
	return used * ChunkSize, nil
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

func parseMappings(text []byte) (Mappings, error) {
	var dump struct {
		Devices []struct {
			ID     int64 `xml:"dev_id,attr"`
			Mapped int64 `xml:"mapped_blocks,attr"`
			Runs   []struct {
				Block  int64 `xml:"data_block,attr"`
				Begin  int64 `xml:"data_begin,attr"`
				Length int64 `xml:"length,attr"`
			} `xml:",any"`
		} `xml:"device"`
	}
	if err := xml.Unmarshal(text, &dump); err != nil {
		return nil, fmt.Errorf("reading thin_dump's output: %w", err)
	}
	all := Mappings{}
	for _, d := range dump.Devices {
		var count int64
		all[d.ID] = nil
		for _, r := range d.Runs { // Each is either a single_mapping or a range_mapping.
			start, length := r.Block+r.Begin, max(r.Length, 1)
			all[d.ID] = append(all[d.ID], Blocks{start * ChunkSize, (start + length) * ChunkSize})
			count += length
		}
		// A misread map would have another volume's blocks overwritten.
		if count != d.Mapped {
			return nil, fmt.Errorf("thin_dump lists %d of the %d blocks of thin device %d", count, d.Mapped, d.ID)
		}
	}
	return all, nil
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
