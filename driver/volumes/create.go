//go:build linux

package volumes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/params"
)

// maxSize keeps sums of sizes far from overflow.
const maxSize = 1 << 50

// Range bounds a size in bytes. A Limit of 0 is none.
type Range struct{ Required, Limit int64 }

func roundUp(size int64) int64 { return (size + lvm.ExtentSize - 1) / lvm.ExtentSize * lvm.ExtentSize }

// fit returns the least whole number of extents that is in range and at least floor.
func (r Range) fit(floor int64) (int64, error) {
	if r.Required < 0 || r.Limit < 0 {
		return 0, fmt.Errorf("%w: a size is negative", ErrInvalid)
	}
	if r.Required > maxSize {
		return 0, fmt.Errorf("%w: a volume holds at most 1 PiB", ErrOutOfRange)
	}
	size := roundUp(max(r.Required, floor, 1))
	if !r.holds(size) {
		return 0, fmt.Errorf("%w: the volume needs %d bytes, and the limit is %d", ErrOutOfRange, size, r.Limit)
	}
	return size, nil
}

func (r Range) holds(size int64) bool { return size >= r.Required && (r.Limit == 0 || size <= r.Limit) }

// Request asks for a volume.
type Request struct {
	Name  string
	Class params.Class
	Size  Range
	// Access is how it is going to be used.
	Access Access
	// Source is the id of a volume to clone, or of a snapshot to restore if Restore is set.
	Source  string
	Restore bool
	// Provisional lets Collect delete the volume, until it is staged or kept.
	Provisional bool
}

// Create makes a volume, or returns the one that an earlier call made.
func (m *Manager) Create(ctx context.Context, r Request) (Info, error) {
	var floor int64
	if !r.Access.Block {
		floor = r.Access.Filesystem.MinimumSize()
	}
	size, err := r.Size.fit(floor)
	if err != nil {
		return Info{}, err
	}
	v := volume{
		Name: volumeName(r.Name), Size: size,
		kind: kindVolume, content: blank, class: r.Class.Name, cleanup: r.Class.Cleanup, contiguous: r.Class.Contiguous,
		source: r.Source, provisional: r.Provisional,
	}
	same := func(old volume) bool {
		return r.Size.holds(old.Size) && old.source == r.Source && (old.Pool != "") == r.Class.Thin && old.contiguous == v.contiguous
	}
	return m.once(ctx, v.Name, same, func() (*group, error) {
		g, pool, err := m.home(r.Class)
		if err != nil {
			return nil, err
		}
		if v.Pool = pool; r.Source == "" {
			return g, m.allocate(ctx, g, v, "")
		}
		return g, m.createFrom(ctx, g, v, r)
	})
}

// home returns the class's group and pool on this node.
func (m *Manager) home(class params.Class) (g *group, pool string, err error) {
	for _, chosen := range class.Groups {
		if m.has(chosen.Name) {
			if class.Thin {
				pool = poolName(chosen.Pool)
			}
			g, err = m.group(chosen.Name)
			return g, pool, err
		}
	}
	return nil, "", fmt.Errorf("%w: none of the class's groups is on node %s", ErrNoSpace, m.options.Node)
}

func (m *Manager) createFrom(ctx context.Context, g *group, v volume, r Request) error {
	if name, _, ok := parseID(r.Source); ok && !m.has(name) {
		return fmt.Errorf("%w: the source %s is not on node %s", ErrNoSpace, r.Source, m.options.Node)
	}
	k := kindVolume
	if r.Restore {
		k = kindSnapshot
	}
	return m.withUsable(ctx, r.Source, k, func(from *group, source volume) (err error) {
		if err := r.Access.suits(source); err != nil {
			return err
		}
		if v.Size, err = r.Size.fit(max(v.Size, source.Size)); err != nil {
			return err
		}
		return m.duplicate(ctx, g, v, from, source)
	})
}

// CreateSnapshot takes a snapshot of a volume, or returns the one that an earlier call took.
func (m *Manager) CreateSnapshot(ctx context.Context, name, volumeID string) (Info, error) {
	name = snapshotName(name)
	return m.once(ctx, name, func(old volume) bool { return old.source == volumeID }, func() (home *group, err error) {
		err = m.withUsable(ctx, volumeID, kindVolume, func(g *group, source volume) error {
			home = g
			return m.duplicate(ctx, g, volume{
				Name: name, Size: source.Size, Pool: source.Pool,
				kind: kindSnapshot, class: source.class, cleanup: m.cleanup(source), source: volumeID, taken: time.Now().UnixNano(),
			}, g, source)
		})
		return home, err
	})
}

// once calls create unless the logical volume exists, in which case it must be the same.
func (m *Manager) once(ctx context.Context, name string, same func(volume) bool, create func() (*group, error)) (Info, error) {
	if err := m.await(ctx); err != nil {
		return Info{}, err
	}
	var info Info
	err := m.volumeLocks.do(ctx, name, func() error {
		for _, g := range m.loaded() {
			switch old, ok := g.volume(name); {
			case !ok:
			case old.kind == "" || old.state == stateWhole && !same(old):
				return fmt.Errorf("%w: %s exists with another size, source or type", ErrConflict, name)
			case old.state == stateWhole || old.vanished:
				info = g.info(old)
				return old.usable(old.kind)
			default:
				if err := m.destroy(g, old); err != nil {
					return err
				}
			}
		}
		g, err := create()
		if err != nil {
			return errors.Join(err, m.discardCopy(name))
		}
		v, _ := g.volume(name)
		info = g.info(v)
		return nil
	})
	return info, err
}

// allocate makes the logical volume, with one command. It reads as zeros, or is a thin snapshot of origin.
func (m *Manager) allocate(ctx context.Context, g *group, v volume, origin string) error {
	return g.change(ctx, func() (err error) {
		if v.Pool == "" {
			if v.Runs, err = place(g.free(), v.Size/lvm.ExtentSize, v.contiguous || m.activation.needsOneRun()); err == nil {
				err = g.clear(ctx, v.Runs)
			}
		} else {
			err = g.admit(v.Pool, v.Size)
		}
		switch {
		case err != nil:
			return fmt.Errorf("group %q on node %s: %w", g.name, m.options.Node, err)
		case origin != "":
			err = g.lvm().Snapshot(ctx, v.Name, origin, v.tags())
			if source, _ := g.volume(origin); err == nil && v.Size > source.Size {
				err = g.lvm().Extend(ctx, v.Name, v.Size)
			}
		case v.Pool != "":
			err = g.lvm().CreateThin(ctx, v.Name, v.Pool, v.Size, v.tags())
		default:
			err = g.lvm().CreateThick(ctx, v.Name, v.Runs, v.tags())
		}
		if err != nil && v.Pool != "" {
			return errors.Join(err, g.read(ctx), g.startPool(ctx, v.Pool))
		}
		if err != nil || len(v.Runs) > 1 { // LVM chooses the order of several runs.
			return errors.Join(err, g.read(ctx))
		}
		g.store(v)
		return nil
	})
}

// Access is how a volume is used.
type Access struct {
	Block bool
	// Filesystem is empty for the one that the volume has, or else ext4.
	Filesystem   filesystem.Type
	MountOptions []string
	// Exclusive allows one publication at a time.
	Exclusive bool
}

func (v volume) formatted() bool { return v.content == filesystem.Ext4 || v.content == filesystem.XFS }

func (a Access) filesystemFor(v volume) filesystem.Type {
	if v.formatted() {
		return v.content
	}
	return cmp.Or(a.Filesystem, filesystem.Ext4)
}

func (a Access) suits(v volume) error {
	if !a.Block && a.Filesystem != "" && a.Filesystem != a.filesystemFor(v) {
		return fmt.Errorf("%w: %s holds %s, not %s", ErrCapability, v.Name, v.content, a.Filesystem)
	}
	return nil
}
