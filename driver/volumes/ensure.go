//go:build linux

package volumes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/naming"
)

// EnsureGroup makes the group match spec. The first call also takes over what an earlier driver left: it finds the
// devices, thaws what is frozen, and goes on deleting what was half made or half wiped.
//
// A pool that cannot be made is not an error: its status gives the cause.
func (m *Manager) EnsureGroup(ctx context.Context, spec GroupSpec) (GroupStatus, error) {
	var status GroupStatus
	err := m.groupLocks.do(ctx, spec.Name, func() error {
		g, err := m.load(ctx, spec)
		if err != nil {
			return err
		}
		return g.exclusively(ctx, func() error {
			// The pools that exist are started even if a device cannot be added or grown.
			devices := m.ensureDevices(ctx, g, spec)
			if g.stale {
				return devices
			}
			err := m.ensurePools(ctx, g, spec.Pools)
			if err == nil && g.unrefreshed { // Only now, as it would finish a thin volume that is half made.
				err = g.lvm().Refresh(ctx)
				g.unrefreshed = err != nil
			}
			status = m.status(g)
			return errors.Join(devices, err)
		})
	})
	return status, err
}

func (m *Manager) vgName(spec GroupSpec) string {
	return naming.VolumeGroup(m.options.Owner, m.options.Node, spec.VGName)
}

// claim notes that the group belongs here, and returns it if it is loaded.
func (m *Manager) claim(spec GroupSpec) (*group, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.removed, spec.Name)
	g := m.groups[spec.Name]
	m.groups[spec.Name] = g
	if holder, ok := m.holders[m.vgName(spec)]; ok && holder != spec.Name {
		return nil, fmt.Errorf("%w: group %q has the volume group %q on this node", ErrConflict, holder, spec.VGName)
	}
	if g != nil && g.vgName != m.vgName(spec) {
		return nil, fmt.Errorf("%w: the volume group's name cannot change", ErrInvalid)
	}
	m.holders[m.vgName(spec)] = spec.Name
	return g, nil
}

func (m *Manager) load(ctx context.Context, spec GroupSpec) (*group, error) {
	if spec.Name == "" || strings.Contains(spec.Name, "/") {
		return nil, fmt.Errorf("%w: %q is not a group's name", ErrInvalid, spec.Name)
	}
	g, err := m.claim(spec)
	if g != nil || err != nil {
		return g, err
	}
	g = &group{name: spec.Name, vgName: m.vgName(spec), owner: m.options.Owner, loops: map[string]loop.Device{}}
	g.changed = func() { m.options.Changed(spec.Name) }
	// An edit that cannot be carried out must not cost the volumes that exist. EnsureGroup meets it again, and reports it.
	if err := m.ensureDevices(ctx, g, spec); err != nil && m.openAsItIs(ctx, g, spec) != nil {
		return nil, err
	}
	if err := m.adopt(g); err != nil {
		return nil, err
	}
	m.mu.Lock()
	m.groups[spec.Name] = g
	m.mu.Unlock()
	for _, v := range g.all() {
		if v.kind != "" && v.unwanted() {
			m.resumed.Go(func() { m.finishDeleting(g, v.Name) })
		}
	}
	return g, nil
}

// openAsItIs reads the volume group from those of the spec's files that exist, at their present sizes.
func (m *Manager) openAsItIs(ctx context.Context, g *group, spec GroupSpec) error {
	var present []Device
	for _, d := range spec.Devices {
		if info, err := os.Stat(m.file(spec, d)); err == nil {
			if d.Size = info.Size(); d.valid() {
				present = append(present, d)
			}
		}
	}
	spec.Devices = present
	if err := m.attach(g, spec); err != nil {
		return err
	}
	return g.read(ctx)
}

func (d Device) valid() bool {
	return filepath.IsAbs(d.Directory) && d.Size >= lvm.DataOffset+lvm.ExtentSize
}

func (m *Manager) file(spec GroupSpec, d Device) string {
	return filepath.Join(m.options.Root, filepath.Join("/", d.Directory), safeName(m.vgName(spec), d.Name)+".img")
}

// attach gives each of the spec's files its loop device, and unsettles g if any is new to it or has grown.
func (m *Manager) attach(g *group, spec GroupSpec) error {
	backings := slices.Clone(g.backings)
	for _, d := range spec.Devices {
		if !d.valid() {
			return fmt.Errorf("%w: device %q needs an absolute directory, and room for an extent", ErrInvalid, d.Name)
		}
		file := m.file(spec, d)
		known := slices.ContainsFunc(backings, func(b backing) bool { return b.file == file })
		if info, err := os.Stat(file); known && err != nil {
			return err
		} else if known && info.Size() >= d.Size {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		device, err := loop.EnsureFile(g.tag("device", d.Name), file, d.Size)
		if err != nil {
			return err
		}
		// Deleting a volume writes metadata, and is how a full disk gets room again.
		if err := disk.Reserve(disk.Span{Path: file, Size: lvm.DataOffset}); err != nil {
			m.options.Log.Warn("cannot reserve room for the group's metadata", "group", g.name, "error", err)
		}
		if g.unsettled = true; !known {
			backings = append(backings, backing{file, device})
		}
	}
	var paths []string
	for _, b := range backings {
		paths = append(paths, b.device.Path)
	}
	commands, err := m.lvm.Group(g.vgName, paths)
	if err == nil {
		g.locked(func() { g.backings, g.commands = backings, commands })
	}
	return err
}

// ensureDevices makes the volume group of all of the spec's files, at their full sizes.
func (m *Manager) ensureDevices(ctx context.Context, g *group, spec GroupSpec) error {
	if err := m.attach(g, spec); err != nil || !g.unsettled {
		return err
	}
	s, err := g.lvm().Read(ctx)
	if err != nil {
		return err
	}
	if s.Name != "" && s.Name != g.vgName {
		return fmt.Errorf("%w: the backing files hold volume group %q", ErrConflict, s.Name)
	}
	for _, b := range g.backings {
		if err := g.join(ctx, b, s); err != nil {
			return err
		}
	}
	if s.Name == "" {
		if err := g.lvm().Create(ctx); err != nil {
			return err
		}
	}
	err = g.read(ctx)
	g.unsettled = err != nil
	return err
}

// join brings all of a file into the volume group. If there is no group yet, it only checks that the file is unused.
func (g *group) join(ctx context.Context, b backing, s lvm.State) error {
	extents, err := disk.Whole(b.file)
	if err != nil {
		return err
	}
	extents.Offset, extents.Size = lvm.DataOffset, extents.Size-lvm.DataOffset
	if i := slices.IndexFunc(s.Devices, func(r lvm.Run) bool { return r.Device == b.device.Path }); i >= 0 {
		if s.Devices[i].Count >= extents.Size/lvm.ExtentSize {
			return nil
		}
		return g.lvm().Resize(ctx, b.device.Path)
	}
	data, err := disk.Data(extents)
	switch {
	case err != nil:
		return err
	case len(data) > 0:
		return fmt.Errorf("%s holds data but is in no readable volume group, so it is left as it is", b.file)
	case s.Name == "":
		return nil
	default:
		return g.lvm().Add(ctx, b.device.Path)
	}
}

// adopt finds the devices of active volumes, and undoes what a driver that was killed in a copy left.
func (m *Manager) adopt(g *group) error {
	loops, err := loop.List()
	if err != nil {
		return err
	}
	byTag := map[string][]loop.Device{}
	for _, d := range loops {
		byTag[d.Tag] = append(byTag[d.Tag], d)
	}
	for _, v := range g.all() {
		for _, tag := range []string{g.volumeTag(v), g.readOnlyTag(v)} {
			for _, d := range byTag[tag] {
				// The tag of a device over a file that was replaced is the same.
				if d.Lower != 0 || slices.ContainsFunc(g.backings, func(b backing) bool { return b.device.Inode == d.Inode }) {
					g.loops[tag] = d
				}
			}
		}
	}
	if err := g.adoptStrays(loops); err != nil {
		return err
	}
	if err := m.activation.resume(g); err != nil {
		return err
	}
	mounts, err := filesystem.Mounts()
	if err != nil {
		return err
	}
	for _, v := range g.all() {
		d, active, err := m.activation.device(g, v)
		if err != nil {
			return err
		}
		if path := mountedAt(mounts[d.Number]); active && path != "" {
			err = filesystem.Thaw(path)
		} else if active && v.formatted() { // A restart of the node took its mounts.
			err = filesystem.ThawDevice(d)
		}
		if err != nil {
			m.options.Log.Error("cannot thaw", "volume", g.info(v).ID, "error", err)
		}
	}
	return nil
}
