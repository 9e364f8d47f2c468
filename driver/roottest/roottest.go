//go:build linux

// Package roottest is shared by the tests that use real kernel devices, and so need root.
package roottest

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"testing"

	"github.com/moby/sys/mountinfo"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/sweep"
)

// Units of size.
const (
	MiB = int64(1) << 20
	GiB = int64(1) << 30
)

// Sandbox returns a new owner and a folder. The owner's devices and the mounts in the folder end with the test.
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
