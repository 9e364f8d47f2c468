//go:build linux

package tools_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/tools"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

const mib = roottest.MiB

var (
	must    = roottest.Must
	methods = []string{"RandomFillSinglePass", "RandomFillThreePass", "Discard", wire.MethodCeiling, wire.MethodShred}
)

func run(t testing.TB, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	must(t, tools.Run(t.Context(), args, &out))
	return strings.TrimSpace(out.String())
}

func mark(t *testing.T, path string, offsets ...int64) {
	must(t, disk.With(path, os.O_WRONLY|os.O_SYNC, func(f *os.File) error {
		for _, at := range offsets {
			if _, err := f.WriteAt([]byte("the marker"), at); err != nil {
				return err
			}
		}
		return nil
	}))
}

func wantMarkers(t *testing.T, dir, want string) {
	t.Helper()
	if got := run(t, "scan", "--dir", dir, "--marker", "the marker"); got != want {
		t.Fatalf("found %s markers, want %s", got, want)
	}
}

func TestScanCountsAcrossReadsAndHoles(t *testing.T) {
	dir := t.TempDir()
	if tools.Run(t.Context(), []string{"scan", "--dir", dir, "--marker", "m"}, io.Discard) == nil {
		t.Fatal("a directory with no file passed for clean")
	}
	file := filepath.Join(dir, "file")
	must(t, os.WriteFile(file, bytes.Repeat([]byte("."), int(3*mib)), 0o600))
	mark(t, file, 0, mib-4, 2*mib, 1<<36+1)
	wantMarkers(t, dir, "4")
}

func TestBadUsageIsRefused(t *testing.T) {
	for _, line := range []string{"", "nothing", "scan --dir d", "inspect --dir d --name n", "inspect --dir d extra", "attach --owner o --file f --size x"} {
		if err := tools.Run(t.Context(), strings.Fields(line), io.Discard); err == nil || !strings.Contains(err.Error(), "usage:") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func spare(t testing.TB, size int64) (owner, dir, device string) {
	owner, dir = roottest.Sandbox(t)
	attach := []string{"attach", "--owner", owner, "--file", filepath.Join(dir, "spare"), "--size", fmt.Sprint(size)}
	if device = run(t, attach...); run(t, attach...) != device {
		t.Fatal("a second attach made a second device")
	}
	return owner, dir, device
}

func TestEachFillCoversTheDevice(t *testing.T) {
	owner, dir, device := spare(t, 5*mib)
	for _, method := range methods {
		mark(t, device, 0, 5*mib-16)
		wantMarkers(t, dir, "2")
		var result wire.Fill
		must(t, json.Unmarshal([]byte(run(t, "fill", "--device", device, "--method", method)), &result))
		if wantMarkers(t, dir, "0"); result.Bytes != 5*mib || result.Seconds <= 0 || (result.PeakRSS > mib) == (method == wire.MethodShred) {
			t.Fatalf("got %+v", result)
		}
	}
	run(t, "sweep", "--owner", owner)
}

func TestFillOfAVolumeStaysInsideIt(t *testing.T) {
	owner, dir := roottest.Sandbox(t)
	m, err := volumes.New(volumes.Options{Owner: owner, Node: "worker", Activation: roottest.Activation})
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	_, err = m.EnsureGroup(t.Context(), volumes.GroupSpec{Name: "g", VGName: "data", Devices: []volumes.Device{{Name: "a", Directory: dir, Size: 64 * mib}}})
	must(t, err)
	m.Ready()
	_, err = m.Create(t.Context(), volumes.Request{Name: "v", Class: params.Class{Groups: []params.Group{{Name: "g"}}}})
	must(t, err)
	var all []wire.Volume
	must(t, json.Unmarshal([]byte(run(t, "inspect", "--dir", dir)), &all))
	s := all[0].Segments[0]
	mark(t, s.File, s.Offset-16, s.Offset, s.Offset+s.Size-16, s.Offset+s.Size)
	run(t, "fill", "--dir", dir, "--name", "v", "--method", methods[0])
	wantMarkers(t, dir, "2")
}

// BenchmarkFill fills a 2 GiB loop device whose blocks are allocated already.
func BenchmarkFill(b *testing.B) {
	const size = 2 * roottest.GiB
	_, _, device := spare(b, size)
	run(b, "fill", "--device", device, "--method", wire.MethodCeiling)
	for _, method := range []string{methods[0], wire.MethodCeiling, wire.MethodShred} {
		b.Run(method, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				run(b, "fill", "--device", device, "--method", method)
			}
		})
	}
}
