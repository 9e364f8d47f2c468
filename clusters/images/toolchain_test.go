package images

import (
	"go/version"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/mod/modfile"
)

// setup-go installs the Go that go.mod names and forbids any other, so that one must build every pinned module.
func TestGoModNamesAGoThatBuildsEverything(t *testing.T) {
	goVersion := func(path string) string {
		text, err := os.ReadFile(path)
		must(t, err)
		file, err := modfile.Parse(path, text, nil)
		must(t, err)
		if file.Toolchain != nil {
			t.Errorf("%s has a toolchain line, which GOTOOLCHAIN=local ignores: raise its go line instead", path)
		}
		return "go" + file.Go.Version
	}
	installed := goVersion("../../go.mod")
	for _, pattern := range []string{"recipes/*.mod", "../../tools/*.mod"} {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("%s matches nothing: %v", pattern, err)
		}
		for _, path := range paths {
			if needed := goVersion(path); version.Compare(needed, installed) > 0 {
				t.Errorf("%s needs %s, and go.mod names %s", path, needed, installed)
			}
		}
	}
}
