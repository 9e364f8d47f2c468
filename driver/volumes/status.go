//go:build linux

package volumes

import (
	"cmp"
	"context"
	"slices"

	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/params"
)

// GroupStatus describes a loaded group, without running LVM.
func (m *Manager) GroupStatus(name string) (GroupStatus, bool) {
	g, err := m.group(name)
	if err != nil {
		return GroupStatus{}, false
	}
	return m.status(g), true
}

func (m *Manager) status(g *group) GroupStatus {
	gaps := g.free()
	s := GroupStatus{
		VGName: g.vgName, Volumes: g.count(),
		Free: lvm.Extents(runsOf(gaps)) * lvm.ExtentSize, LargestContiguous: longest(gaps) * lvm.ExtentSize,
	}
	if s.Largest = s.Free; m.activation.needsOneRun() {
		s.Largest = s.LargestContiguous
	}
	var pools []poolState
	g.locked(func() { s.Size, pools = lvm.Extents(g.extents)*lvm.ExtentSize, g.pools })
	for _, p := range pools {
		s.Pools = append(s.Pools, g.poolStatus(poolName(p.Name)))
	}
	return s
}

func (g *group) count() int {
	return len(slices.DeleteFunc(g.all(), func(v volume) bool { return v.namesPool() || v.Hidden }))
}

// Capacity returns the room that a class has on this node, and the largest volume that fits.
// A class with no groups stands for Thick volumes in any.
func (m *Manager) Capacity(ctx context.Context, class params.Class) (available, largest int64, err error) {
	if err := m.await(ctx); err != nil {
		return 0, 0, err
	}
	for _, g := range m.loaded() {
		i := slices.IndexFunc(class.Groups, func(chosen params.Group) bool { return chosen.Name == g.name })
		if i < 0 && len(class.Groups) > 0 {
			continue
		}
		s := m.status(g)
		if class.Thin {
			s.Free = g.poolStatus(poolName(class.Groups[i].Pool)).Available
			s.Largest = s.Free
		} else if class.Contiguous {
			s.Largest = s.LargestContiguous
		}
		available, largest = available+s.Free, max(largest, s.Largest)
	}
	return available, largest, nil
}

// Validate fails with ErrCapability unless the volume can be used in that way.
func (m *Manager) Validate(ctx context.Context, id string, a Access) error {
	_, v, err := m.find(ctx, id)
	if err != nil {
		return err
	}
	return cmp.Or(v.usable(kindVolume), a.suits(v))
}

// Snapshots lists the whole snapshots, in the order of their ids.
func (m *Manager) Snapshots(ctx context.Context) ([]Info, error) {
	if err := m.await(ctx); err != nil {
		return nil, err
	}
	var all []Info
	for _, g := range m.loaded() {
		for _, v := range g.all() {
			if v.usable(kindSnapshot) == nil {
				all = append(all, g.info(v))
			}
		}
	}
	slices.SortFunc(all, func(a, b Info) int { return cmp.Compare(a.ID, b.ID) })
	return all, nil
}
