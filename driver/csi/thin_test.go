//go:build linux && dm

package csi_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

func TestFullPoolKeepsSyncedDataAndDeletes(t *testing.T) {
	t.Parallel()
	d := start(t, gib, volumes.Pool{Name: "p", Size: 16 * mib})
	kept := d.filled(claim{name: "kept", size: 4 * mib, fs: block, thin: true})
	hog := d.mount(d.create(claim{name: "hog", size: 20 * mib, fs: block, thin: true, cleanup: params.RandomFillSinglePass}))
	if disk.With(d.target(hog), os.O_WRONLY|unix.O_DIRECT, func(f *os.File) error { _, err := f.Write(disk.Aligned(int(hog.size))); return err }) == nil {
		t.Fatal("a pool of 16 MiB took 20")
	}
	d.unmount(kept)
	d.wantData(d.mount(kept), data)
	d.unmount(hog)
	must(t, d.delete(hog))
	d.wantInLVM(1)
	d.wantOnDisk("data", mib)
}

func TestResumedThinWipeStartsAgainForBlocksThatBecameItsOwn(t *testing.T) {
	t.Parallel()
	d := startThin(t)
	d.StopAt = wire.LogWipePass
	d.restart()
	c := d.secret(claim{name: "v", size: 4 * mib, thin: true, cleanup: params.RandomFillSinglePass})
	clone := d.mount(d.create(c.clone("clone")))
	result := background(func() error { return d.delete(c) })
	d.awaitStop(1) // The pass had nothing to write, as every block is shared.
	d.kill()
	<-result //nolint:errcheck // The call was cut off, so it may end either way.
	d.write(clone, marked("new", 4*mib))
	d.restart()
	d.awaitStop(2)
	d.wantOnDisk("secret", 0) // Overwritten in place: nothing has been discarded yet.
	d.proceed()
	d.await("the wipe ends", func() bool { return len(d.inLVM()) == 1 })
	d.wantOnDisk("new", 4*mib)
}

func TestSharedBlocksKeepACleanupThatWasRaisedAfterTheClone(t *testing.T) {
	t.Parallel()
	d := startThin(t)
	c := d.secret(claim{name: "v", size: 4 * mib, thin: true})
	clone := d.create(c.clone("clone"))
	stranger := d.create(claim{name: "stranger", size: 4 * mib, thin: true})
	d.Classes = map[string]params.Cleanup{"class": params.RandomFillSinglePass}
	d.restart()
	must(t, d.delete(c))
	d.Classes = nil
	d.restart()
	must(t, d.delete(stranger))
	d.wantPasses(1)
	must(t, d.delete(clone))
	d.wantPasses(2)
	d.wantOnDisk("secret", 0)
}

func TestSharedBlocksGetAPassWhenBothOwnersAreDeletedAtOnce(t *testing.T) {
	t.Parallel()
	d := startThin(t)
	c := d.secret(claim{name: "v", size: 4 * mib, thin: true})
	clone := c.clone("clone")
	clone.class = "other"
	clone = d.create(clone)
	d.Classes = map[string]params.Cleanup{"class": params.RandomFillSinglePass}
	d.restart()
	// The origin has seen that its blocks are shared, and has not yet told the clone.
	d.shim("thin_dump", `$real "$@" && touch reached && until [ -e go ]; do sleep 0.1; done`)
	first := background(func() error { return d.delete(c) })
	d.await("the pool's map is read", func() bool { return os.Remove(d.path("reached")) == nil })
	second := background(func() error { return d.delete(clone) })
	d.await("the clone's deletion begins", func() bool {
		return !slices.ContainsFunc(d.inLVM(), func(v wire.Volume) bool { return !slices.Contains(v.Tags, "state=deleting") })
	})
	must(t, os.WriteFile(d.path("go"), nil, 0o600))
	must(t, errors.Join(<-first, <-second))
	d.wantPasses(2)
	d.wantOnDisk("secret", 0)
}
