//go:build linux

package volumes_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/sweep"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

const mib, gib = roottest.MiB, roottest.GiB

var must = roottest.Must

func manager(t *testing.T, owner, node string) *volumes.Manager {
	m, err := volumes.New(volumes.Options{Owner: owner, Node: node, Activation: roottest.Activation})
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	m.Ready()
	return m
}

func oneGroup(t *testing.T) (owner, dir string, spec volumes.GroupSpec) {
	t.Parallel()
	owner, dir = roottest.Sandbox(t)
	return owner, dir, volumes.GroupSpec{Name: "g", VGName: "data", Devices: []volumes.Device{{Name: "a", Directory: dir, Size: gib}}}
}

func ensure(t *testing.T, m *volumes.Manager, spec volumes.GroupSpec) volumes.GroupStatus {
	t.Helper()
	s, err := m.EnsureGroup(t.Context(), spec)
	must(t, err)
	return s
}

func create(t *testing.T, m *volumes.Manager) string {
	t.Helper()
	v, err := m.Create(t.Context(), volumes.Request{Name: "v", Class: params.Class{Groups: []params.Group{{Name: "g"}}}, Size: volumes.Range{Required: 8 * mib}})
	must(t, err)
	return v.ID
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestGroupGrowsAndIsRemovedOnlyWhenEmpty(t *testing.T) {
	owner, dir, spec := oneGroup(t)
	spec.Pools = []volumes.Pool{{Name: "p", Percent: 10}}
	m := manager(t, owner, "worker")
	ensure(t, m, spec)
	id := create(t, m)
	spec.Devices[0].Size = 2 * gib
	spec.Devices = append(spec.Devices, volumes.Device{Name: "b/../c", Directory: dir, Size: gib})
	if s := ensure(t, m, spec); s.Size != 3*gib-16*mib || s.Volumes != 1 {
		t.Fatalf("got %+v, want 3 GiB less two metadata areas, and a volume", s)
	}

	m = manager(t, owner, "worker")
	wantError(t, m.Delete(t.Context(), id), volumes.ErrNotLoaded)
	wantError(t, m.RemoveGroup(t.Context(), spec), volumes.ErrGroupInUse)
	must(t, m.Delete(t.Context(), id))
	must(t, m.RemoveGroup(t.Context(), spec))
	must(t, m.RemoveGroup(t.Context(), spec))
	must(t, m.Delete(t.Context(), id))
	devices, err := sweep.List(owner)
	must(t, err)
	if files, _ := os.ReadDir(dir); len(files)+len(devices) > 0 {
		t.Fatalf("left: %v and %v", files, devices)
	}
}

func TestSameNameCollidesOnlyOnOneNode(t *testing.T) {
	owner, _, spec := oneGroup(t)
	a, b := manager(t, owner, "a"), manager(t, owner, "b")
	first := ensure(t, a, spec)
	create(t, a)
	if second := ensure(t, b, spec); second.VGName == first.VGName || second.Volumes != 0 {
		t.Fatalf("node b got %+v beside %+v", second, first)
	}
	twin := spec
	twin.Name = "twin"
	_, err := b.EnsureGroup(t.Context(), twin)
	wantError(t, err, volumes.ErrConflict)
	must(t, b.RemoveGroup(t.Context(), twin))
	create(t, b)
}

func TestUnreadableGroupIsNotMadeAnew(t *testing.T) {
	owner, dir, spec := oneGroup(t)
	m := manager(t, owner, "worker")
	ensure(t, m, spec)
	id := create(t, m)
	must(t, m.Stage(t.Context(), id, filepath.Join(dir, "mount"), volumes.Access{}))
	must(t, m.Unstage(t.Context(), id, filepath.Join(dir, "mount")))
	files, err := filepath.Glob(filepath.Join(dir, "*.img"))
	must(t, err)
	must(t, disk.With(files[0], os.O_WRONLY|os.O_SYNC, func(f *os.File) error { _, err := f.Write(make([]byte, 8192)); return err }))

	m = manager(t, owner, "worker")
	if _, err := m.EnsureGroup(t.Context(), spec); err == nil || !strings.Contains(err.Error(), "left as it is") {
		t.Fatalf("got %v, want a refusal", err)
	}
	wantError(t, m.Delete(t.Context(), id), volumes.ErrNotLoaded)
	if m.RemoveGroup(t.Context(), spec) == nil {
		t.Fatal("the group was removed")
	}
}

func TestPoolsAreReadyOrSayWhyNot(t *testing.T) {
	owner, _, spec := oneGroup(t)
	spec.Pools = []volumes.Pool{{Name: "p", Size: 100 * mib}, {Name: "huge", Size: 2 * gib}}
	m := manager(t, owner, "worker")
	s := ensure(t, m, spec)
	if m.Activation() == volumes.ActivationLoop {
		if p := s.Pools[0]; p.Ready || p.Available != 0 || !strings.Contains(p.Cause, "device-mapper") {
			t.Fatalf("got %+v", p)
		}
		return
	}
	if p, huge := s.Pools[0], s.Pools[1]; !p.Ready || p.Size != 100*mib || p.Available != 148*mib || huge.Ready || !strings.Contains(huge.Cause, "no room") {
		t.Fatalf("got %+v", s)
	}
	spec.Pools = []volumes.Pool{{Name: "p", Percent: 100}}
	if s = ensure(t, m, spec); !s.Pools[0].Ready || s.Free != 0 {
		t.Fatalf("got %+v, want a pool that fills the group", s)
	}
	spec.Pools = nil
	if s = ensure(t, m, spec); s.Free != s.Size {
		t.Fatalf("got %+v, want an empty group", s)
	}
}

func TestEditThatCannotBeMadeCostsNoVolume(t *testing.T) {
	owner, dir, spec := oneGroup(t)
	small := filepath.Join(dir, "small")
	roottest.SmallDisk(t, owner, small, 128*mib)
	good := volumes.Device{Name: "a", Directory: small, Size: gib}
	spec.Devices = []volumes.Device{good}
	m := manager(t, owner, "worker")
	ensure(t, m, spec)
	id := create(t, m)
	const tooLarge = 16 << 40 // For a file on ext4.
	for _, spec.Devices = range [][]volumes.Device{
		{{Name: "a", Directory: small, Size: tooLarge}},
		{{Name: "b", Directory: small, Size: tooLarge}, good},
	} {
		m = manager(t, owner, "worker")
		_, err := m.EnsureGroup(t.Context(), spec)
		wantError(t, err, syscall.EFBIG)
		err = m.Validate(t.Context(), id, volumes.Access{})
		must(t, err)
	}
	must(t, m.Delete(t.Context(), id))
	must(t, m.RemoveGroup(t.Context(), spec))
	if files, _ := filepath.Glob(filepath.Join(small, "*.img")); len(files) > 0 {
		t.Fatalf("left: %v", files)
	}
}
