package images

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

func TestKindRecipeFollowsKindsOwn(t *testing.T) {
	dir, err := kindSource(t.Context(), ".")
	must(t, err)
	source := func(path string) string {
		text, err := os.ReadFile(filepath.Join(dir, path))
		must(t, err)
		return string(text)
	}
	find := func(pattern, text string) string {
		match := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if match == nil {
			t.Fatalf("kind's source has nothing like %s", pattern)
		}
		return match[1]
	}
	dockerfile := source("images/base/Dockerfile")
	if suite := find(`BASE_IMAGE=debian:(\w+)`, dockerfile); suite != kindSuite {
		t.Errorf("kind starts from %s", suite)
	}
	if packages := strings.Fields(strings.ReplaceAll(find(`noninteractive clean-install([^&]+)`, dockerfile), `\`, "")); !slices.Equal(packages, kindPackages) {
		t.Errorf("kind installs %q", packages)
	}
	if hook := find(`createContainer.*"path": (".*?")`, dockerfile); !strings.Contains(kindHooks, hook) {
		t.Errorf("kind's hook is %s", hook)
	}
	flags := strings.NewReplacer(`"`, "", ",", "", "=io.", " io.").Replace(find(`"import", (.*), "-"`, source("pkg/build/nodeimage/imageimporter.go")))
	if !strings.Contains(recipe("recipes/import-images.sh"), flags) {
		t.Errorf("kind imports with %s", flags)
	}
}

func TestImagesAreImportedWithoutUnpacking(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a container engine")
	}
	cache, err := CacheDir()
	must(t, err)
	s := &Store{dir: filepath.Join(cache, "images")}
	if !s.holds(programs()) || !s.holds(slimNode.tools()) {
		t.Skip("needs the built images: run `PLIMSOLL_IMAGES=build make images`")
	}
	t.Setenv("CONTAINERS_CONF", os.Getenv("CONTAINERS_CONF")) // Detect may set it.
	e, err := engine.Detect(t.Context(), t.TempDir())
	must(t, err)
	n := nodeParts{shared: s.path(programs()), tools: s.path(slimNode.tools()), scratch: t.TempDir()}
	layer, archive, out := filepath.Join(n.scratch, "layer.tar"), filepath.Join(n.scratch, "image.tar"), filepath.Join(n.scratch, "var.tar")
	must(t, writeLayer(layer, entry{path: "unpacked", text: "text"}))
	must(t, writeImage(archive, "r.test/small:v1", v1.Config{}, layer))
	sum, err := hashFile(layer)
	must(t, err)

	must(t, n.importImages(t.Context(), e, []entry{{file: archive}}, out))
	var names string
	must(t, read(out, func(in io.Reader) error {
		for members := tar.NewReader(in); ; {
			header, err := members.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			names += header.Name + "\n"
		}
	}))
	if !strings.Contains(names, "/meta.db\n") || !strings.Contains(names, "/blobs/sha256/"+sum) || strings.Contains(names, "unpacked") {
		t.Errorf("the layer holds:\n%s", names)
	}

	refused(t, n.importImages(t.Context(), e, []entry{{file: "absent.tar"}}, out), "absent.tar: no such file")
	for _, list := range [][]string{{"ps", "--all"}, {"images"}} {
		if left, err := e.Run(t.Context(), list...); err != nil || strings.Contains(left, "plimsoll/import") {
			t.Errorf("%s has left over, %v:\n%s", e, err, left)
		}
	}
}
