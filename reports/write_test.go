package reports

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestAReaderNeverSeesHalfAFile(t *testing.T) {
	r, dir := generated(1), t.TempDir()
	must(t, Write(dir, r))
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 20 && err == nil; i++ {
			err = Save(dir, r)
		}
		done <- err
	}()
	for len(done) == 0 {
		load(t, dir)
	}
	must(t, <-done)
	if files, err := os.ReadDir(dir); err != nil || len(files) != 4 {
		t.Errorf("want the four files alone, got %v (%v)", files, err)
	}
}

func TestRenderShowsTheNewestAndSparesItsInputs(t *testing.T) {
	dir := t.TempDir()
	must(t, Save(dir, failing()))
	saved := read(t, dir, ResultsFile)
	must(t, Render(dir, []*Results{generated(9), load(t, dir)}))
	contains(t, read(t, dir, HTMLFile), "<h1>Passed</h1>", "2 runs, from 2026-01-02", "1 of 2 runs")
	if read(t, dir, ResultsFile) != saved {
		t.Error("the input changed")
	}

	misnamed := filepath.Join(dir, HTMLFile)
	must(t, os.Rename(filepath.Join(dir, ResultsFile), misnamed))
	if err := Render(dir, []*Results{load(t, misnamed)}); err == nil || read(t, misnamed) != saved {
		t.Errorf("an input named like an output was not spared: %v", err)
	}
}

// Interrupted runs and other drivers leave any series absent, empty or odd.
func TestAnySubsetOfSeriesRenders(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(40) {
		r := generated(seed)
		r.Checks, r.Started = r.Checks[180:], time.Time{}
		for i := range r.Benchmarks {
			switch s := &r.Benchmarks[i]; random.IntN(8) {
			case 0:
				*s = Series{ID: "bench-new", Metric: strconv.Itoa(i), Unit: s.Unit, Samples: s.Samples}
			case 1, 2:
				s.Samples, s.Groups, s.Outcomes, s.Timeouts = nil, nil, nil, random.IntN(2)
			case 3:
				multiply(s, []float64{0, -1, 1e-300, 1e10}[random.IntN(4)])
			case 4:
				s.Labels, s.Groups, s.Outcomes, s.Model = nil, nil, nil, s.Model[:min(1, len(s.Model))]
			}
		}
		var out strings.Builder
		must(t, writeHTML(&out, r.settled(), []*Results{generated(0), r}))
		must(t, PrintSummary(&out, r))
		must(t, Compare(generated(0), r).Text(&out))
		for _, bad := range []string{"NaN", "+Inf", "-Inf", "ZgotmplZ", "%!"} {
			if at := strings.Index(out.String(), bad); at >= 0 {
				t.Fatalf("seed %d shows %s: %.200s", seed, bad, out.String()[max(0, at-100):])
			}
		}
		contains(t, out.String(), "All figures of bench-")
	}
}

func BenchmarkYearOfResults(b *testing.B) {
	dir := b.TempDir()
	paths := make([]string, 365)
	for day := range paths {
		paths[day] = filepath.Join(dir, strconv.Itoa(day))
		must(b, Save(paths[day], generated(uint64(day))))
	}
	for b.Loop() {
		var runs []*Results
		for _, path := range paths {
			runs = append(runs, load(b, path))
		}
		must(b, Render(dir, runs))
	}
	b.ReportMetric(float64(len(read(b, dir, HTMLFile)))/1024, "KiB/page")
}

func BenchmarkSave(b *testing.B) {
	r, dir := generated(1), b.TempDir()
	for b.Loop() {
		must(b, Save(dir, r))
	}
}
