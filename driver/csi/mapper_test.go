//go:build linux && dm

package csi_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/dm"
	"github.com/plimsoll/plimsoll/driver/naming"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

func TestThinCapacityIsThePoolsAndItsLimit(t *testing.T) {
	t.Parallel()
	d := start(t, gib, volumes.Pool{Name: "p", Size: 960 * mib, AllocationLimit: 200})
	c := claim{name: "v", size: 1200 * mib, thin: true}
	d.create(c)
	if available, largest := d.capacity(c); available != 720*mib || largest != available {
		t.Fatalf("%d are available and %d fit, want 720 MiB", available, largest)
	}
	c.name = "over"
	_, err := d.tryCreate(c)
	wantCode(t, err, codes.ResourceExhausted, "allocation limit")
}

// wantWiped checks that a deletion overwrites so many bytes, by the log and by the kernel's count.
func (d *driver) wantWiped(size int64, remove func()) {
	d.t.Helper()
	logged := len(d.log())
	before, _ := d.written()
	remove()
	after, _ := d.written()
	if !strings.Contains(d.log()[logged:], fmt.Sprintf("bytes=%d ", size)) || after-before < size || after-before > size+2*mib {
		d.t.Fatalf("%d bytes were written, want %d and some metadata", after-before, size)
	}
}

func TestThinWipeWritesOnlyBlocksThatTheVolumeAloneOwns(t *testing.T) {
	t.Parallel()
	d := startThin(t)
	c := d.mount(d.create(claim{name: "v", size: gib, fs: block, thin: true, cleanup: params.RandomFillSinglePass}))
	d.write(c, marked("shared", 8*mib))
	snapshot := d.snapshot(c, "s")
	d.write(c, marked("own", 3*mib))
	d.unmount(c)
	d.wantWiped(3*mib, func() { must(t, d.delete(c)) })
	d.wantOnDisk("own", 0)
	d.wantOnDisk("shared", 8*mib)

	// The last owner wipes the rest, though its own class asks for nothing.
	c.cleanup = params.None
	last := d.mount(d.create(c.restored("last", snapshot)))
	d.wantWiped(0, func() { d.deleteSnapshot(snapshot) })
	d.wantData(last, marked("shared", 8*mib))
	d.unmount(last)
	d.StopAt = wire.LogWipePass
	d.restart()
	result := background(func() error { return d.delete(last) })
	d.awaitStop(3)
	d.wantOnDisk("shared", 0) // Overwritten in place: nothing has been discarded yet.
	d.proceed()
	must(t, <-result)
}

func TestThinWipeLeavesNothingInBlocksFreedEarlier(t *testing.T) {
	t.Parallel()
	d := startThin(t)
	bystander := d.filled(claim{name: "bystander", size: 16 * mib, thin: true})
	c := d.mount(d.create(claim{name: "v", size: 16 * mib, fs: block, thin: true, cleanup: params.RandomFillSinglePass}))
	d.write(c, marked("trimmed", 2*mib))
	must(t, disk.Device{Path: d.target(c)}.Discard())
	d.wantOnDisk("trimmed", 0)

	d.write(c, marked("rewritten", 2*mib))
	d.deleteSnapshot(d.snapshot(c, "s"))
	d.write(c, marked("new", 2*mib))
	d.wantOnDisk("rewritten", 2*mib)
	d.unmount(c)
	must(t, d.delete(c))
	d.wantOnDisk("rewritten", 0)
	d.wantOnDisk("new", 0)
	d.wantOnDisk("data", mib)
	d.write(bystander, data)
}

func TestCloneCrossesBetweenThinAndThick(t *testing.T) {
	t.Parallel()
	d := startThin(t)
	c := d.filled(claim{name: "thin", size: 16 * mib, thin: true})
	for _, name := range []string{"thick", "thin-again"} {
		c = c.clone(name)
		c.thin = !c.thin
		c = d.mount(d.create(c))
		d.wantData(c, data)
	}
}

func TestThickVolumeInPiecesIsWrittenClonedAndWiped(t *testing.T) {
	t.Parallel()
	d := start(t, 128*mib)
	d.fragment()
	c := d.secret(claim{name: "v", size: 28 * mib, cleanup: params.RandomFillSinglePass})
	if !slices.ContainsFunc(d.inLVM(), func(v wire.Volume) bool { return len(v.Segments) > 1 }) {
		t.Fatal("the volume is in one piece")
	}
	content := append(marked("secret", 26*mib), marked("end", 2*mib)...)
	d.write(d.mount(c), content)
	clone := d.mount(d.create(c.clone("clone")))
	d.unmount(c)
	must(t, d.delete(c))
	d.wantData(clone, content)
	d.wantOnDisk("secret", 26*mib)
}

func (d *driver) mapped() []dm.Device {
	d.t.Helper()
	all, err := dm.List()
	must(d.t, err)
	return slices.DeleteFunc(all, func(m dm.Device) bool { return !strings.HasPrefix(m.Name, naming.Prefix(d.Owner)) })
}

func (d *driver) suspended() bool {
	return slices.ContainsFunc(d.mapped(), func(m dm.Device) bool { return m.Suspended })
}

func TestKilledBlockCopyLeavesNothingSuspended(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 8 * mib, fs: block})
	if d.killInCopy(c); !d.suspended() {
		t.Fatal("the device was not suspended for the copy")
	}
	if d.restart(); d.suspended() {
		t.Fatal("the device is still suspended")
	}
	d.wantData(c, data)
}

// killAtChange kills the server, and its lvm, when look first changes during the call.
func (d *driver) killAtChange(look func() string, call func() error) {
	d.t.Helper()
	last := look()
	result := background(call)
	for len(result) == 0 && look() == last {
		time.Sleep(time.Millisecond)
	}
	d.kill()
	<-result //nolint:errcheck // The call was cut off, so it may end either way.
	if d.restart(); d.suspended() {
		d.t.Fatal("a device is still suspended")
	}
}

// committed returns the bytes of the metadata area's header that locate the committed text.
func (d *driver) committed() string {
	files, err := filepath.Glob(d.path("files", "*"))
	must(d.t, err)
	return string(d.read(disk.Span{Path: files[0], Offset: 4096, Size: 4096}, unix.O_DIRECT)[40:64])
}

// LVM makes a thin volume in many steps, in its metadata and in the kernel, and cannot go on from all of them.
func TestThinCommandsKilledBetweenTheirStepsAreDoneAgain(t *testing.T) {
	t.Parallel()
	for name, look := range map[string]func(*driver) string{
		"metadata": (*driver).committed,
		"kernel":   func(d *driver) string { return fmt.Sprint(d.mapped()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := startThin(t)
			killIn := func(call func() error) { d.killAtChange(func() string { return look(d) }, call) }
			c := claim{name: "v", size: 8 * mib, fs: block, thin: true}
			killIn(func() error { _, err := d.tryCreate(c); return err })
			c = d.create(c)
			killIn(func() error { return d.stage(c) })
			clone := d.filled(c).clone("clone")
			killIn(func() error { _, err := d.tryCreate(clone); return err })
			d.wantData(d.mount(d.create(clone)), data)
			d.wantInLVM(2)
		})
	}
}
