//go:build linux

package csi_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools"
)

const claimRead = "reading the claim of"

// pendingSize stands in for the claims of the server's volumes.
func (s setup) pendingSize(_ context.Context, id string) int64 {
	fmt.Fprintln(os.Stderr, claimRead, id)
	text, _ := os.ReadFile(filepath.Join(s.Dir, "pending-"+path.Base(id)))
	size, _ := strconv.ParseInt(string(text), 10, 64)
	return size
}

// resize does what a user does: it asks for a size, and calls nothing.
func (d *driver) resize(c claim, size int64) {
	must(d.t, os.WriteFile(d.path("pending-"+c.name), fmt.Append(nil, size), 0o600))
}

// hemmedIn makes a mounted volume with data, whose neighbour keeps it from growing to five times its size in place.
func (d *driver) hemmedIn(c claim) claim {
	c.name, c.contiguous = "v", true
	c = d.filled(c)
	d.create(claim{name: "neighbour", size: 64 * mib, contiguous: true})
	return c
}

// wantGrown does what the kubelet does after it has mounted a volume whose claim is being expanded.
func (d *driver) wantGrown(c claim, size int64) {
	d.t.Helper()
	got, err := d.expand(c, size)
	if must(d.t, err); got != size || d.df(c) < size*8/10 {
		d.t.Fatalf("the volume has %d bytes and its pod sees %d, want %d", got, d.df(c), size)
	}
	d.wantData(c, data)
}

func (d *driver) awaitNoLeftovers() {
	d.t.Helper()
	d.await("only the volume and its neighbour are left", func() bool { return len(d.inLVM()) == 2 })
	d.wantOnDisk("data", mib)
}

func TestHemmedInVolumeMovesAtItsNextMount(t *testing.T) {
	t.Parallel()
	for _, fs := range []string{"ext4", "xfs", block} {
		t.Run(fs, func(t *testing.T) {
			t.Parallel()
			d := start(t, 4*gib)
			c := d.hemmedIn(claim{size: 64 * mib, fs: fs})
			d.resize(c, 5*c.size)
			_, err := d.expand(c, 5*c.size)
			wantCode(t, err, codes.FailedPrecondition, "when it is next mounted")
			if !strings.Contains(d.log(), "refused "+c.id) {
				t.Fatal("the refusal was not passed on to the claim")
			}
			place := d.extents(c)
			if d.wantData(d.mount(c), data); d.extents(c) != place {
				t.Fatal("the volume moved under its pod")
			}
			d.unmount(c)
			d.wantGrown(d.mount(c), 5*c.size)
			d.awaitNoLeftovers()
		})
	}
}

func TestVolumeWithNoRoomAnywhereMountsAtItsOldSize(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.hemmedIn(claim{size: 64 * mib})
	d.unmount(c)
	d.resize(c, 2*gib)
	d.wantData(d.mount(c), data)
	_, err := d.expand(c, 2*gib)
	wantCode(t, err, codes.FailedPrecondition, "no room")
}

func TestMoveThatIsCutShortKeepsTheDataAndWipesTheOtherCopy(t *testing.T) {
	t.Parallel()
	// The script goes on past these lines only at the chosen rename.
	const at = `case "$*" in lvrename*%s+v*) ;; *) exec $real "$@";; esac` + "\n"
	for name, script := range map[string]string{
		"before the renames":  fmt.Sprintf(at, "old"),
		"between the renames": fmt.Sprintf(at, "new"),
		"after the renames":   fmt.Sprintf(at, "new") + `$real "$@"` + "\n",
	} {
		for _, kill := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", kill=", kill), func(t *testing.T) {
				t.Parallel()
				d := start(t, gib)
				c := d.hemmedIn(claim{size: 8 * mib, fs: block, cleanup: params.RandomFillSinglePass})
				d.unmount(c)
				d.resize(c, 320*mib)
				if kill {
					d.killIn("lvm", script, func() error { return d.stage(c) })
				} else { // Every later command fails too, so the driver cannot learn what became of the rename.
					d.shim("lvm", "[ -e broken ] && exit 5\n"+script+"touch broken; exit 5")
					wantCode(t, d.stage(c), codes.Internal, "")
					wantCode(t, d.publish(c, d.target(c), false), codes.Internal, "")
					must(t, os.Remove(d.path("bin", "lvm")))
				}
				d.awaitNoLeftovers()
				d.wantPasses(1)
				d.wantGrown(d.mount(c), 320*mib)
				d.awaitNoLeftovers()
			})
		}
	}
}

func TestMoveWhoseCopyIsRemovedKeepsTheOriginal(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.hemmedIn(claim{size: 8 * mib, fs: block})
	d.unmount(c)
	d.resize(c, 320*mib)
	d.shim("lvm", `case "$*" in lvrename*" v old+v") $real lvremove $2 $3 -y $4/new+v;; esac; exec $real "$@"`)
	must(t, d.stage(c))
	must(t, os.Remove(d.path("bin", "lvm")))
	d.wantGrown(d.mount(c), 320*mib)
}

// movedWithItsOriginalLeft moves a volume, and fails the given LVM command for the original until the shim is removed.
func (d *driver) movedWithItsOriginalLeft(command string) claim {
	c := d.hemmedIn(claim{size: 8 * mib, fs: block, cleanup: params.RandomFillSinglePass})
	d.unmount(c)
	d.resize(c, 320*mib)
	d.shim("lvm", `case "$*" in `+command+`*/old+v) exit 5;; esac; exec $real "$@"`)
	d.unmount(d.mount(c))
	d.await("the original's deletion fails", func() bool { return strings.Contains(d.log(), "cannot finish deleting") })
	return c
}

func TestOriginalIsNotWipedOnceTheMovedVolumeHasVanished(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.movedWithItsOriginalLeft("lvchange")
	must(t, tools.Run(t.Context(), []string{"remove-lv", "--dir", d.path("files"), "--name", c.name}, io.Discard))
	wantCode(t, d.stage(c), codes.NotFound, "vanished")
	must(t, os.Remove(d.path("bin", "lvm")))
	d.await("the original is spared or wiped", func() bool { return strings.Contains(d.log(), "the only copy") || len(d.inLVM()) == 1 })
	d.wantPasses(0)
	d.restart()
	d.wantData(d.mount(c), data)
}

func TestDeletionEndsOnlyAfterTheWipeOfAMovesOriginal(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.movedWithItsOriginalLeft("lvchange")
	wantCode(t, d.delete(c), codes.Internal, "")
	must(t, os.Remove(d.path("bin", "lvm")))
	must(t, d.delete(c))
	d.wantPasses(2)
	d.wantInLVM(1)
	d.wantOnDisk("data", 0)
}
