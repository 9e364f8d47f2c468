//go:build linux

package csi_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
)

// These are the volumes of Kubernetes' external storage suite, twelve tests at a time.
func TestOfflineExpansionInACrowdedGroup(t *testing.T) {
	t.Parallel()
	for _, fs := range []string{"ext4", "xfs", block} {
		t.Run(fs, func(t *testing.T) {
			t.Parallel()
			d := start(t, 16*gib)
			var c claim
			for i := range 12 {
				c = d.create(claim{name: fmt.Sprint("v", i), size: gib, fs: fs, contiguous: true})
			}
			d.write(d.mount(c), data)
			// The kubelet does not unstage a volume if the next pod comes soon enough.
			_, err := d.NodeUnpublishVolume(t.Context(), &spec.NodeUnpublishVolumeRequest{VolumeId: c.id, TargetPath: d.target(c)})
			must(t, err)
			d.resize(c, 2*gib)
			must(t, d.publish(c, d.target(c), false))
			d.wantGrown(c, 2*gib)
		})
	}
}

func TestOfflineExpansionWaitsForAnotherContainerToStart(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	d.withoutResourceCapability()
	c := d.filled(claim{name: "v", size: 32 * mib})
	// Until it changes its root, a starting container has a copy of every mount of the node.
	container, err := unix.OpenTree(unix.AT_FDCWD, d.staging(c), unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	must(t, err)
	d.unmount(c)
	d.resize(c, 128*mib)
	started := background(func() error { time.Sleep(time.Second); return unix.Close(container) })
	defer func() { must(t, <-started) }()
	d.wantGrown(d.mount(c), 128*mib)
}

func TestPodStartReadsTheClaimAndChecksTheFilesystemOnce(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 32 * mib})
	d.unmount(c)
	d.resize(c, 128*mib)
	d.shim("e2fsck", `echo >>checks; exec $real "$@"`)
	d.wantGrown(d.mount(c), 128*mib)
	must(t, d.stage(c))
	must(t, d.publish(c, d.path("pods", "second"), false))
	checks, err := os.ReadFile(d.path("checks"))
	must(t, err)
	if reads := strings.Count(d.log(), claimRead); reads != 2 || len(checks) != 1 {
		t.Fatalf("the claim was read %d times and the filesystem checked %d times, want 2 and 1", reads, len(checks))
	}
}

// wantUnlocked makes a call that needs the volume's lock and nothing else.
func (d *driver) wantUnlocked(c claim) {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(d.t.Context(), 10*time.Second)
	defer cancel()
	if _, err := d.NodeUnpublishVolume(ctx, &spec.NodeUnpublishVolumeRequest{VolumeId: c.id, TargetPath: d.path("pods", "none")}); err != nil {
		d.t.Errorf("%s is locked: %v", c.name, err)
	}
}

func TestSlowAPIServerHoldsNoVolumesLock(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.create(claim{name: "v", size: 8 * mib, fs: block})
	// A read of the claim lasts until the pipe is written to.
	must(t, unix.Mkfifo(d.path("pending-v"), 0o600))
	staged := background(func() error { return d.stage(c) })
	d.await("the claim is being read", func() bool { return strings.Contains(d.log(), claimRead) })
	d.wantUnlocked(c)
	d.resize(c, 0)
	must(t, <-staged)
}
