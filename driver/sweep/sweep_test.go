//go:build linux

package sweep_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/sweep"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

var must = roottest.Must

const mapper = roottest.Activation == volumes.ActivationDeviceMapper

// cluster gives a new owner a group, with a volume mounted at each filesystem's name. All use the same names.
func cluster(t *testing.T, filesystems ...filesystem.Type) (owner, dir string, m *volumes.Manager) {
	owner, dir = roottest.Sandbox(t)
	m, err := volumes.New(volumes.Options{Owner: owner, Node: "worker", Activation: roottest.Activation})
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	_, err = m.EnsureGroup(t.Context(), volumes.GroupSpec{
		Name: "g", VGName: "data", Devices: []volumes.Device{{Name: "a", Directory: dir, Size: roottest.GiB}}, Pools: []volumes.Pool{{Name: "p", Percent: 50}},
	})
	must(t, err)
	m.Ready()
	for _, fs := range filesystems {
		access := volumes.Access{Filesystem: fs}
		class := params.Class{Thin: mapper && fs == filesystem.Ext4, Groups: []params.Group{{Name: "g", Pool: "p"}}}
		v, err := m.Create(t.Context(), volumes.Request{Name: string(fs), Class: class, Access: access})
		must(t, err)
		must(t, m.Stage(t.Context(), v.ID, filepath.Join(dir, string(fs)), access))
	}
	return owner, dir, m
}

func list(t *testing.T, owner string) []string {
	paths, err := sweep.List(owner)
	must(t, err)
	slices.Sort(paths)
	return paths
}

// otherDriversGroup puts a volume group with a name of its own on a device, active where that can be.
func otherDriversGroup(t *testing.T, name, device string) {
	client, err := lvm.NewClient(mapper)
	must(t, err)
	g, err := client.Group(name, []string{device})
	must(t, err)
	must(t, g.Create(t.Context()))
	must(t, g.CreateThick(t.Context(), "v", []lvm.Run{{Device: device, Count: 1}}, nil))
	if mapper {
		must(t, g.Activate(t.Context(), "v"))
		must(t, os.RemoveAll("/dev/"+name))
	}
	must(t, client.Close())
}

func TestSweepRemovesAllOfOneOwnersAndNothingElse(t *testing.T) {
	stranger, strangerDir, strangers := cluster(t, filesystem.Ext4)
	must(t, os.WriteFile(filepath.Join(strangerDir, "ext4", "file"), []byte("kept"), 0o600))
	must(t, os.WriteFile(filepath.Join(strangerDir, "plain"), make([]byte, roottest.MiB), 0o600))
	untagged, err := loop.Attach("", disk.Span{Path: filepath.Join(strangerDir, "plain")}, false)
	must(t, err)
	t.Cleanup(func() { must(t, untagged.Detach(context.Background())) })
	before := list(t, stranger)

	owner, dir, _ := cluster(t, filesystem.Ext4, filesystem.XFS)
	spare, err := loop.AttachFile(owner, filepath.Join(dir, "spare"), 64*roottest.MiB)
	must(t, err)
	otherDriversGroup(t, "other"+owner, spare)
	var stacked []loop.Device
	for _, path := range list(t, owner) {
		if _, err := os.Stat(path); err == nil { // The kubelet's devices bear no mark of ours.
			d, err := loop.Attach("kubelet", disk.Span{Path: path}, true)
			must(t, err)
			stacked = append(stacked, d)
		}
	}
	for _, fs := range []string{"ext4", "xfs"} {
		must(t, filesystem.Freeze(filepath.Join(dir, fs)))
		must(t, unix.Unmount(filepath.Join(dir, fs), unix.MNT_DETACH))
	}
	must(t, os.RemoveAll(dir))

	path := os.Getenv("PATH")
	t.Setenv("PATH", "")
	must(t, sweep.Run(t.Context(), owner))
	must(t, sweep.Run(t.Context(), owner))
	t.Setenv("PATH", path)

	if left := list(t, owner); len(left) > 0 || len(stacked) < 4 || slices.ContainsFunc(stacked, loop.Device.Attached) {
		t.Fatalf("left: %v; stacked: %v", left, stacked)
	}
	if after := list(t, stranger); !slices.Equal(before, after) || !untagged.Attached() {
		t.Fatalf("the stranger's devices went from %v to %v, and the untagged one is attached: %t", before, after, untagged.Attached())
	}
	// A pending detach would show once the stranger lets go.
	must(t, strangers.Unstage(t.Context(), "g/ext4", filepath.Join(strangerDir, "ext4")))
	must(t, strangers.Stage(t.Context(), "g/ext4", filepath.Join(strangerDir, "ext4"), volumes.Access{}))
	if got, err := os.ReadFile(filepath.Join(strangerDir, "ext4", "file")); string(got) != "kept" {
		t.Fatalf("the stranger's file holds %q: %v", got, err)
	}
}

func TestSweepNamesWhatStaysInUse(t *testing.T) {
	owner, dir := roottest.Sandbox(t)
	device, err := loop.AttachFile(owner, filepath.Join(dir, "spare"), roottest.MiB)
	must(t, err)
	must(t, disk.With(device, os.O_RDONLY, func(*os.File) error {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := sweep.Run(ctx, owner); err == nil || !strings.Contains(err.Error(), device) {
			t.Errorf("got %v, want an error that names %s", err, device)
		}
		return nil
	}))
}

func TestEmptyOwnerIsRefused(t *testing.T) {
	if _, err := sweep.List(""); err == nil {
		t.Fatal("no error")
	}
}

func TestANotedDeviceIsSweptAfterItsFileIsDeleted(t *testing.T) {
	owner, dir := roottest.Sandbox(t)
	file := filepath.Join(dir, "volume")
	device, err := loop.EnsureFile("another-drivers", file, roottest.MiB)
	must(t, err)
	t.Cleanup(func() { must(t, device.Release()) })
	must(t, sweep.Note(dir))
	if !device.Attached() {
		t.Error("noting the device changed it")
	}
	must(t, os.Remove(file))

	must(t, sweep.Adopt(owner, dir))

	if got := list(t, owner); !slices.Equal(got, []string{device.Path}) {
		t.Errorf("the owner has %v, want %s", got, device.Path)
	}
}
