//go:build linux

package csi_test

import (
	"fmt"
	"os"
	"testing"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/sweep"
)

var data = marked("data", mib)

// filled makes a volume, mounts it and writes data.
func (d *driver) filled(c claim) claim {
	d.t.Helper()
	c = d.mount(d.create(c))
	d.write(c, data)
	return c
}

func TestDataOutlivesThePodAndFailedProbes(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 32 * mib})
	d.unmount(c)
	d.shim("blkid", "exit 2") // It says that there is no filesystem.
	d.shim("e2fsck", "exit 8")
	wantCode(t, d.stage(c), codes.Internal, "e2fsck")
	must(t, os.Remove(d.path("bin", "e2fsck")))
	d.wantData(d.mount(c), data)
	d.unmount(c)

	head := d.extents(c)
	must(t, disk.With(head.Path, os.O_WRONLY|unix.O_DIRECT|unix.O_SYNC, func(f *os.File) error {
		_, err := f.WriteAt(disk.Aligned(4096), head.Offset)
		return err
	}))
	wantCode(t, d.stage(c), codes.Internal, "will not be formatted")
	d.wantOnDisk("data", mib)
}

func TestUsedBlockVolumeIsNeverFormatted(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 32 * mib, fs: block})
	d.unmount(c)
	c.fs = "ext4"
	wantCode(t, d.stage(c), codes.Internal, "will not be formatted")
	d.wantOnDisk("data", mib)
}

func TestXFSAfterExt4IsEmpty(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	old := d.filled(claim{name: "old", size: 300 * mib, fs: "ext4"})
	place := d.extents(old)
	d.unmount(old)
	must(t, d.delete(old))
	c := d.mount(d.create(claim{name: "new", size: 300 * mib, fs: "xfs"}))
	entries, err := os.ReadDir(d.target(c))
	must(t, err)
	var fs unix.Statfs_t
	must(t, unix.Statfs(d.target(c), &fs))
	if d.extents(c) != place || len(entries) > 0 || fs.Type != unix.XFS_SUPER_MAGIC {
		t.Fatalf("got type %#x with %v at %v, want an empty xfs at %v", fs.Type, entries, d.extents(c), place)
	}
}

func TestSmallXFSMountsBesideItsCloneAndGrows(t *testing.T) {
	eachType(t, func(t *testing.T, d *driver, thin bool) {
		c := d.filled(claim{name: "v", size: 100 * mib, fs: "xfs", thin: thin})
		if c.size != 300*mib {
			t.Fatalf("the size is %d, want the 300 MiB that xfs needs", c.size)
		}
		d.wantData(d.mount(d.create(c.clone("clone"))), data)
		before := d.df(c)
		_, err := d.expand(c, 600*mib)
		must(t, err)
		if grown := d.df(c) - before; grown < 290*mib {
			t.Fatalf("df grew by %d, want about 300 MiB", grown)
		}
		d.wantData(c, data)

		other := c.clone("other")
		other.fs = "ext4"
		_, err = d.tryCreate(other)
		wantCode(t, err, codes.InvalidArgument, "holds xfs")
	})
}

func TestFiveClaimsRaceForRoomForThree(t *testing.T) {
	t.Parallel()
	d := start(t, 10*gib)
	var results []<-chan error
	for i := range 5 {
		results = append(results, background(func() error { _, err := d.tryCreate(claim{name: fmt.Sprint("v", i), size: 3 * gib}); return err }))
	}
	refused := 0
	for _, result := range results {
		if err := <-result; err != nil {
			wantCode(t, err, codes.ResourceExhausted, "3072 MiB are needed")
			refused++
		}
	}
	if d.wantInLVM(3); refused != 2 {
		t.Fatalf("%d were refused, want 2", refused)
	}
}

// fragment fills a group of 128 MiB with six volumes, and deletes three that are not neighbours.
func (d *driver) fragment() {
	d.t.Helper()
	for i := range 6 {
		d.create(claim{name: fmt.Sprint("piece", i), size: 20 * mib})
	}
	for _, v := range d.inLVM() {
		if (v.Segments[0].Offset-8*mib)/(20*mib)%2 == 1 {
			must(d.t, d.delete(claim{id: "g/" + v.Name}))
		}
	}
}

func TestContiguousClaimIsRefusedRoomInPieces(t *testing.T) {
	t.Parallel()
	d := start(t, 128*mib)
	d.fragment()
	c := claim{name: "v", size: 40 * mib, contiguous: true}
	if available, largest := d.capacity(c); available != 60*mib || largest != 20*mib {
		t.Fatalf("%d are available and %d fit, want 60 and 20 MiB", available, largest)
	}
	_, err := d.tryCreate(c)
	wantCode(t, err, codes.ResourceExhausted, "in pieces of at most 20 MiB")
}

func TestOtherNodesWorkIsTurnedAway(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	_, err := d.tryCreate(claim{size: mib, id: "elsewhere/v"}.clone("clone"))
	wantCode(t, err, codes.ResourceExhausted, "is not on node worker")
	wantCode(t, d.delete(claim{id: "elsewhere/v"}), codes.Unavailable, "not loaded")

	r := claim{name: "v", size: mib}.request()
	r.AccessibilityRequirements = &spec.TopologyRequirement{Requisite: []*spec.Topology{{Segments: map[string]string{"topology.kubernetes.io/zone": "b"}}}}
	_, err = d.CreateVolume(t.Context(), r)
	wantCode(t, err, codes.ResourceExhausted, "outside the required topology")

	d.Groups = nil
	d.restart()
	_, err = d.tryCreate(claim{name: "v", size: mib})
	wantCode(t, err, codes.ResourceExhausted, "none of the class's groups")
}

func TestRestartsKeepTheData(t *testing.T) {
	eachType(t, func(t *testing.T, d *driver, thin bool) {
		c := d.filled(claim{name: "v", size: 32 * mib, thin: thin})
		devices, err := sweep.List(d.Owner)
		must(t, err)
		// The driver alone; a kind node, which keeps its devices; and the host, which keeps nothing.
		for depth := range 3 {
			d.kill()
			if depth >= 1 {
				roottest.UnmountAll(t, d.Dir)
			}
			if depth >= 2 {
				must(t, sweep.Run(t.Context(), d.Owner))
			}
			d.restart()
			// The kubelet may believe that the volume is still staged.
			must(t, d.publish(c, d.target(c), false))
			d.wantData(c, data)
			now, err := sweep.List(d.Owner)
			must(t, err)
			if len(now) != len(devices) {
				t.Fatalf("restart %d left the devices %v, want as many as %v", depth, now, devices)
			}
		}
	})
}

func TestKubeletsForgottenLoopDeviceDoesNotPinAVolume(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 8 * mib, fs: block})
	var stat unix.Stat_t
	must(t, unix.Stat(d.target(c), &stat))
	node := disk.Device{Path: "/dev/plimsoll-test-" + d.Owner, Number: stat.Rdev}
	must(t, node.MakeNode())
	kubelets, err := loop.Attach("kubelet", disk.Span{Path: node.Path}, false)
	must(t, os.Remove(node.Path))
	must(t, err)
	roottest.UnmountAll(t, d.Dir)
	d.restart()
	if must(t, d.delete(c)); kubelets.Attached() {
		t.Fatal("the stacked device is still attached")
	}
	d.wantInLVM(0)
}

func TestVanishedVolumeIsAnErrorAndShowsInNoOther(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 8 * mib, fs: block})
	place := d.extents(c)
	d.unmount(c)
	d.vanish(c)
	wantCode(t, d.stage(c), codes.NotFound, "vanished")
	_, err := d.tryCreate(c)
	wantCode(t, err, codes.NotFound, "vanished")
	d.restart()
	wantCode(t, d.stage(c), codes.NotFound, "")
	d.wantInLVM(0)
	must(t, d.delete(c))

	next := d.mount(d.create(claim{name: "next", size: 8 * mib, fs: block}))
	if d.wantData(next, make([]byte, next.size)); d.extents(next) != place {
		t.Fatal("the next volume is on other extents")
	}
}

func TestMountedVolumeIsNotDeleted(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	for _, fs := range []string{"ext4", block} {
		c := d.filled(claim{name: fs, size: 16 * mib, fs: fs})
		wantCode(t, d.delete(c), codes.FailedPrecondition, "is mounted at")
		d.wantData(c, data)
	}
}
