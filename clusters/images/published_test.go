package images

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"golang.org/x/mod/semver"
)

func TestMirrorReplacesOnlyTheRegistry(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for _, c := range []struct{ ref, mirror, want string }{
		{"registry.k8s.io/sig-storage/x:v1", "", "registry.k8s.io/sig-storage/x:v1"},
		{"registry.k8s.io/sig-storage/x:v1", "m.test:5000", "m.test:5000/sig-storage/x:v1"},
		{"busybox", "m.test/a/b/", "m.test/a/b/library/busybox:latest"},
		{"kindest/node:v1.36.1" + digest, "m.test", "m.test/kindest/node" + digest},
	} {
		if got, err := Mirrored(c.ref, c.mirror); err != nil || got.Name() != c.want {
			t.Errorf("%s on %q is %v, %v; want %s", c.ref, c.mirror, got, err, c.want)
		}
	}
}

func TestSourceFollowsTheEnvironment(t *testing.T) {
	for _, c := range []struct {
		setting, kubernetes string
		want                Source
		refusal             string
	}{
		{setting: "", want: Pull},
		{setting: "auto", want: Pull},
		{setting: "PULL", kubernetes: "v1.36.1", want: Pull},
		{setting: "build", want: Build},
		{setting: "build", kubernetes: "v1.30.0", refusal: "v1.30.0 needs a registry"},
		{setting: "fetch", refusal: "auto, pull or build"},
	} {
		// The mirror is empty, and still `auto` must not fall back to a build.
		m := newMirror(t)
		offerLVM(t, oldestLVM)
		t.Setenv("PLIMSOLL_IMAGES", c.setting)
		s, err := Open(t.Context(), m.cache, noEngine, Options{Mirror: m.address, Kubernetes: c.kubernetes}, nil)
		if c.refusal != "" {
			refused(t, err, c.refusal)
		} else if err != nil || s.Source != c.want {
			t.Errorf("%q gave %+v, %v; want %s", c.setting, s, err, c.want)
		}
	}
}

func TestPulledImagesAreWholeNamedAndCached(t *testing.T) {
	m, s := stocked(t)
	if s.Cached() {
		t.Error("cached before any pull")
	}
	set, err := s.Get(t.Context())
	must(t, err)
	for path, got := range map[string]Image{
		"kindest/node:v1.36.1": set.Node, "library/busybox:1.37": set.Busybox,
		sidecarPath(provisioner): set.Provisioner, sidecarPath(snapshotter): set.Snapshotter,
		sidecarPath(resizer): set.Resizer, sidecarPath(snapshotController): set.SnapshotController,
	} {
		holdsImage(t, got, m.images[path])
		if strings.HasPrefix(path, "sig-storage/") && got.Name != "registry.k8s.io/"+path {
			t.Errorf("%s is named %s, which no manifest uses", path, got.Name)
		}
	}
	if set.Busybox.Name != Busybox {
		t.Errorf("busybox is named %s", set.Busybox.Name)
	}
	m.reset(nil)
	s = m.open(noEngine)
	again, err := s.Get(t.Context())
	must(t, err)
	if requests := m.reset(nil); len(requests) > 0 || !s.Cached() || again.Node != set.Node {
		t.Errorf("a second run asked for %q, and gave %v for %v", requests, again.Node, set.Node)
	}
}

func TestDefaultNodeIsPulledFromAMirrorByTag(t *testing.T) {
	s := &Store{Mirror: "m.test"}
	if node := s.publishedNode(); !strings.HasPrefix(node, "kindest/node:"+semver.MajorMinor(pinned(kubernetesModule))+".") || strings.Contains(node, "@") {
		t.Errorf("from a mirror the node is %s", node)
	}
	if node := new(Store).publishedNode(); !strings.Contains(node, "@sha256:") {
		t.Errorf("without a mirror the node is %s, with no digest", node)
	}
}

func TestOnlyThisPlatformIsPulled(t *testing.T) {
	m := newMirror(t)
	var index v1.ImageIndex = empty.Index
	var ours v1.Image
	for _, p := range []v1.Platform{
		{OS: "linux", Architecture: "mips"}, {OS: "windows", Architecture: runtime.GOARCH}, {OS: "linux", Architecture: runtime.GOARCH},
	} {
		img := randomImage(t)
		config, err := img.ConfigFile()
		must(t, err)
		config.OS, config.Architecture = p.OS, p.Architecture
		ours, err = mutate.ConfigFile(img, config)
		must(t, err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: ours, Platform: &p})
		m.push("acme/plugin:"+p.Architecture, ours)
	}
	m.push("acme/plugin:all", index)
	s := m.open(noEngine)
	got, err := s.Named(t.Context(), "acme/plugin:all")
	must(t, err)
	holdsImage(t, got[0], ours)
	// This is what a mirror holds when it was filled from another kind of machine.
	_, err = s.Named(t.Context(), "acme/plugin:mips")
	refused(t, err, "acme/plugin:mips", "for mips", runtime.GOARCH)
}

func TestNamedImagesGetTheNamesThatAKubeletLooksUp(t *testing.T) {
	m := newMirror(t)
	s := m.open(noEngine)
	for _, c := range []struct{ ref, path, name string }{
		{"alpine", "library/alpine:latest", "docker.io/library/alpine:latest"},
		{"acme/plugin:v1", "acme/plugin:v1", "docker.io/acme/plugin:v1"},
		{"r.test:5000/acme/plugin:v2", "acme/plugin:v2", "r.test:5000/acme/plugin:v2"},
		{"localhost/acme/plugin:v3", "acme/plugin:v3", "localhost/acme/plugin:v3"},
	} {
		m.push(c.path, randomImage(t))
		got, err := s.Named(t.Context(), c.ref, "left/to-the-nodes@sha256:"+strings.Repeat("a", 64))
		if err != nil || len(got) != 1 || got[0].Name != c.name {
			t.Fatalf("%s gave %v, %v; want only %s", c.ref, got, err, c.name)
		}
		holdsImage(t, got[0], m.images[c.path])
	}
}

func TestBrokenPullLeavesNothingAndResumes(t *testing.T) {
	for _, c := range []struct {
		name, part string
		answer     func(w http.ResponseWriter, layer []byte, interrupt func())
		want       []string
	}{
		{"missing image", "/manifests/", func(w http.ResponseWriter, _ []byte, _ func()) { w.WriteHeader(http.StatusNotFound) },
			[]string{"/team/library/busybox:1.37", "images.mirror"}},
		{"corrupt layer", "", func(w http.ResponseWriter, layer []byte, _ func()) {
			_, _ = w.Write(bytes.Repeat([]byte{1}, len(layer)))
		},
			[]string{"/team/library/busybox:1.37", "checksum"}},
		{"interrupted in a layer", "", func(w http.ResponseWriter, layer []byte, interrupt func()) {
			_, _ = w.Write(layer[:len(layer)/2])
			_ = http.NewResponseController(w).Flush()
			interrupt()
		}, []string{"context canceled"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, s := stocked(t)
			_, err := s.Get(t.Context())
			must(t, err)
			whole := m.cached("*")
			must(t, os.Remove(m.cached("busybox-*")[0]))
			digest, layer := lastLayer(t, m.images["library/busybox:1.37"])
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			m.reset(func(w http.ResponseWriter, r *http.Request) bool {
				hit := strings.HasSuffix(r.URL.Path, digest) || c.part != "" && strings.Contains(r.URL.Path, c.part)
				if hit {
					c.answer(w, layer, func() { cancel(); <-r.Context().Done() })
				}
				return hit
			})
			_, err = s.Get(ctx)
			refused(t, err, c.want...)
			if left := m.cached("*busybox*"); len(left) > 0 {
				t.Errorf("left %q", left)
			}

			m.reset(nil)
			set, err := s.Get(t.Context())
			must(t, err)
			holdsImage(t, set.Busybox, m.images["library/busybox:1.37"])
			for _, path := range m.reset(nil) {
				if path != "/v2/" && !strings.Contains(path, "/busybox/") {
					t.Errorf("asked again for %s", path)
				}
			}
			if got := m.cached("*"); !slices.Equal(got, whole) {
				t.Errorf("the cache holds %q, want %q", got, whole)
			}
		})
	}
}

func lastLayer(t *testing.T, img v1.Image) (digest string, content []byte) {
	layers, err := img.Layers()
	must(t, err)
	hash, err := layers[len(layers)-1].Digest()
	must(t, err)
	in, err := layers[len(layers)-1].Compressed()
	must(t, err)
	content, err = io.ReadAll(in)
	must(t, err)
	return hash.String(), content
}
