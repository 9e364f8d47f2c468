package clusters

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	kind "sigs.k8s.io/kind/pkg/cluster"
	kindcmd "sigs.k8s.io/kind/pkg/cmd"
	kindload "sigs.k8s.io/kind/pkg/cmd/kind/load"
	kindlog "sigs.k8s.io/kind/pkg/log"
)

// StepByStep is `kind create cluster`, `kind load image-archive` for each image, then applying the
// manifests and waiting. It has Up's node image, settings and objects, and leaves out only the processes' start-up.
func (h *Host) StepByStep(ctx context.Context, spec Spec) (c *Cluster, err error) {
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
	for _, image := range slices.Concat(driver.manifests.ControlPlaneImages, driver.manifests.WorkerImages) {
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
	if err := c.applyDriver(ctx, driver); err != nil {
		return c, err
	}
	if err := c.awaitDriver(ctx, driver.Driver, nil); err != nil {
		return c, err
	}
	return c, c.awaitSystem(ctx)
}
