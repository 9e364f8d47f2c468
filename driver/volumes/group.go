//go:build linux

package volumes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/naming"
	"github.com/plimsoll/plimsoll/driver/wipe"
)

// backing is one of a group's files, and the loop device over all of it.
type backing struct {
	file   string
	device loop.Device
}

// group is a volume group and the copy of its metadata.
type group struct {
	name, vgName, owner string
	changed             func()

	// changing is held around each change to the metadata and the matching change to the copy.
	// LVM takes one change at a time in any case. It is never held during a copy or a wipe.
	changing sync.Mutex
	// stale is set while the copy may differ from the metadata, and gone once the group is removed.
	stale, gone bool
	// unsettled is set while a file may be missing from the volume group, or only partly in it.
	unsettled bool
	// unrefreshed is set while active devices may have the tables of a change that was cut short.
	unrefreshed bool

	mu       sync.Mutex
	commands lvm.Group
	backings []backing
	extents  []lvm.Run
	volumes  map[string]volume
	pools    []poolState
	// loops holds the loop devices of volumes, by tag.
	loops map[string]loop.Device
	// strays does not change once the group is loaded.
	strays []stray
}

func (g *group) locked(do func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	do()
}

func (g *group) lvm() (commands lvm.Group) {
	g.locked(func() { commands = g.commands })
	return commands
}

func (g *group) volume(name string) (v volume, ok bool) {
	g.locked(func() { v, ok = g.volumes[name] })
	return v, ok
}

func (g *group) all() (all []volume) {
	g.locked(func() { all = slices.Collect(maps.Values(g.volumes)) })
	return all
}

func (g *group) store(v volume) { g.locked(func() { g.volumes[v.Name] = v }) }

func (g *group) tag(purpose ...string) string {
	return naming.Tag(g.owner, append([]string{g.vgName}, purpose...)...)
}

// read replaces the copy. The caller holds changing.
func (g *group) read(ctx context.Context) error {
	g.stale = true
	s, err := g.lvm().Read(ctx)
	if err != nil {
		return err
	}
	if s.Name != g.vgName {
		return fmt.Errorf("the backing files hold volume group %q, not %q", s.Name, g.vgName)
	}
	if name, found := g.halfSwapped(s.Volumes); found {
		if err := g.lvm().Rename(ctx, oldPrefix+name, name); err != nil {
			return err
		}
		return g.read(ctx)
	}
	volumes := map[string]volume{}
	for _, lv := range s.Volumes {
		volumes[lv.Name] = volume{Volume: lv, record: parseRecord(lv.Tags)}
	}
	g.locked(func() {
		for name, v := range g.volumes {
			if _, ok := volumes[name]; !ok && v.kind != "" && !v.leftover() {
				v.vanished, v.swapping = true, false
				volumes[name] = v
			}
		}
		g.volumes, g.extents = volumes, s.Devices
	})
	g.stale = false
	return nil
}

func (g *group) reload(ctx context.Context) error {
	return g.exclusively(ctx, func() error { return g.read(ctx) })
}

// exclusively calls work while nothing else changes the group, and the copy is right.
func (g *group) exclusively(ctx context.Context, work func() error) error {
	g.changing.Lock()
	defer g.changing.Unlock()
	if g.gone {
		return fmt.Errorf("group %q: %w", g.name, ErrNotLoaded)
	}
	if g.stale {
		if err := g.read(ctx); err != nil {
			return err
		}
	}
	return work()
}

// change is like exclusively, for work that changes the group's use.
func (g *group) change(ctx context.Context, work func() error) error {
	defer g.changed()
	return g.exclusively(ctx, work)
}

// checked passes on the result of an LVM command. One that failed may have been committed all the same,
// so the copy is read again. The caller holds changing.
func (g *group) checked(ctx context.Context, err error) error {
	if err != nil {
		return errors.Join(err, g.read(ctx))
	}
	return nil
}

// update changes a volume's record, in one commit. The edit applies to the latest record, since the deletion of
// another volume can raise its cleanup. A vanished volume's record is in memory alone.
func (g *group) update(ctx context.Context, v *volume, edit func(*record)) error {
	next := *v
	edit(&next.record)
	if next.record == v.record || v.vanished {
		*v = next
		return nil
	}
	without := func(tags, others []string) []string {
		return slices.DeleteFunc(tags, func(tag string) bool { return slices.Contains(others, tag) })
	}
	return g.exclusively(ctx, func() error {
		last, ok := g.volume(v.Name)
		if !ok {
			return fmt.Errorf("%s: %w", v.Name, ErrNotFound)
		}
		next = last
		var err error
		if edit(&next.record); next.record != last.record {
			err = g.lvm().Retag(ctx, v.Name, without(next.tags(), last.tags()), without(last.tags(), next.tags()))
		}
		if err == nil {
			*v = next
			g.store(next)
		}
		return g.checked(ctx, err)
	})
}

// free returns the runs of free extents in order, each with the size of the volume that would grow into it.
func (g *group) free() (gaps []gap) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, device := range g.extents {
		var used []gap
		for _, v := range g.volumes {
			for i, r := range v.Runs {
				if r.Device != device.Device {
					continue
				}
				u := gap{Run: r}
				if v.kind == kindVolume && i == len(v.Runs)-1 {
					u.neighbour = v.Size / lvm.ExtentSize
				}
				used = append(used, u)
			}
		}
		for _, s := range g.strays {
			if s.run.Device == device.Device && s.device.Attached() {
				used = append(used, gap{Run: s.run})
			}
		}
		slices.SortFunc(used, func(a, b gap) int { return cmp.Compare(a.Start, b.Start) })
		var at, neighbour int64
		for _, u := range append(used, gap{Start: device.End()}) {
			if u.Start > at {
				gaps = append(gaps, gap{lvm.Run{Device: device.Device, Start: at, Count: u.Start - at}, neighbour})
			}
			at, neighbour = max(at, u.End()), u.neighbour
		}
	}
	return gaps
}

// onDevices locates extents on the group's loop devices.
func onDevices(runs []lvm.Run) (spans []disk.Span) {
	for _, r := range runs {
		offset, size := r.Bytes()
		spans = append(spans, disk.Span{Path: r.Device, Offset: offset, Size: size})
	}
	return spans
}

// inFiles turns spans of the group's loop devices into spans of its files, where holes show.
func (g *group) inFiles(spans []disk.Span) []disk.Span {
	g.mu.Lock()
	defer g.mu.Unlock()
	spans = slices.Clone(spans)
	for i, s := range spans {
		if at := slices.IndexFunc(g.backings, func(b backing) bool { return b.device.Path == s.Path }); at >= 0 {
			spans[i].Path = g.backings[at].file
		}
	}
	return spans
}

// clear makes extents read as zeros. It is called when they are freed, and again when they are allocated,
// where it does no I/O unless they were freed behind the driver's back.
func (g *group) clear(ctx context.Context, runs []lvm.Run) error {
	return wipe.Clear(ctx, g.inFiles(onDevices(runs)))
}

func (g *group) clearFree(ctx context.Context) error { return g.clear(ctx, runsOf(g.free())) }
