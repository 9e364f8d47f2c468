//go:build linux

package csi_test

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

// Device-mapper holds back writes to a Thick source, so there it is a Thin source that is copied while it runs.
func TestCopyOfABlockVolumeThatChangedMeanwhileIsRefused(t *testing.T) {
	t.Parallel()
	thin := roottest.Activation == volumes.ActivationDeviceMapper
	later := disk.Aligned(int(mib))
	copy(later, marked("later", mib))
	write := func(f *os.File) error { _, err := f.WriteAt(later, 0); return err }
	for name, c := range map[string]struct {
		flag     int
		change   func(*os.File) error
		want     []byte
		snapshot bool
	}{
		"direct write, snapshot": {unix.O_DIRECT, write, later, true},
		"direct write, clone":    {unix.O_DIRECT, write, later, false},
		"buffered write, clone":  {0, write, later, false},
		"discard, clone":         {0, func(f *os.File) error { return disk.Device{Path: f.Name()}.Discard() }, make([]byte, mib), false},
	} {
		if thin && c.snapshot { // That is LVM's own snapshot, and no copy.
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var d *driver
			if thin {
				d = startThin(t)
			} else {
				d = start(t, gib)
			}
			d.StopAt = "msg=copying"
			d.restart()
			source := d.filled(claim{name: "v", size: 8 * mib, fs: block, thin: thin})
			pod, err := os.OpenFile(d.file(source), os.O_WRONLY|c.flag, 0)
			must(t, err)
			defer func() { must(t, pod.Close()) }()
			target := source.clone("copy")
			target.thin = false
			var snapshot string
			attempt := func() (err error) {
				if c.snapshot {
					snapshot, err = d.trySnapshot(source, "s")
				} else {
					_, err = d.tryCreate(target)
				}
				return err
			}
			result := background(attempt)
			d.awaitStop(1)
			err = c.change(pod)
			d.proceed()
			must(t, err)
			wantCode(t, <-result, codes.FailedPrecondition, "written to during the copy")
			d.wantInLVM(1)

			d.StopAt = ""
			d.restart()
			if must(t, attempt()); c.snapshot {
				target = source.restored("copy", snapshot)
			}
			d.wantData(d.mount(d.create(target)), c.want)
		})
	}
}

func TestSnapshotOfABusyBlockVolumeIsOfOneMoment(t *testing.T) {
	t.Parallel()
	const size, sector = 64 * mib, 4096
	d := start(t, gib)
	c := d.mount(d.create(claim{name: "v", size: size, fs: block}))
	d.write(c, marked("data", size))
	pod, err := os.OpenFile(d.file(c), os.O_WRONLY|unix.O_DIRECT, 0)
	must(t, err)
	buffer := disk.Aligned(sector)
	count := func(n uint64) error {
		binary.BigEndian.PutUint64(buffer, n)
		_, first := pod.WriteAt(buffer, 0)
		_, last := pod.WriteAt(buffer, size-sector)
		return errors.Join(first, last)
	}
	must(t, count(0))
	writing, stop := context.WithCancel(t.Context())
	writer := background(func() (err error) {
		for n := uint64(1); err == nil && writing.Err() == nil; n++ {
			err = count(n)
		}
		return errors.Join(err, pod.Close())
	})
	snapshot, err := d.trySnapshot(c, "s")
	stop()
	if must(t, <-writer); err != nil {
		wantCode(t, err, codes.FailedPrecondition, "written to during the copy")
		snapshot = d.snapshot(c, "s")
	}
	got := d.read(disk.Span{Path: d.file(d.mount(d.create(c.restored("restored", snapshot)))), Size: size}, 0)
	if first, last := binary.BigEndian.Uint64(got), binary.BigEndian.Uint64(got[size-sector:]); first != last && first != last+1 {
		t.Fatalf("the first block has %d and the last %d, which the volume never held together", first, last)
	}
}

func TestWipeOfAFailedCopyDoesNotHoldItsSource(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 8 * mib, fs: block, cleanup: params.RandomFillSinglePass})
	// The copy cannot be recorded as whole, and its wipe waits at the end of the pass.
	d.shim("lvm", `case "$*" in
		lvchange*passes=1*) touch wiping; while [ -e wiping ]; do sleep 0.1; done;;
		lvchange*state=deleting*) ;;
		lvchange*state=partial*) exit 5;;
	esac; exec $real "$@"`)
	result := background(func() error { _, err := d.trySnapshot(c, "s"); return err })
	d.await("the copy is being wiped", func() bool { _, err := os.Stat(d.path("wiping")); return err == nil })
	d.wantUnlocked(c)
	must(t, os.Remove(d.path("wiping")))
	wantCode(t, <-result, codes.Internal, "")
	d.wantInLVM(1)
}
