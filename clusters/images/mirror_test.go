package images

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/progress"
)

// noEngine holds no image, and fails whatever else it is asked.
const noEngine engine.Engine = "false"

// mirror is a registry on loopback, and a cache to pull into.
type mirror struct {
	t              *testing.T
	address, cache string
	options        Options
	// images are by repository and tag, below the mirror's address.
	images map[string]v1.Image

	mu       sync.Mutex
	requests []string
	// fault may answer a request in the registry's place.
	fault func(http.ResponseWriter, *http.Request) bool
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newMirror(t *testing.T) *mirror {
	m := &mirror{t: t, images: map[string]v1.Image{}}
	served := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		m.requests = append(m.requests, r.URL.Path)
		fault := m.fault
		m.mu.Unlock()
		if fault == nil || !fault(w, r) {
			served.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("PLIMSOLL_CACHE", t.TempDir())
	t.Setenv("PLIMSOLL_IMAGES", "")
	t.Setenv("PLIMSOLL_NODE", "")
	// No login of the user's is sent.
	logins := t.TempDir()
	must(t, os.WriteFile(filepath.Join(logins, "config.json"), []byte("{}"), 0o600))
	t.Setenv("DOCKER_CONFIG", logins)
	var err error
	m.cache, err = CacheDir()
	must(t, err)
	m.address = server.Listener.Addr().String() + "/team"
	m.options = Options{Mirror: m.address, Kubernetes: "v1.36.1", DriverBinary: filepath.Join(t.TempDir(), "driver")}
	m.setDriver("first")
	return m
}

// stocked has every image of a Set, and the tools, which only an engine can make, already in its cache.
func stocked(t *testing.T) (*mirror, *Store) {
	m := newMirror(t)
	m.push("kindest/node:v1.36.1", randomImage(t))
	m.push("library/busybox:1.37", randomImage(t))
	for _, c := range []sidecar{provisioner, snapshotter, resizer, snapshotController} {
		m.push(sidecarPath(c), randomImage(t))
	}
	s := m.open(noEngine)
	must(t, writeLayer(s.path(s.recipes().tools), entry{path: "etc/tools", text: "tools"}))
	return m, s
}

func sidecarPath(c sidecar) string { return strings.TrimPrefix(c.ref(), "registry.k8s.io/") }

func randomImage(t *testing.T) v1.Image {
	img, err := random.Image(4096, 2)
	must(t, err)
	return img
}

func (m *mirror) push(path string, content remote.Taggable) {
	ref, err := name.ParseReference(m.address + "/" + path)
	must(m.t, err)
	must(m.t, remote.Push(ref, content))
	m.images[path], _ = content.(v1.Image)
}

func (m *mirror) setDriver(content string) {
	must(m.t, os.WriteFile(m.options.DriverBinary, []byte(content), 0o755))
}

func (m *mirror) open(e engine.Engine) *Store {
	display := progress.New(io.Discard)
	m.t.Cleanup(display.Close)
	s, err := Open(m.t.Context(), m.cache, e, m.options, display)
	must(m.t, err)
	return s
}

// reset sets the fault, and returns the paths that were asked for since the last reset.
func (m *mirror) reset(fault func(http.ResponseWriter, *http.Request) bool) (requests []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	requests, m.requests, m.fault = m.requests, nil, fault
	return requests
}

// cached lists the cache's files, less its locks.
func (m *mirror) cached(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(m.cache, "images", pattern))
	must(m.t, err)
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".lock") })
}

// load reads an image's file by the image's name, and checks every layer against its digest.
func load(t *testing.T, i Image) v1.Image {
	t.Helper()
	tag, err := name.NewTag(i.Name)
	must(t, err)
	img, err := tarball.ImageFromPath(i.File, &tag)
	must(t, err)
	must(t, validate.Image(img))
	return img
}

func holdsImage(t *testing.T, got Image, want v1.Image) {
	t.Helper()
	gotID, err := load(t, got).ConfigName()
	must(t, err)
	wantID, err := want.ConfigName()
	must(t, err)
	if gotID != wantID {
		t.Errorf("%s is image %s, want %s", got.Name, gotID, wantID)
	}
}

func refused(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
