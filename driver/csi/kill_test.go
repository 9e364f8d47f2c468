//go:build linux

package csi_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
)

func TestKilledCreateMakesOneVolume(t *testing.T) {
	eachType(t, func(_ *testing.T, d *driver, thin bool) {
		// With no arguments it is LVM's shell, whose answer must not reach the server.
		const commit = `if [ $# = 0 ]; then head -n 1 | $real 3>/dev/null; else $real "$@"; fi`
		for i, script := range []string{"", commit} { // Before the commit, and after it.
			d.restart()
			c := claim{name: fmt.Sprint("v", i), size: 8 * mib, thin: thin}
			d.killIn("lvm", script, func() error { _, err := d.tryCreate(c); return err })
			d.create(c)
			d.wantInLVM(i + 1)
		}
	})
}

func TestKilledBurstLeaksNothing(t *testing.T) {
	eachType(t, func(_ *testing.T, d *driver, thin bool) {
		const n = 6
		var results []<-chan error
		for i := range n {
			results = append(results, background(func() error {
				_, err := d.tryCreate(claim{name: fmt.Sprint("v", i), size: 8 * mib, thin: thin})
				return err
			}))
		}
		d.await("some are made", func() bool { return strings.Count(d.log(), "CreateVolume") >= 2 })
		d.kill()
		for _, result := range results {
			<-result //nolint:errcheck // The call was cut off, so it may end either way.
		}
		d.restart()
		var c claim
		for i := range n {
			c = d.create(claim{name: fmt.Sprint("v", i), size: 8 * mib, fs: block, thin: thin})
		}
		d.wantInLVM(n)
		d.wantData(d.filled(c), data)
	})
}

func TestKilledFormatIsDoneAgain(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.create(claim{name: "v", size: 32 * mib})
	// The superblock is there, and the tables after it are not.
	const half = `$real "$@"; for device; do :; done; dd if=/dev/zero of=$device bs=4k seek=1 count=255 conv=fsync`
	d.killIn("mkfs.ext4", half, func() error { return d.stage(c) })
	d.write(d.mount(c), data)
	d.unmount(c)
	// Once it is formatted, a kill before the mount must not lead to another format.
	d.killIn("mount", "", func() error { return d.stage(c) })
	d.wantData(d.mount(c), data)
}

// frozen reports whether the claim's filesystem is frozen, and leaves it so.
func (d *driver) frozen(c claim) bool {
	d.t.Helper()
	err := filesystem.Freeze(d.target(c))
	if errors.Is(err, unix.EBUSY) {
		return true
	}
	must(d.t, errors.Join(err, filesystem.Thaw(d.target(c))))
	return false
}

// killInCopy kills the server while it holds the claim still for a snapshot.
func (d *driver) killInCopy(c claim) {
	d.t.Helper()
	d.StopAt = "msg=copying"
	d.restart()
	result := background(func() error { _, err := d.trySnapshot(c, "s"); return err })
	d.awaitStop(1)
	d.kill()
	if <-result == nil {
		d.t.Fatal("the call outlived the server")
	}
	d.StopAt = ""
}

func TestKilledCopyLeavesNothingFrozenOrHalfMade(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 32 * mib})
	if d.killInCopy(c); !d.frozen(c) {
		t.Fatal("the filesystem was not frozen for the copy")
	}
	d.wantInLVM(2)
	if d.restart(); d.frozen(c) {
		t.Fatal("the filesystem is still frozen")
	}
	d.await("the half-made snapshot is gone", func() bool { return len(d.inLVM()) == 1 })
	d.wantData(d.mount(d.create(c.restored("restored", d.snapshot(c, "s")))), data)
}

func TestKilledWipeResumesUnasked(t *testing.T) {
	eachType(t, func(t *testing.T, d *driver, thin bool) {
		d.StopAt = wire.LogWipePass
		d.restart()
		c := d.secret(claim{name: "v", size: 8 * mib, thin: thin, cleanup: params.RandomFillThreePass})
		result := background(func() error { return d.delete(c) })
		d.awaitStop(1)
		d.kill()
		<-result //nolint:errcheck // The call was cut off, so it may end either way.
		d.StopAt = ""
		d.restart()
		d.await("the wipe ends", func() bool { return len(d.inLVM()) == 0 })
		if d.wantPasses(3); !strings.Contains(d.log(), wire.LogWipeResumed) {
			t.Fatal("no resumed wipe was logged")
		}
		d.wantOnDisk("secret", 0)
		must(t, d.delete(c))
	})
}

func TestWipeKilledBeforeItsFirstSyncMakesEveryPass(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.secret(claim{name: "v", size: 8 * mib, cleanup: params.RandomFillSinglePass})
	// The deletion is recorded, and the marker is still on the disk.
	d.killIn("lvm", `$real "$@"`, func() error { return d.delete(c) })
	d.await("the wipe ends", func() bool { return len(d.inLVM()) == 0 })
	d.wantPasses(1)
	d.wantOnDisk("secret", 0)
}

// wipeBegun deletes a Thick claim in the background, and returns once its first bytes are overwritten.
func (d *driver) wipeBegun(c claim) <-chan error {
	head := d.extents(c)
	head.Size = 4096
	before := d.read(head, unix.O_DIRECT)
	result := background(func() error { return d.delete(c) })
	d.await("the wipe begins", func() bool { return !bytes.Equal(d.read(head, unix.O_DIRECT), before) })
	return result
}

func TestWipeKilledInsideAPassResumes(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	d.StopAt = wire.LogWipePass // However late the kill is, the volume is still there.
	d.restart()
	result := d.wipeBegun(d.secret(claim{name: "v", size: 64 * mib, cleanup: params.RandomFillSinglePass}))
	d.kill()
	<-result //nolint:errcheck // The call was cut off, so it may end either way.
	d.wantInLVM(1)
	d.StopAt = ""
	d.restart()
	d.await("the wipe ends", func() bool { return len(d.inLVM()) == 0 })
	d.wantOnDisk("secret", 0)
}

func TestWipeHoldsUpNoCreate(t *testing.T) {
	d := start(t, 8*gib)
	result := d.wipeBegun(d.create(claim{name: "v", size: 4 * gib, cleanup: params.RandomFillThreePass}))
	d.create(claim{name: "other", size: mib})
	if d.kill(); <-result == nil {
		t.Fatal("the new volume came only after 12 GiB were written")
	}
}
