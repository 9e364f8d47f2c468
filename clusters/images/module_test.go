package images

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

func TestOwnModuleIsTheOneInGoMod(t *testing.T) {
	text, err := os.ReadFile("../../go.mod")
	must(t, err)
	if path := modfile.ModulePath(text); path != ownModule {
		t.Errorf("go.mod names %s", path)
	}
}

func TestOwnSourceIsFoundWithATrimmedPath(t *testing.T) {
	// This go gives what it was asked for in place of a directory.
	bin := t.TempDir()
	const script = `#!/bin/sh
case $1 in mod) echo "{\"Dir\": \"$4\"}" ;; list) echo "listed $5" ;; esac`
	must(t, os.WriteFile(filepath.Join(bin, "go"), []byte(script), 0o755))
	t.Setenv("PATH", bin)
	dependency := func(replace *debug.Module) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Path: "acme.test/driver", Version: "v9.0.0"}, Deps: []*debug.Module{
			{Path: ownModule + "-extras", Version: "v8.0.0"}, {Path: ownModule, Version: "v1.2.3", Replace: replace},
		}}
	}
	for name, c := range map[string]struct {
		info *debug.BuildInfo
		want string
	}{
		"installed":             {&debug.BuildInfo{Main: debug.Module{Path: ownModule, Version: "v1.0.0"}}, ownModule + "@v1.0.0"},
		"an edited checkout":    {&debug.BuildInfo{Main: debug.Module{Path: ownModule, Version: "v1.0.0+dirty"}}, "listed " + ownModule},
		"a dependency":          {dependency(nil), ownModule + "@v1.2.3"},
		"a fork":                {dependency(&debug.Module{Path: "acme.test/fork", Version: "v1.2.4"}), "acme.test/fork@v1.2.4"},
		"an absolute directory": {dependency(&debug.Module{Path: "/src/plimsoll", Version: "(devel)"}), "/src/plimsoll"},
		"a relative directory":  {dependency(&debug.Module{Path: "../plimsoll", Version: "(devel)"}), "listed " + ownModule},
		"no build info":         {nil, "listed " + ownModule},
	} {
		if got, err := ownSource(t.Context(), ownModule+"@v1.2.3/clusters/images/driver.go", c.info, bin); err != nil || got != c.want {
			t.Errorf("%s gave %q, %v; want %q", name, got, err, c.want)
		}
	}
	file, err := filepath.Abs("driver.go")
	must(t, err)
	if got, err := ownSource(t.Context(), file, dependency(nil), bin); err != nil || got != strings.TrimSuffix(file, "/clusters/images/driver.go") {
		t.Errorf("a whole path gave %q, %v", got, err)
	}
}
