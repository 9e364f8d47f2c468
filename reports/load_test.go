package reports

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func load(t testing.TB, path string) *Results {
	t.Helper()
	r, err := Load(path)
	must(t, err)
	return r
}

func contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

// Every file in testdata is one that all later releases must open.
func TestSavedFilesStillOpen(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.json")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no saved files: %v", err)
	}
	for _, path := range paths {
		r, dir := load(t, path), t.TempDir()
		must(t, Render(dir, []*Results{r, r}))
		contains(t, read(t, dir, HTMLFile), r.Checks[0].ID, "<svg viewBox", r.headlines()[0].Value())
		if c := Compare(r, r); c.Regressed() || c.shared == 0 {
			t.Errorf("%s does not compare equal to itself", path)
		}
	}
}

func TestSaveAndLoad(t *testing.T) {
	r, dir := failing(), filepath.Join(t.TempDir(), "new", "directory")
	must(t, Save(dir, r))
	if diff := cmp.Diff(failing(), r); diff != "" {
		t.Errorf("Save changed its argument:\n%s", diff)
	}
	got, want := load(t, dir), r.settled()
	want.Source = filepath.Join(dir, ResultsFile)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-saved +loaded):\n%s", diff)
	}
	if got.Verdicts.Profiles[Core] != VerdictFailed || got.Benchmarks[0].Summary.N != 30 {
		t.Errorf("verdicts or summaries were not stored: %+v %+v", got.Verdicts, got.Benchmarks[0].Summary)
	}
}

func TestANaNSampleDoesNotLoseTheRun(t *testing.T) {
	r, dir := generated(1), t.TempDir()
	r.Benchmarks[0].Samples[0] = math.NaN()
	must(t, Write(dir, r))
	if saved := load(t, dir); r.ExitCode() != 1 || saved.ExitCode() != 1 || saved.Benchmarks[0].Invalid == "" {
		t.Error("the series was not marked invalid")
	}
}

func TestLoadReadsWhatWindowsSaves(t *testing.T) {
	plain := strings.ReplaceAll(read(t, "testdata/minimal.json"), "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(t, err)
	for _, text := range []string{plain, "\ufeff" + plain, wide} {
		r, err := decode(strings.NewReader(text))
		must(t, err)
		contains(t, r.headlines()[0].Value(), "40.5 ms")
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	good := read(t, "testdata/minimal.json")
	edit := func(old, with string) string { return strings.Replace(good, old, with, 1) }
	for _, tc := range []struct{ text, want string }{
		{" \n", "is empty"},
		{"<!doctype html>", "not a results file"},
		{`{"kind": "Pod"}`, "no formatVersion"},
		{`[1]`, "not a results file"},
		{`{"formatVersion": 1}`, "neither checks nor benchmarks"},
		{`{"checks": "moved", "started": "at dawn", "formatVersion": 2}`, "newer than this release"},
		{edit("1,", `"1",`), "formatVersion cannot be a JSON string"},
		{edit("41.2", `"41.2"`), "line 6: benchmarks.0.samples.0 cannot be"},
		{edit("41.2", "null"), "a sample is null"},
		{edit("41.2", "1e300"), "over the limit"},
		{edit("passed", "ok"), `status "ok"`},
		{edit(`"timeouts": 0`, `"timeouts": -1`), "timeouts is -1"},
		{edit(`"timeouts": 0`, `"timeouts": 9223372036854775807`), "over the limit"},
		{edit(`"timeouts": 0`, `"groups": [1]`), "1 groups for 2 samples"},
		{edit(`"ms"`, `"ratio"`), "outside 0 to 1"},
		{edit(`"checks": [`, `"checks": [{"id": "reclaim-retain", "status": "failed"},`), "appears twice"},
		{good + good, "a file holds one run"},
		{strings.Repeat(" ", MaxFileBytes+1), "limit of 64 MiB"},
	} {
		if _, err := decode(strings.NewReader(tc.text)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("want %q, got %v", tc.want, err)
		}
	}
	for n := 1; n < len(strings.TrimSpace(good)); n++ {
		if _, err := decode(strings.NewReader(good[:n])); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("cut to %d bytes: %v", n, err)
		}
	}
}
