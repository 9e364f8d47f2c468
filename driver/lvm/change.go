//go:build linux

package lvm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
)

func bytes(size int64) string { return strconv.FormatInt(size, 10) + "b" }

func each(flag string, values []string) (args []string) {
	for _, v := range values {
		args = append(args, flag, v)
	}
	return args
}

var layout = []string{"--metadatasize", bytes(DataOffset - 1<<20), "--dataalignment", bytes(DataOffset)}

// reshape runs a command that changes the group's devices, which a shell may remember as they were.
func (g Group) reshape(ctx context.Context, verb string, args ...string) error {
	g.shell.stop()
	return g.run(ctx, verb, args...)
}

// Create makes the group of all its devices.
func (g Group) Create(ctx context.Context) error {
	return g.reshape(ctx, "vgcreate", slices.Concat(layout, []string{"-s", bytes(ExtentSize), "--setautoactivation", "n", g.Name}, g.devices)...)
}

// Add takes a device into the group.
func (g Group) Add(ctx context.Context, device string) error {
	return g.reshape(ctx, "vgextend", slices.Concat(layout, []string{g.Name, g.client.link(device)})...)
}

// Resize makes the group use all of a device that has grown.
func (g Group) Resize(ctx context.Context, device string) error {
	return g.reshape(ctx, "pvresize", g.client.link(device))
}

// Remove removes a group that has no logical volumes.
func (g Group) Remove(ctx context.Context) error { return g.reshape(ctx, "vgremove", g.Name) }

// Refresh brings the active devices into line with the metadata.
func (g Group) Refresh(ctx context.Context) error { return g.run(ctx, "vgchange", "--refresh", g.Name) }

// allocation is the arguments that give target exactly those extents.
func (g Group) allocation(sign, target string, runs []Run) []string {
	args := []string{"-l", sign + strconv.FormatInt(Extents(runs), 10), target}
	for _, r := range runs {
		args = append(args, fmt.Sprintf("%s:%d-%d", g.client.link(r.Device), r.Start, r.End()-1))
	}
	return args
}

// CreateThick makes an inactive volume on the given extents, and does not touch their contents.
func (g Group) CreateThick(ctx context.Context, name string, runs []Run, tags []string) error {
	words := slices.Concat([]string{"lvcreate", "-an", "-Zn", "-Wn", "-n", name}, each("--addtag", tags), g.allocation("", g.Name, runs))
	if fitsLine(words) {
		return g.shell.run(ctx, words)
	}
	return g.run(ctx, words[0], words[1:]...)
}

// CreateThin makes an inactive volume in a pool.
func (g Group) CreateThin(ctx context.Context, name, pool string, size int64, tags []string) error {
	return g.run(ctx, "lvcreate", append(each("--addtag", tags), "-an", "-Wn", "-n", name, "-V", bytes(size), "--thinpool", g.path(pool))...)
}

// Snapshot makes an inactive thin volume that shares all of origin's blocks.
func (g Group) Snapshot(ctx context.Context, name, origin string, tags []string) error {
	return g.run(ctx, "lvcreate", append(each("--addtag", tags), "-s", "-an", "-kn", "-n", name, g.path(origin))...)
}

// CreatePool makes a thin pool that zeroes each block before its first use, and passes discards down.
func (g Group) CreatePool(ctx context.Context, name string, size, metadata int64) error {
	return g.run(ctx, "lvcreate", "--type", "thin-pool", "-y", "-n", name, "-L", bytes(size), "--poolmetadatasize", bytes(metadata),
		"--poolmetadataspare", "n", "--chunksize", bytes(ChunkSize), "-Zy", "--discards", "passdown", g.Name)
}

// ExtendThick adds the given extents to a volume.
func (g Group) ExtendThick(ctx context.Context, name string, runs []Run) error {
	return g.run(ctx, "lvextend", g.allocation("+", g.path(name), runs)...)
}

// Extend grows a thin volume, a pool or a pool's metadata to size.
func (g Group) Extend(ctx context.Context, name string, size int64) error {
	return g.run(ctx, "lvextend", "-L", bytes(size), g.path(name))
}

// Retag adds and removes a volume's tags in one commit.
func (g Group) Retag(ctx context.Context, name string, add, remove []string) error {
	return g.run(ctx, "lvchange", slices.Concat(each("--addtag", add), each("--deltag", remove), []string{g.path(name)})...)
}

// Rename gives a volume another name, in one commit.
func (g Group) Rename(ctx context.Context, from, to string) error {
	return g.run(ctx, "lvrename", g.Name, from, to)
}

// Activate gives a volume its device-mapper device.
func (g Group) Activate(ctx context.Context, name string) error {
	return g.run(ctx, "lvchange", "-ay", g.path(name))
}

// Deactivate takes that device away.
func (g Group) Deactivate(ctx context.Context, name string) error {
	return g.run(ctx, "lvchange", "-an", g.path(name))
}

// RemoveVolume frees a volume's extents, and does not touch their contents.
func (g Group) RemoveVolume(ctx context.Context, name string) error {
	return g.run(ctx, "lvremove", "-y", g.path(name))
}
