//go:build linux

package lvm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/naming"
	"github.com/plimsoll/plimsoll/driver/roottest"
)

var must = roottest.Must

// testGroup is a real volume group on one file.
type testGroup struct {
	Group
	t      *testing.T
	attach func(size int64) string
	device string
}

func newGroup(t *testing.T, client *Client) testGroup {
	owner, dir := roottest.Sandbox(t)
	b := testGroup{t: t, attach: func(size int64) string {
		d, err := loop.EnsureFile(naming.Tag(owner, "device"), filepath.Join(dir, "file"), size)
		must(t, err)
		return d.Path
	}}
	b.device = b.attach(64 * roottest.MiB)
	var err error
	b.Group, err = client.Group(naming.VolumeGroup(owner, "worker", "data"), []string{b.device})
	must(t, err)
	must(t, b.Create(t.Context()))
	return b
}

func newClient(t *testing.T) *Client {
	t.Parallel()
	client, err := NewClient(false)
	must(t, err)
	t.Cleanup(func() { must(t, client.Close()) })
	return client
}

func (b testGroup) create(name string, extent int64, tags ...string) error {
	return b.CreateThick(b.t.Context(), name, []Run{{Device: b.device, Start: extent, Count: 1}}, tags)
}

func (b testGroup) want(names ...string) {
	b.t.Helper()
	state, err := b.Read(b.t.Context())
	must(b.t, err)
	var got []string
	for _, v := range state.Volumes {
		got = append(got, v.Name)
	}
	if slices.Sort(got); !slices.Equal(got, names) {
		b.t.Fatalf("the group holds %q, want %q", got, names)
	}
}

func TestShellSeesWhatOtherCommandsDid(t *testing.T) {
	b := newGroup(t, newClient(t))
	must(t, b.create("a", 0))
	first := b.shell.process
	must(t, b.RemoveVolume(t.Context(), "a"))
	if must(t, b.create("b", 0)); first == nil || b.shell.process != first {
		t.Fatal("the second volume did not come from the first one's process")
	}
	b.attach(128 * roottest.MiB)
	must(t, b.Resize(t.Context(), b.device))
	must(t, b.create("c", 25))
	b.want("b", "c")
}

func TestShellGoesOnAfterAFailureAndAKill(t *testing.T) {
	b := newGroup(t, newClient(t))
	must(t, b.create("a", 0))
	if err := b.create("a", 1); err == nil || !strings.Contains(err.Error(), "already exists") {
		t.Fatalf("a second volume of one name gave %v", err)
	}
	must(t, b.create("b", 1))
	process := b.shell.process.cmd.Process
	must(t, process.Kill())
	for stat := []byte{}; !strings.Contains(string(stat), ") Z "); time.Sleep(time.Millisecond) {
		var err error
		stat, err = os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.Pid))
		must(t, err)
	}
	must(t, b.create("c", 2))
	b.want("a", "b", "c")
}

func TestShellSeesNoOtherGroup(t *testing.T) {
	client := newClient(t)
	mine, other := newGroup(t, client), newGroup(t, client)
	err := mine.shell.run(t.Context(), []string{"lvcreate", "-an", "-Zn", "-Wn", "-n", "a", "-l", "1", other.Name})
	if err == nil || !strings.Contains(err.Error(), "not found") {
		t.Fatalf("a volume in another group gave %v", err)
	}
	other.want()
}

func TestTextIsNeverASecondCommand(t *testing.T) {
	b := newGroup(t, newClient(t))
	must(t, b.create("a", 0))
	if b.create("b", 1, "x\nlvremove -y "+b.path("a")+"\n") == nil {
		t.Fatal("a tag with a line break was taken")
	}
	must(t, b.create("c", 2, slices.Repeat([]string{"more=words"}, 40)...))
	b.want("a", "c")
}
