//go:build linux

// Package roottest is shared by the tests that use real kernel devices, and so need root.
package roottest

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/naming"
	"github.com/plimsoll/plimsoll/driver/sweep"
)

// Units of size.
const (
	MiB = int64(1) << 20
	GiB = int64(1) << 30
)

// Sandbox returns a new owner and a directory. The owner's devices and the mounts in the directory end with the test.
func Sandbox(t testing.TB) (owner, dir string) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs root")
	}
	if os.Geteuid() != 0 {
		t.Fatal("this test needs root; -short leaves it out")
	}
	// /tmp may be in memory, and a socket's path must be short.
	dir, err := os.MkdirTemp("/var/tmp", "plimsoll-test-")
	Must(t, err)
	owner = rand.Text()
	t.Cleanup(func() {
		UnmountAll(t, dir)
		Must(t, sweep.Run(context.Background(), owner))
		Must(t, os.RemoveAll(dir))
	})
	return owner, dir
}

// SmallDisk mounts a new ext4 of the given size on a directory in owner's sandbox.
func SmallDisk(t testing.TB, owner, dir string, size int64) {
	t.Helper()
	d, err := loop.EnsureFile(naming.Tag(owner, "disk", dir), filepath.Clean(dir)+".disk", size)
	Must(t, err)
	Must(t, os.MkdirAll(dir, 0o700))
	Must(t, filesystem.Ext4.Format(t.Context(), d.Device))
	Must(t, filesystem.Ext4.Mount(t.Context(), d.Device, dir, nil))
	// Loop devices hold its files until the sandbox ends.
	t.Cleanup(func() { Must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
}

// UnmountAll unmounts everything under dir.
func UnmountAll(t testing.TB, dir string) {
	t.Helper()
	mounts, err := mountinfo.GetMounts(mountinfo.PrefixFilter(dir))
	Must(t, err)
	for _, m := range slices.Backward(mounts) {
		Must(t, filesystem.Unmount(m.Mountpoint))
	}
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
