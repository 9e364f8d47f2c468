//go:build linux

package csi_test

import (
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/tools"
)

func TestNodeRestartInACopyLeavesNothingFrozen(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 32 * mib})
	d.killInCopy(c)
	roottest.UnmountAll(t, d.Dir)
	if d.restart(); d.frozen(d.mount(c)) {
		t.Fatal("the filesystem is still frozen")
	}
	d.wantData(c, data)
}

func TestKilledGrowthTakesNoWriteAndIsRepaired(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	d.withoutResourceCapability()
	c := d.filled(claim{name: "v", size: 32 * mib})
	// This is damage that e2fsck -p leaves to a person.
	const half = `debugfs -w -R "clri <7>" $1; debugfs -w -R "ssv state 2" $1`
	d.killIn("resize2fs", half, func() error { _, err := d.expand(c, 128*mib); return err })
	if err := os.WriteFile(d.file(c), data, 0o600); !errors.Is(err, unix.EROFS) {
		t.Fatalf("a write to the bare target gave %v", err)
	}
	for _, c := range []claim{d.create(c.clone("clone")), c} {
		if d.wantData(d.mount(c), data); d.df(c) < 100*mib {
			t.Fatalf("df shows %d for %s, want about 128 MiB", d.df(c), c.name)
		}
		d.unmount(c)
	}
	for _, v := range d.inLVM() {
		if slices.Contains(v.Tags, "growing") {
			t.Fatalf("%s is still tagged as growing", v.Name)
		}
	}
}

// withoutResourceCapability restarts the server so that it cannot grow a mounted ext4.
func (d *driver) withoutResourceCapability() {
	d.Restricted = true
	d.restart()
}

func TestVolumeIsWipedOnAFullDisk(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	d.kill()
	roottest.SmallDisk(t, d.Owner, d.path("files"), 48*mib)
	d.Groups[0].VGName = "small"
	d.restart()
	c := d.mount(d.create(claim{name: "v", size: 512 * mib, fs: block, cleanup: params.RandomFillThreePass}))
	d.write(c, marked("secret", 2*mib))
	d.unmount(c)
	filler, err := os.Create(d.path("files", "filler"))
	must(t, err)
	for at := int64(0); err == nil; at += 4096 {
		err = unix.Fallocate(int(filler.Fd()), 0, at, 4096)
	}
	if must(t, filler.Close()); !errors.Is(err, unix.ENOSPC) {
		t.Fatal(err)
	}
	must(t, d.delete(c))
	d.wantPasses(3)
	d.wantInLVM(0)
	d.wantOnDisk("secret", 0)
}

func (d *driver) vanish(c claim) {
	d.t.Helper()
	must(d.t, tools.Run(d.t.Context(), []string{"remove-lv", "--dir", d.path("files"), "--name", c.name}, io.Discard))
}

func TestVanishedVolumeIsStillWiped(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.secret(claim{name: "v", size: 4 * mib, cleanup: params.RandomFillSinglePass})
	place := d.extents(c)
	d.vanish(c)
	if d.stage(c) == nil {
		t.Fatal("the vanished volume was staged")
	}
	must(t, d.delete(c))
	d.wantPasses(1)
	if left, err := disk.Data(place); err != nil || len(left) > 0 {
		t.Fatalf("its extents hold %v, %v", left, err)
	}
}
