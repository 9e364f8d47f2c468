//go:build linux

package csi_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"

	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/naming"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
)

// secret makes a block volume that is full of the marker "secret", and unmounts it.
func (d *driver) secret(c claim) claim {
	d.t.Helper()
	c.fs = block
	c = d.mount(d.create(c))
	d.write(c, marked("secret", c.size))
	d.unmount(c)
	d.wantOnDisk("secret", c.size)
	return c
}

// written returns the kernel's counts of bytes written to the group's device, and of flushes.
func (d *driver) written() (size, flushes int64) {
	d.t.Helper()
	all, err := loop.List()
	must(d.t, err)
	for _, l := range all {
		if strings.HasPrefix(l.Tag, naming.Prefix(d.Owner)) && l.Offset == 0 {
			text, err := os.ReadFile(filepath.Join("/sys/block", filepath.Base(l.Path), "stat"))
			must(d.t, err)
			fields := strings.Fields(string(text))
			size, _ = strconv.ParseInt(fields[6], 10, 64)
			flushes, _ = strconv.ParseInt(fields[15], 10, 64)
		}
	}
	return size * 512, flushes
}

func (d *driver) wantPasses(n int) {
	d.t.Helper()
	if got := strings.Count(d.log(), wire.LogWipePass); got != n {
		d.t.Fatalf("%d passes were logged, want %d", got, n)
	}
}

func TestEveryCleanupHidesTheOldBytes(t *testing.T) {
	eachType(t, func(t *testing.T, d *driver, thin bool) {
		for _, cleanup := range []params.Cleanup{params.None, params.Discard, params.RandomFillSinglePass, params.RandomFillThreePass} {
			if thin && cleanup == params.Discard {
				continue
			}
			c := claim{name: "v", size: 4 * mib, fs: block, thin: thin, cleanup: cleanup}
			must(t, d.delete(d.secret(c)))
			d.wantOnDisk("secret", 0)
			c.cleanup = params.None
			c = d.mount(d.create(c))
			d.write(c, make([]byte, 512)) // This maps a thin block.
			d.wantData(c, make([]byte, c.size))
			d.unmount(c)
			must(t, d.delete(c))
		}
		d.wantPasses(4)
	})
}

func TestThreePassesDifferAndEachIsSynced(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	d.StopAt = wire.LogWipePass
	d.restart()
	c := d.secret(claim{name: "v", size: 8 * mib, cleanup: params.RandomFillThreePass})
	place := d.extents(c)
	seen := map[string]bool{}
	size, flushes := d.written()
	result := background(func() error { return d.delete(c) })
	for pass := 1; pass <= 3; pass++ {
		d.awaitStop(pass)
		d.wantInLVM(1)
		d.wantOnDisk("secret", 0)
		nowSize, nowFlushes := d.written()
		if nowSize-size < c.size || nowFlushes == flushes {
			t.Fatalf("pass %d wrote %d bytes with %d flushes", pass, nowSize-size, nowFlushes-flushes)
		}
		size, flushes = nowSize, nowFlushes
		content := d.read(place, unix.O_DIRECT)
		for at := 0; at < len(content); at += 512 {
			head := string(content[at : at+16])
			if seen[head] {
				t.Fatalf("pass %d repeats earlier bytes at %d", pass, at)
			}
			seen[head] = true
		}
		d.proceed()
	}
	must(t, <-result)
	d.wantInLVM(0)
}

func TestStrongerOfStoredAndPresentCleanupIsUsed(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	strong := d.create(claim{name: "strong", size: mib, cleanup: params.RandomFillThreePass})
	weak := d.create(claim{name: "weak", size: mib})
	snapshot := d.snapshot(strong, "s")
	d.Classes = map[string]params.Cleanup{"class": params.RandomFillSinglePass}
	d.restart()
	must(t, d.delete(weak))
	d.wantPasses(1)
	must(t, d.delete(strong))
	d.wantPasses(4)
	d.deleteSnapshot(snapshot)
	d.wantPasses(7)
}

func TestWipeOutlastsItsCall(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.secret(claim{name: "v", size: 8 * mib, cleanup: params.RandomFillThreePass})
	// The call is given up while the wipe is about to begin.
	d.shim("lvm", `[ $1 = lvchange ] && [ ! -e go ] && touch reached && until [ -e go ]; do sleep 0.05; done; exec $real "$@"`)
	ctx, giveUp := context.WithCancel(t.Context())
	result := background(func() error { _, err := d.DeleteVolume(ctx, &spec.DeleteVolumeRequest{VolumeId: c.id}); return err })
	d.await("the deletion begins", func() bool { return os.Remove(d.path("reached")) == nil })
	giveUp()
	wantCode(t, <-result, codes.Canceled, "")
	must(t, os.WriteFile(d.path("go"), nil, 0o600))
	d.await("the wipe ends", func() bool { return len(d.inLVM()) == 0 })
	d.wantPasses(3)
	d.wantOnDisk("secret", 0)
}
