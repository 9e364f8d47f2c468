package clusters_test

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/suites/lvm"
)

// BenchmarkUp times Up beside the same cluster made step by step. Run it with -benchtime 1x.
func BenchmarkUp(b *testing.B) {
	display := progress.New(io.Discard)
	defer display.Close()
	spec := clusters.Spec{Name: "plimsoll-bench", Config: config.Default(), DriverName: clusters.BundledDriver, Driver: lvm.Driver()}
	host, err := clusters.OpenHost(b.Context(), clusters.ImageOptions(spec.Config), display)
	check(b, err)
	// An untimed cluster first, so that neither side pays for images or a cold page cache.
	timed := func(up func(context.Context, clusters.Spec) (*clusters.Cluster, error)) float64 {
		start := time.Now()
		c, err := up(b.Context(), spec)
		took := time.Since(start).Seconds()
		if c != nil {
			check(b, c.Down(b.Context()))
		}
		check(b, err)
		return took
	}
	timed(host.Up)
	var ours, steps float64
	for b.Loop() {
		ours += timed(host.Up)
		steps += timed(host.StepByStep)
	}
	b.ReportMetric(ours/float64(b.N), "up-s")
	b.ReportMetric(steps/float64(b.N), "steps-s")
	b.ReportMetric(steps/ours, "times-as-fast")
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
