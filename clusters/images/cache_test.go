package images

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"golang.org/x/sync/errgroup"
)

// fileIn is the text of a file in an image, or "".
func fileIn(t *testing.T, i Image, path string) string {
	root := mutate.Extract(load(t, i))
	defer func() { _ = root.Close() }()
	for archive := tar.NewReader(root); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return ""
		}
		must(t, err)
		if header.Name == path {
			text, err := io.ReadAll(archive)
			must(t, err)
			return string(text)
		}
	}
}

func TestChangedDriverChangesOnlyItsImage(t *testing.T) {
	m, s := stocked(t)
	before, err := s.Get(t.Context())
	must(t, err)
	m.setDriver("second")
	m.reset(nil)
	after, err := s.Get(t.Context())
	must(t, err)
	if after.Driver.Name == before.Driver.Name || after.Binary == before.Binary {
		t.Errorf("the driver is still %s, from %s", after.Driver.Name, after.Binary)
	}
	if got := fileIn(t, after.Driver, "usr/local/bin/plimsoll-driver") + " " + fileIn(t, after.Driver, "etc/tools"); got != "second tools" {
		t.Errorf("the driver's image holds %q", got)
	}
	after.Driver, after.Binary = before.Driver, before.Binary
	if diff, requests := cmp.Diff(before, after), m.reset(nil); diff != "" || len(requests) > 0 {
		t.Errorf("asked for %q, and changed:\n%s", requests, diff)
	}
}

func TestPruningKeepsWhatWasUsedLast(t *testing.T) {
	m, s := stocked(t)
	_, err := s.Get(t.Context())
	must(t, err)
	others := m.cached("[^d]*")
	var files []string
	for _, version := range []int{0, 1, 2, 3, 0, 4, 5} {
		m.setDriver(fmt.Sprint(version))
		img, _, err := s.Driver(t.Context())
		must(t, err)
		if !slices.Contains(files, img.File) {
			files = append(files, img.File)
		}
		// Files that are used within one tick of the clock would have no order.
		for _, file := range m.cached("driver-????????????.tar") {
			info, err := os.Stat(file)
			must(t, err)
			must(t, os.Chtimes(file, time.Time{}, info.ModTime().Add(-time.Hour)))
		}
	}
	want := slices.Sorted(slices.Values([]string{files[0], files[3], files[4], files[5]}))
	if got := m.cached("driver-????????????.tar"); !slices.Equal(got, want) {
		t.Errorf("kept %q, want %q", got, want)
	}
	if got := m.cached("[^d]*"); !slices.Equal(got, others) || len(m.cached("driver-program-*")) != len(want) {
		t.Errorf("the cache holds %q", m.cached("*"))
	}
}

func TestRunsSideBySidePullEachImageOnce(t *testing.T) {
	m, _ := stocked(t)
	m.reset(nil)
	var group errgroup.Group
	for range 3 {
		s := m.open(noEngine)
		group.Go(func() error {
			_, err := s.Get(t.Context())
			return err
		})
	}
	must(t, group.Wait())
	seen := map[string]bool{}
	for _, path := range m.reset(nil) {
		if seen[path] && path != "/v2/" {
			t.Errorf("asked twice for %s", path)
		}
		seen[path] = true
	}
}

func TestExportedCacheNeedsNoRegistry(t *testing.T) {
	m, s := stocked(t)
	set, err := s.Get(t.Context())
	must(t, err)
	m.cache = filepath.Join(t.TempDir(), "stick")
	must(t, s.Export(t.Context(), set, m.cache))
	m.reset(nil)
	_, err = m.open(noEngine).Get(t.Context())
	if requests := m.reset(nil); err != nil || len(requests) > 0 {
		t.Errorf("got %v, having asked for %q", err, requests)
	}
	// A cluster.nodeImage that the engine holds has no file.
	set.Node.File = ""
	must(t, s.Export(t.Context(), set, t.TempDir()))
}
