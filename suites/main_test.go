package suites_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/e2e-framework/pkg/env"

	"github.com/plimsoll/plimsoll/e2e"
)

var (
	harness     e2e.Harness
	environment env.Environment
)

func TestMain(m *testing.M) {
	harness.AddFlags(flag.CommandLine)
	var err error
	if environment, err = harness.NewEnvironment(); err == nil {
		// `go test` starts in this directory, but people name files from the module's root.
		err = os.Chdir("..")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if runsTestStorage() {
		environment.Setup(harness.Setup).Finish(harness.Finish)
	}
	os.Exit(harness.Run(environment, m))
}

// runsTestStorage keeps `go test ./...` from creating a cluster when its flags choose other tests.
func runsTestStorage() bool {
	value := func(name string) string { return flag.Lookup("test." + name).Value.String() }
	top, subtests, _ := strings.Cut(value("run"), "/")
	chosen, err := regexp.MatchString(top, "TestStorage")
	// After a slash, a bar may start another whole pattern.
	return !testing.Short() && value("list") == "" && (chosen || err != nil || strings.Contains(subtests, "|"))
}

// TestStorage is the main job, with a subtest for each check and benchmark.
func TestStorage(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out all that needs a cluster")
	}
	defeatTestCache(t)
	harness.Test(t, environment)
}

// defeatTestCache opens a file in the module that is dated in the future. Go caches no result that read so new a file.
func defeatTestCache(t *testing.T) {
	// Go would take a relative path to start from this directory, as it did not see TestMain leave it.
	path, err := filepath.Abs(filepath.Join("out", ".never-cached"))
	tomorrow := time.Now().Add(24 * time.Hour)
	if err := errors.Join(err, os.MkdirAll("out", 0o755), os.WriteFile(path, nil, 0o644), os.Chtimes(path, tomorrow, tomorrow)); err != nil {
		t.Fatal(err)
	}
}
