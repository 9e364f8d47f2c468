package clusters

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	kind "sigs.k8s.io/kind/pkg/cluster"
	kindcmd "sigs.k8s.io/kind/pkg/cmd"
	kindload "sigs.k8s.io/kind/pkg/cmd/kind/load"
	kindlog "sigs.k8s.io/kind/pkg/log"

	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/progress"
)

// BenchmarkUp times Up beside the same cluster made step by step. Run it with -benchtime 1x.
func BenchmarkUp(b *testing.B) {
	display := progress.New(io.Discard)
	defer display.Close()
	spec := Spec{Name: "plimsoll-bench", Config: config.Default(), DriverName: BundledDriver}
	host, err := OpenHost(b.Context(), ImageOptions(spec.Config), display)
	check(b, err)
	// An untimed cluster first, so that neither side pays for images or a cold page cache.
	timed := func(up func(context.Context, Spec) (*Cluster, error)) float64 {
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
		steps += timed(host.stepByStep)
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

// stepByStep is `kind create cluster`, `kind load image-archive` for each image, then applying the
// manifests and waiting. It has Up's node image, settings and objects, and leaves out only the processes' start-up.
func (h *Host) stepByStep(ctx context.Context, spec Spec) (c *Cluster, err error) {
	c = h.newCluster(spec)
	if c.lock, err = lockState(c.dir); err != nil {
		return nil, err
	}
	set, driver, err := h.prepare(ctx, c, spec)
	if err != nil {
		return c, err
	}
	if err := c.writeState(set.Binary); err != nil {
		return c, err
	}
	kubeconfig := filepath.Join(c.dir, "kind-kubeconfig")
	if err := c.provider().Create(c.Name, kind.CreateWithV1Alpha4Config(c.KindConfig(c.dir)), kind.CreateWithKubeconfigPath(kubeconfig)); err != nil {
		return c, err
	}
	text, err := os.ReadFile(kubeconfig)
	if err != nil {
		return c, err
	}
	if err := c.connect(text); err != nil {
		return c, err
	}
	if err := c.prepareNodes(ctx); err != nil {
		return c, err
	}
	if err := os.Setenv("KIND_EXPERIMENTAL_PROVIDER", string(c.Engine)); err != nil {
		return c, err
	}
	var loaded []string
	for _, image := range slices.Concat(driver.controlPlane, driver.workers) {
		if slices.Contains(loaded, image.File) {
			continue
		}
		loaded = append(loaded, image.File)
		load := kindload.NewCommand(kindlog.NoopLogger{}, kindcmd.IOStreams{In: &bytes.Buffer{}, Out: io.Discard, ErrOut: io.Discard})
		load.SetArgs([]string{"image-archive", "--name", c.Name, image.File})
		if err := load.Execute(); err != nil {
			return c, err
		}
	}
	for _, step := range []func(context.Context) error{driver.apply, driver.await, c.awaitSystem} {
		if err := step(ctx); err != nil {
			return c, err
		}
	}
	return c, nil
}
