//go:build linux

package volumes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/dm"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
)

// activation turns logical volumes into block devices.
type activation interface {
	name() string
	// needsOneRun reports whether every volume has to be contiguous.
	needsOneRun() bool
	// device returns a volume's device, if it is active.
	device(g *group, v volume) (d disk.Device, active bool, err error)
	// activate returns a device of the volume's present size.
	activate(ctx context.Context, g *group, v volume) (disk.Device, error)
	deactivate(ctx context.Context, g *group, v volume) error
	// still calls read while an active device does not change. It holds back writes, or fails with disk.ErrWritten.
	still(g *group, v volume, d disk.Device, read func() error) error
	// resume undoes any suspension that a crash left.
	resume(g *group) error
}

// loopActivation puts a loop device straight on the volume's part of the backing file.
type loopActivation struct{}

func (loopActivation) name() string      { return ActivationLoop }
func (loopActivation) needsOneRun() bool { return true }

func (loopActivation) device(g *group, v volume) (disk.Device, bool, error) {
	d, active := g.loop(g.volumeTag(v))
	return d.Device, active, nil
}

func (loopActivation) activate(_ context.Context, g *group, v volume) (disk.Device, error) {
	if len(v.Runs) != 1 {
		return disk.Device{}, fmt.Errorf("%w: %s is thin or in several pieces, and so needs device-mapper", ErrUnsupported, v.Name)
	}
	return g.ensureLoop(g.volumeTag(v), g.inFiles(onDevices(v.Runs))[0], false)
}

func (loopActivation) deactivate(ctx context.Context, g *group, v volume) error {
	return g.detachLoop(ctx, g.volumeTag(v))
}

func (loopActivation) still(_ *group, _ volume, d disk.Device, read func() error) error {
	return d.Unwritten(read)
}

func (loopActivation) resume(*group) error { return nil }

// mapperActivation is LVM's own.
type mapperActivation struct{}

func (mapperActivation) name() string      { return ActivationDeviceMapper }
func (mapperActivation) needsOneRun() bool { return false }

func (mapperActivation) device(g *group, v volume) (disk.Device, bool, error) {
	d, err := dm.Find(g.lvm().MapperName(v.Name))
	if dm.IsAbsent(err) {
		return disk.Device{}, false, nil
	}
	return d.Device, err == nil, err
}

func (mapperActivation) activate(ctx context.Context, g *group, v volume) (disk.Device, error) {
	// A device of another size was left by a command that was killed: it has its old table, or none.
	if d, err := dm.Find(g.lvm().MapperName(v.Name)); err == nil {
		switch whole, _ := disk.Whole(d.Path); whole.Size {
		case v.Size:
			return d.Device, nil
		case 0:
			err = d.Remove()
		default:
			err = g.exclusively(ctx, func() error { return g.lvm().Refresh(ctx) })
		}
		if err != nil {
			return disk.Device{}, err
		}
	}
	if err := g.exclusively(ctx, func() error { return g.lvm().Activate(ctx, v.Name) }); err != nil {
		return disk.Device{}, err
	}
	d, err := dm.Find(g.lvm().MapperName(v.Name))
	return d.Device, err
}

func (mapperActivation) deactivate(ctx context.Context, g *group, v volume) error {
	d, err := dm.Find(g.lvm().MapperName(v.Name))
	switch {
	case dm.IsAbsent(err):
		return nil
	case err != nil:
		return err
	case v.vanished:
		return d.Remove()
	default:
		return g.exclusively(ctx, func() error { return g.lvm().Deactivate(ctx, v.Name) })
	}
}

func (mapperActivation) still(g *group, v volume, d disk.Device, read func() error) error {
	if v.Pool != "" { // It is read through its own device, which a suspension would block.
		return d.Unwritten(read)
	}
	mapped, err := dm.Find(g.lvm().MapperName(v.Name))
	if err != nil {
		return err
	}
	return suspended(mapped, read)
}

func suspended(d dm.Device, work func() error) error {
	if err := d.Suspend(); err != nil {
		return err
	}
	return errors.Join(work(), d.Resume())
}

func (mapperActivation) resume(g *group) error {
	all, err := dm.List()
	if err != nil {
		return err
	}
	g.unrefreshed, err = dm.ResumeAll(slices.DeleteFunc(all, func(d dm.Device) bool { return !strings.HasPrefix(d.Name, g.lvm().MapperName("")) }))
	return err
}

func (g *group) volumeTag(v volume) string   { return g.tag("volume", v.Name) }
func (g *group) readOnlyTag(v volume) string { return g.tag("read-only", v.Name) }

func (g *group) loop(tag string) (d loop.Device, attached bool) {
	g.locked(func() { d, attached = g.loops[tag] })
	return d, attached && d.Attached()
}

func (g *group) ensureLoop(tag string, span disk.Span, readOnly bool) (disk.Device, error) {
	if d, attached := g.loop(tag); attached {
		if d.Offset != span.Offset {
			return disk.Device{}, fmt.Errorf("%w: %s shows other extents than the volume has", ErrInUse, d.Path)
		}
		if err := d.Keep(span.Size); !errors.Is(err, loop.ErrGone) {
			return d.Device, err
		}
	}
	d, err := loop.Attach(tag, span, readOnly)
	if err == nil {
		g.locked(func() { g.loops[tag] = d })
	}
	return d.Device, err
}

func (g *group) detachLoop(ctx context.Context, tag string) error {
	if d, attached := g.loop(tag); attached {
		if err := d.Detach(ctx); err != nil {
			return fmt.Errorf("%w: %w", ErrInUse, err)
		}
	}
	g.locked(func() { delete(g.loops, tag) })
	return nil
}

// devices returns the volume's device and then its read-only view, as far as they exist.
func (m *Manager) devices(g *group, v volume) ([]disk.Device, error) {
	d, active, err := m.activation.device(g, v)
	if !active {
		return nil, err
	}
	if view, attached := g.loop(g.readOnlyTag(v)); attached {
		return []disk.Device{d, view.Device}, nil
	}
	return []disk.Device{d}, nil
}

func mountsOf(devices ...disk.Device) (mounts []filesystem.Mount, err error) {
	all, err := filesystem.Mounts()
	for _, d := range devices {
		mounts = append(mounts, all[d.Number]...)
	}
	return mounts, err
}

// mountedAt returns a place where the filesystem is mounted, and nothing if there is none.
func mountedAt(mounts []filesystem.Mount) string {
	if len(mounts) == 0 || mounts[0].Type == "" {
		return ""
	}
	return mounts[0].Path
}

// release takes away the devices of a volume that nothing uses.
func (m *Manager) release(ctx context.Context, g *group, v volume) error {
	devices, err := m.devices(g, v)
	if len(devices) == 0 {
		return err
	}
	mounts, err := mountsOf(devices...)
	switch {
	case err != nil:
		return err
	case len(mounts) > 0:
		return fmt.Errorf("%w: %s is mounted at %s", ErrInUse, v.Name, mounts[0].Path)
	case devices[0].Claimed():
		return fmt.Errorf("%w: %s is mounted in a container, or has a device on top", ErrInUse, v.Name)
	case v.content == raw:
		if err := detachStacked(ctx, devices); err != nil {
			return err
		}
	}
	if err := g.detachLoop(ctx, g.readOnlyTag(v)); err != nil {
		return err
	}
	return m.activation.deactivate(ctx, g, v)
}

// detachStacked detaches the loop devices on top of the given ones. The kubelet loses track of its own when the
// node restarts, and they would pin the volume for good.
func detachStacked(ctx context.Context, devices []disk.Device) error {
	loops, err := loop.List()
	for _, d := range slices.Backward(devices) {
		for _, l := range loops {
			if l.Lower == d.Number {
				err = errors.Join(err, l.Detach(ctx))
			}
		}
	}
	return err
}
