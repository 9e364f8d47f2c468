// Command speed measures the targets that need two drivers, or an altered one, on one cluster.
// It prints figures and judges none: see docs/figures.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/reports/stats"
	"github.com/plimsoll/plimsoll/test/lab"
)

const out = "out/speed"

// session is the parts' cluster, and what they have found.
type session struct {
	*lab.Lab
	findings strings.Builder
}

type part struct {
	name string
	run  func(*session, context.Context) error
}

func main() {
	flag.Usage = func() { fmt.Fprintln(os.Stderr, "usage: go run ./test/speed [scale] [peers] [calibrate]") }
	flag.Parse()
	// In this order whatever the arguments', as each leaves the cluster changed for the next.
	parts := slices.DeleteFunc([]part{{"scale", (*session).scale}, {"peers", (*session).peers}, {"calibrate", (*session).calibrate}},
		func(p part) bool { return !slices.Contains(flag.Args(), p.name) })
	if len(parts) == 0 || len(parts) != flag.NArg() {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := command.Interruptible(context.Background())
	display := progress.New(os.Stderr)
	var s session
	err := lab.With(ctx, plimsoll.Options{Out: out, Progress: display}, func(l *lab.Lab) (err error) {
		s.Lab = l
		for _, p := range parts {
			err = errors.Join(err, p.run(&s, ctx))
		}
		return err
	})
	display.Close()
	stop()
	fmt.Print(s.findings.String())
	if err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

// measure runs benchmarks with the given settings, and fails unless all are valid.
func (s *session) measure(ctx context.Context, name, settings string, o plimsoll.Options) (*reports.Results, error) {
	o.Config = filepath.Join(out, name+".yaml")
	if err := os.WriteFile(o.Config, []byte("version: 1\n"+settings), 0o644); err != nil {
		return nil, err
	}
	results, err := s.Run(ctx, name, o)
	if err == nil && results.ExitCode() != 0 {
		err = fmt.Errorf("a benchmark failed: see %s/%s", out, name)
	}
	return results, err
}

func find(r *reports.Results, id, metric string, label reports.Label, value string) reports.Series {
	for _, s := range r.Benchmarks {
		if s.ID == id && s.Metric == metric && s.Labels[label] == value {
			return s
		}
	}
	panic(id + " passed with no series " + metric)
}

func idleSeries(r *reports.Results) reports.Series {
	return find(r, "bench-bind-idle", "bound", reports.LabelMode, "Immediate")
}

func idle(r *reports.Results) float64 { return *idleSeries(r).Summary.P50 }

func burst(r *reports.Results, claims string) float64 {
	return *find(r, "bench-bind-burst", "all-bound", reports.LabelClaims, claims).Summary.P50
}

func (s *session) scale(ctx context.Context) error {
	o := plimsoll.Options{Focus: "^bench-bind-burst$"}
	hundred, err := s.measure(ctx, "100", "bursts: [100]\nsamples: {burst: 3}", o)
	if err != nil {
		return err
	}
	thousand, err := s.measure(ctx, "1000", "bursts: [1000]", o)
	if err != nil {
		return err
	}
	small, large := burst(hundred, "100"), burst(thousand, "1000")
	var usage syscall.Rusage
	err = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	fmt.Fprintf(&s.findings, "100 claims %.0f ms, 1000 claims %.0f ms: %.1fx; peak memory %d MiB\n", small, large, large/small, usage.Maxrss>>10)
	return err
}

// peers treats every driver alike, as a class on an existing cluster, and times each while the other is installed too.
func (s *session) peers(ctx context.Context) error {
	measure := func(name string, bursts int, o plimsoll.Options) (*reports.Results, error) {
		o.Focus = "^bench-bind-(idle|burst)$"
		return s.measure(ctx, name, fmt.Sprintf("bursts: [100]\nsamples: {burst: %d}\nclaimSize: 64Mi\nlimits: {claims: 200, storage: 100Gi}", bursts), o)
	}
	peers := []struct {
		name, file string
		bursts     int
		results    *reports.Results
	}{
		{name: "hostpath", file: "examples/hostpath/driver.yaml", bursts: 1}, // Its rate limit sets the time, which so hardly varies.
		{name: "hostpath-unthrottled", file: "examples/hostpath-unthrottled.yaml", bursts: 5},
	}
	for i, peer := range peers {
		driver, _, err := driverfile.Load(peer.file)
		if err != nil {
			return err
		}
		if err := s.Add(ctx, driver); err != nil {
			return err
		}
		if peers[i].results, err = measure(peer.name, peer.bursts, plimsoll.Options{Driver: peer.file}); err != nil {
			return err
		}
	}
	ours, err := measure("lvm", 5, plimsoll.Options{Driver: "test/speed/lvm.yaml"})
	if err != nil {
		return err
	}
	fmt.Fprintf(&s.findings, "%-22s idle p50 %.1f ms; 100 claims %.0f ms\n", "lvm", idle(ours), burst(ours, "100"))
	for _, peer := range peers {
		theirs := peer.results
		fmt.Fprintf(&s.findings, "%-22s idle p50 %.1f ms (lvm takes %.2fx); 100 claims %.0f ms (lvm takes %.2fx)\n",
			peer.name, idle(theirs), idle(ours)/idle(theirs), burst(theirs, "100"), burst(ours, "100")/burst(theirs, "100"))
	}
	return nil
}

// calibrate puts known delays into CreateVolume: half the binding time for compare, and 250 ms for the stopwatch.
func (s *session) calibrate(ctx context.Context) error {
	o := plimsoll.Options{Focus: "^bench-bind-idle$"}
	delayed := func(name, settings, when string, ms float64) (*reports.Results, error) {
		const file, create = "driver/csi/controller.go", "v, err := c.volumes.Create(ctx, request)"
		// After the work, so that the work itself runs as warm as ever.
		if err := s.Install(ctx,
			lab.Edit{File: file, Old: `"slices"`, New: "\"slices\"\n\"time\""},
			lab.Edit{File: file, Old: create, New: fmt.Sprintf("%s\nif %s { time.Sleep(%d * time.Microsecond) }", create, when, int(ms*1000))},
		); err != nil {
			return nil, err
		}
		return s.measure(ctx, name, settings, o)
	}
	sound, err := s.measure(ctx, "sound", "", o)
	if err != nil {
		return err
	}
	slower, err := delayed("half-slower", "", "true", idle(sound)/2)
	if err != nil {
		return err
	}
	fmt.Fprintf(&s.findings, "a driver made 50%% slower measures %.2fx, and compare exits %d\n", idle(slower)/idle(sound), reports.Compare(sound, slower).ExitCode())

	// A host's speed drifts by more than the tolerance from one run to the next, so one run has both kinds of claim,
	// by a random bit of the volume's name. No delayed claim can take less than the delay, and hardly another takes more.
	const delay = 250
	mixed, err := delayed("250ms", "samples: {bind: 300}", "request.Name[len(request.Name)-1]%2 == 0", delay)
	if err != nil {
		return err
	}
	samples := slices.Sorted(slices.Values(idleSeries(mixed).Samples))
	plain, _ := slices.BinarySearch(samples, delay)
	median := func(ms []float64) stats.Estimate { return stats.EstimateMedian(ms, ms) }
	moved := stats.Difference(median(samples[:plain]), median(samples[plain:]))
	fmt.Fprintf(&s.findings, "a %d ms delay moves the median by %.1f ms (95%% CI %.1f to %.1f; %d claims without it, %d with)\n",
		delay, moved.Value, moved.Low, moved.High, plain, len(samples)-plain)
	return nil
}
