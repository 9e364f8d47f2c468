//go:build linux

package volumes_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

func TestFailedDeletionThatNobodyRetriesIsFinished(t *testing.T) {
	owner, dir := roottest.Sandbox(t)
	lvm, err := exec.LookPath("lvm")
	must(t, err)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	m := manager(t, owner, "worker")
	ensure(t, m, volumes.GroupSpec{Name: "g", VGName: "data", Devices: []volumes.Device{{Name: "a", Directory: dir, Size: gib}}})
	source := create(t, m)
	must(t, m.Stage(t.Context(), source, filepath.Join(dir, "staging"), volumes.Access{Block: true}))

	// finishes runs a call while the LVM commands fail, and then waits until only the source is left.
	finishes := func(commands string, call func() error) {
		t.Helper()
		shim := filepath.Join(dir, "lvm")
		must(t, os.WriteFile(shim, fmt.Appendf(nil, "#!/bin/sh\ncase $1 in %s) exit 5;; esac\nexec %s \"$@\"\n", commands, lvm), 0o700))
		if call() == nil {
			t.Fatal("the call succeeded")
		}
		must(t, os.Remove(shim))
		for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
			if s, _ := m.GroupStatus("g"); s.Volumes == 1 {
				return
			} else if time.Since(start) > 30*time.Second {
				t.Fatalf("the group still has %d volumes", s.Volumes)
			}
		}
	}
	class := params.Class{Cleanup: params.RandomFillSinglePass, Groups: []params.Group{{Name: "g"}}}
	orphan, err := m.Create(t.Context(), volumes.Request{Name: "orphan", Class: class, Provisional: true})
	must(t, err)
	finishes("lvremove", func() error { return m.Collect(t.Context(), orphan.ID) })
	finishes("lvchange|lvremove", func() error { _, err := m.CreateSnapshot(t.Context(), "s", source); return err })
}
