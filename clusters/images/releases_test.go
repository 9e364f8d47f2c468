package images

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

func TestOnlyPinnedVersionsAreBuilt(t *testing.T) {
	m := newMirror(t)
	offerLVM(t, oldestLVM)
	t.Setenv("PLIMSOLL_IMAGES", "build")
	for _, version := range buildableVersions() {
		m.options.Kubernetes = version
		if got := m.open(noEngine).release().version; got != version {
			t.Errorf("%s would build %s", version, got)
		}
	}
	_, err := Open(t.Context(), m.cache, noEngine, Options{Kubernetes: "v1.36.0"}, nil)
	refused(t, err, append(buildableVersions(), "v1.36.0")...)
}

func TestVersionsShareAllButTheirNode(t *testing.T) {
	kinds := map[string]bool{}
	for _, node := range []nodeRecipe{slimNode, kindNode} {
		usual := (&Store{node: node}).built()
		for _, r := range releases() {
			got := (&Store{Kubernetes: r.version, node: node}).built()
			if got.provisioner.key != usual.provisioner.key || got.tools.key != usual.tools.key {
				t.Errorf("%s has sidecars or tools of its own", r.version)
			}
			if kinds[got.node.kind] {
				t.Errorf("two nodes are of the kind %s, so that one could prune the other", got.node.kind)
			}
			kinds[got.node.kind] = true
		}
	}
}

func TestOlderPinsAreKubernetesAloneAndChecksummed(t *testing.T) {
	for _, r := range releases()[1:] {
		name := "recipes/" + r.programs.kind
		file, err := modfile.Parse(name, []byte(recipe(name+".mod")), nil)
		must(t, err)
		for _, tool := range file.Tool {
			if !strings.HasPrefix(tool.Path, kubernetesModule+"/cmd/kube") {
				t.Errorf("%s compiles %s", name, tool.Path)
			}
		}
		replaced := map[string]string{}
		for _, replace := range file.Replace {
			if replaced[replace.Old.Path] = replace.New.Version; replace.New.Version != "v0"+strings.TrimPrefix(r.version, "v1") {
				t.Errorf("%s uses %s", name, replace.New)
			}
		}
		sums := recipe(name + ".sum")
		for _, require := range file.Require {
			version, ok := replaced[require.Mod.Path]
			if !ok {
				version = require.Mod.Version
			}
			if !strings.Contains(sums, require.Mod.Path+" "+version+" h1:") {
				t.Errorf("%s has no checksum for %s", name, require.Mod.Path)
			}
		}
	}
}

func TestNightlyBuildsEachOlderVersion(t *testing.T) {
	workflow, err := os.ReadFile("../../.github/workflows/nightly.yml")
	must(t, err)
	var built []string
	for _, cell := range regexp.MustCompile(`kubernetes: (v[\d.]+),.* images: build`).FindAllStringSubmatch(string(workflow), -1) {
		built = append(built, cell[1])
	}
	if want := buildableVersions()[1:]; !slices.Equal(built, want) {
		t.Errorf("the nightly run builds %q, want %q", built, want)
	}
	manual, err := os.ReadFile("../../docs/quick-start.md")
	must(t, err)
	for _, r := range releases() {
		if !strings.Contains(string(manual), r.version) || r.suffix != "" && r.suffix != "-"+semver.MajorMinor(r.version) {
			t.Errorf("%s is not in the manual, or is pinned as %s", r.version, r.programs.kind)
		}
	}
}
