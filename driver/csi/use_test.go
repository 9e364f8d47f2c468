//go:build linux

package csi_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"

	"github.com/plimsoll/plimsoll/driver/filesystem"
)

func TestExpandTo203Mi(t *testing.T) {
	eachType(t, func(t *testing.T, d *driver, thin bool) {
		for _, fs := range []string{"ext4", block} {
			c := d.filled(claim{name: fs, size: 64 * mib, fs: fs, thin: thin, options: []string{"noatime"}})
			d.create(claim{name: fs + "-neighbour", size: 64 * mib, thin: thin})
			before := d.df(c)
			size, err := d.expand(c, 203*mib)
			must(t, err)
			if grown := d.df(c) - before; size != 204*mib || grown < 125*mib {
				t.Fatalf("%s has %d bytes, and its pod sees %d more; want 204 MiB, and about 140 more", fs, size, grown)
			}
			d.wantData(c, data)
			var mounted unix.Statfs_t
			if must(t, unix.Statfs(d.target(c), &mounted)); fs != block && mounted.Flags&unix.ST_NOATIME == 0 {
				t.Fatal("the mount lost noatime")
			}
			_, err = d.expand(c, 8*gib)
			wantCode(t, err, codes.FailedPrecondition, "no room")
		}
	})
}

func TestExt4InUseGrowsNowOrAtItsNextMount(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 32 * mib})
	// A running container has a mount of its own, which the driver does not see.
	container, err := unix.OpenTree(unix.AT_FDCWD, d.target(c), unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	must(t, err)
	_, err = d.expand(c, 128*mib)
	must(t, unix.Close(container))
	if d.wantData(c, data); !filesystem.Ext4.GrowsMounted() {
		wantCode(t, err, codes.FailedPrecondition, "when it is next mounted")
		d.unmount(c)
		err = nil
		d.wantData(d.mount(c), data)
	}
	if must(t, err); d.df(c) < 100*mib {
		t.Fatalf("df shows %d, want about 128 MiB", d.df(c))
	}
}

func TestSnapshotHoldsItsMomentAndOutlivesItsSource(t *testing.T) {
	eachType(t, func(t *testing.T, d *driver, thin bool) {
		for _, fs := range []string{"ext4", block} {
			c := d.filled(claim{name: fs, size: 32 * mib, fs: fs, thin: thin})
			snapshot := d.snapshot(c, "snapshot-"+fs)
			later := marked("later", mib)
			d.write(c, later)
			d.wantData(d.mount(d.create(c.clone(fs+"-clone"))), later)
			d.unmount(c)
			must(t, d.delete(c))

			c.size = 64 * mib
			restored := d.mount(d.create(c.restored(fs+"-restored", snapshot)))
			d.deleteSnapshot(snapshot)
			if d.wantData(restored, data); d.df(restored) < 50*mib {
				t.Fatalf("the restored %s has %d bytes, want about 64 MiB", fs, d.df(restored))
			}
		}
	})
}

func TestReadOnlyRefusesWritesAndStatsCountThem(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	for _, fs := range []string{"ext4", block} {
		c := d.filled(claim{name: fs, size: 32 * mib, fs: fs})
		reader := claim{name: fs + "-reader", fs: fs}
		must(t, d.publish(c, d.target(reader), true))
		if err := os.WriteFile(d.file(reader), data, 0o600); !errors.Is(err, unix.EROFS) && !errors.Is(err, os.ErrPermission) {
			t.Fatalf("a write to the read-only %s gave %v", fs, err)
		}
		d.wantData(reader, data)
		wantCode(t, d.publish(c, d.target(reader), false), codes.AlreadyExists, "read-only true")

		stats, err := d.NodeGetVolumeStats(t.Context(), &spec.NodeGetVolumeStatsRequest{VolumeId: c.id, VolumePath: d.target(reader)})
		must(t, err)
		if use := stats.GetUsage()[0]; use.GetTotal() != d.df(c) || fs != block && use.GetUsed() < mib {
			t.Fatalf("the usage of %s is %v", fs, use)
		}
		must(t, filesystem.Unmount(d.target(reader)))
		d.unmount(c)
		must(t, d.delete(c))
	}
}

func TestCreateIsOneCommand(t *testing.T) {
	eachType(t, func(t *testing.T, d *driver, thin bool) {
		// With no arguments it is LVM's shell.
		d.shim("lvm", `[ $# = 0 ] || { echo $1 >>commands; exec $real "$@"; }
while read -r verb rest; do echo $verb >>commands; echo $verb $rest; done | $real`)
		d.create(d.create(claim{name: "v", size: 32 * mib, thin: thin}))
		if commands, _ := os.ReadFile(d.path("commands")); string(commands) != "lvcreate\n" {
			t.Fatalf("a create and its repeat ran %q", commands)
		}
	})
}

func TestAnyNameIsSafeAndBadRequestsAreRefused(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	names := []string{"-f", "a/b", "a b,c", "snapshot", "x_tdata", "..", "é", strings.Repeat("n", 128)}
	for _, name := range names {
		d.create(claim{name: name, size: mib})
	}
	d.wantInLVM(len(names))
	for code, c := range map[codes.Code]claim{
		codes.InvalidArgument: {name: "v", fs: "btrfs"},
		codes.OutOfRange:      {name: "v", size: 1<<63 - 1},
		codes.AlreadyExists:   {name: "-f", size: 64 * mib},
	} {
		_, err := d.tryCreate(c)
		wantCode(t, err, code, "")
	}
	r := claim{name: "v"}.request()
	r.VolumeCapabilities[0].AccessMode.Mode = spec.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER
	_, err := d.CreateVolume(t.Context(), r)
	wantCode(t, err, codes.InvalidArgument, "ReadWriteOnce")
}

// twice makes the same call twice at once, as a sidecar does after a timeout.
func twice(call func() error) error {
	other := background(call)
	return errors.Join(call(), <-other)
}

func TestEveryCallIsSafeBesideItselfAndOthers(t *testing.T) {
	eachType(t, func(t *testing.T, d *driver, thin bool) {
		before, _ := d.capacity(claim{thin: thin})
		var results []<-chan error
		for i := range 3 {
			c := claim{name: fmt.Sprint("v", i), size: 8 * mib, thin: thin, cleanup: "RandomFillSinglePass"}
			c.id = "g/" + c.name
			results = append(results, background(func() error { return d.life(c) }))
		}
		for _, result := range results {
			must(t, <-result)
		}
		d.wantInLVM(0)
		if after, _ := d.capacity(claim{thin: thin}); after != before {
			t.Fatalf("the capacity went from %d to %d", before, after)
		}
	})
}

func (d *driver) life(c claim) error {
	for _, step := range []func() error{
		func() error { _, err := d.tryCreate(c); return err },
		func() error { return d.stage(c) },
		func() error { return d.publish(c, d.target(c), false) },
		func() error { return os.WriteFile(d.file(c), []byte(c.name), 0o600) },
		func() error { _, err := d.tryCreate(c.clone(c.name + "-clone")); return err },
		func() error { _, err := d.expand(c, 16*mib); return err },
		func() error {
			if got, err := os.ReadFile(d.file(c)); string(got) != c.name {
				return errors.Join(fmt.Errorf("%s holds %q", c.name, got), err)
			}
			return nil
		},
		func() error { return d.tryUnmount(c) },
		func() error { return errors.Join(d.delete(c), d.delete(claim{id: c.id + "-clone"})) },
	} {
		if err := twice(step); err != nil {
			return err
		}
	}
	return nil
}

// BenchmarkCreate gives the time of one CreateVolume in a group that already has so many volumes.
func BenchmarkCreate(b *testing.B) {
	for _, held := range []int{0, 333} {
		b.Run(fmt.Sprint("held=", held), func(b *testing.B) {
			d := start(b, 16*gib)
			n := 0
			next := func() { n++; d.create(claim{name: fmt.Sprintf("pvc-%036d", n), size: 8 * mib}) }
			for range held {
				next()
			}
			for b.Loop() {
				next()
			}
		})
	}
}
