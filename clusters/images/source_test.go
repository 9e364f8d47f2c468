package images

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/progress"
)

func TestAutoSaysWhyItBuildsAndForHowLong(t *testing.T) {
	m, registry := stocked(t)
	offerLVM(t, oldestLVM)
	choose := func(kubernetes string) (*Store, string, error) {
		var out strings.Builder
		s := &Store{Kubernetes: kubernetes, dir: filepath.Join(m.cache, "images"), display: progress.New(&out)}
		err := s.chooseSource(t.Context(), registry.probeRegistry)
		s.display.Close()
		return s, out.String(), err
	}
	if s, said, err := choose(""); err != nil || s.Source != Pull || said != "" {
		t.Errorf("with a registry it chose %s, %v, and said %q", s.Source, err, said)
	}

	m.reset(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusForbidden)
		return true
	})
	for kubernetes, duration := range map[string]string{"": "about 10 minutes", releases()[1].version: "about 15 minutes"} {
		if s, said, err := choose(kubernetes); err != nil || s.Source != Build || !strings.Contains(said, "403") || !strings.Contains(said, duration) {
			t.Errorf("with no registry it chose %s, %v, and said %q", s.Source, err, said)
		}
	}
	_, _, err := choose("v1.33.0")
	refused(t, err, "v1.33.0 needs a registry", "403")

	built := (&Store{}).built()
	for _, a := range []artifact{built.node.artifact, built.provisioner.artifact, built.tools} {
		must(t, os.WriteFile(registry.path(a), nil, 0o600))
	}
	if _, said, err := choose(""); err != nil || said != "" {
		t.Errorf("with nothing to build it gave %v, and said %q", err, said)
	}
}

func TestUnknownNodeRecipeIsRefused(t *testing.T) {
	t.Setenv("PLIMSOLL_NODE", "full")
	_, err := Open(t.Context(), t.TempDir(), noEngine, Options{}, nil)
	refused(t, err, "PLIMSOLL_NODE", "slim or kind")
}
