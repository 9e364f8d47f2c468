package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/progress"
)

// Spec is a cluster to make.
type Spec struct {
	Name   string
	Config config.Config
	// DriverName is the --driver flag, and Driver what it names.
	DriverName string
	Driver     Driver
	OfRun      bool
	// LogDir, if set, is where the driver's logs go if the cluster does not come up.
	LogDir string
}

// ImageOptions are the image settings of a configuration.
func ImageOptions(c config.Config) images.Options {
	return images.Options{Kubernetes: c.Cluster.Kubernetes, NodeImage: c.Cluster.NodeImage, Mirror: c.Images.Mirror}
}

// Up makes a cluster and installs the driver. If it fails, it removes what it made.
func (h *Host) Up(ctx context.Context, spec Spec) (_ *Cluster, err error) {
	c := h.newCluster(spec)
	if c.lock, err = lockState(c.dir); err != nil {
		return nil, err
	}
	set, driver, err := h.prepare(ctx, c, spec)
	if err != nil {
		c.Release()
		return nil, err
	}
	if err = c.create(ctx, set, driver); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if file, _ := c.saveLogs(ctx, spec.Driver, spec.LogDir); file != "" { // Some logs are better than none.
			err = fmt.Errorf("%w\nThe driver's logs and the cluster's warnings are in %s", err, file)
		}
		return nil, errors.Join(err, c.Down(ctx))
	}
	return c, nil
}

func (h *Host) newCluster(spec Spec) *Cluster {
	return &Cluster{dir: stateDir(h.Cache, spec.Name), display: h.display,
		Name: spec.Name, Owner: rand.String(12), Engine: h.Engine, Images: h.Images.Source, Config: spec.Config, Driver: spec.DriverName, OfRun: spec.OfRun}
}

// prepare does all that can fail without leaving a cluster to remove.
func (h *Host) prepare(ctx context.Context, c *Cluster, spec Spec) (set images.Set, driver installation, err error) {
	if validate := spec.Driver.Validate; validate != nil {
		if err := validate(spec.Config); err != nil {
			return set, driver, err
		}
	}
	nodes, err := containers(ctx, h.Engine, spec.Name)
	switch {
	case err != nil:
		return set, driver, err
	case len(nodes) > 0 && nodes[0].owner == "":
		return set, driver, fmt.Errorf("a kind cluster named %s exists, and is not Plimsoll's: choose another --name", spec.Name)
	case len(nodes) > 0 || exists(c.dir):
		return set, driver, fmt.Errorf("cluster %[1]s exists: remove it with `plimsoll down --name %[1]s`, or choose another --name", spec.Name)
	}
	if err := h.checkInotify(ctx, spec.Config.Cluster.Workers+1); err != nil {
		return set, driver, err
	}
	if set, driver, err = c.installation(ctx, h.Images, spec.Driver); err != nil {
		return set, driver, err
	}
	c.NodeImage, c.NodeFile = set.Node.Name, set.Node.File
	if err := h.LoadNode(ctx, set); err != nil {
		return set, driver, err
	}
	return set, driver, h.checkRemoteStorage(ctx, set.Node.Name)
}

// LoadNode puts the node image in the engine, unless it is there.
func (h *Host) LoadNode(ctx context.Context, set images.Set) error {
	if h.Engine.ImageID(ctx, set.Node.Name) != "" {
		return nil
	}
	return h.display.Step("load the node image into "+string(h.Engine), func(*progress.Task) error {
		_, err := h.Engine.Run(ctx, "load", "--input", set.Node.File)
		return err
	})
}

func (c *Cluster) create(ctx context.Context, set images.Set, driver installation) error {
	limit := c.scaled(5 * time.Minute)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the cluster was not ready within %s; if it was only slow, raise timeoutScale", limit))
	defer cancel()
	if err := c.writeState(set.Binary); err != nil {
		return err
	}
	if err := c.step("start the nodes", func() error { return c.provision(ctx) }); err != nil {
		return err
	}
	if err := c.step("start the control plane", func() error { return c.startControlPlane(ctx, driver.manifests) }); err != nil {
		return err
	}
	if err := c.step("join the workers", func() error {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return c.joinWorkers(ctx) })
		group.Go(func() error { return c.applyDriver(ctx, driver) })
		return group.Wait()
	}); err != nil {
		return err
	}
	if err := c.step("start the driver", func() error { return c.awaitDriver(ctx, driver.Driver, nil) }); err != nil {
		return err
	}
	if err := c.step("wait for Services and DNS", func() error { return c.awaitSystem(ctx) }); err != nil {
		return err
	}
	if err := c.noteLoaded(imagesIn(driver.manifests)); err != nil {
		return err
	}
	// Written last, it also says that the cluster is whole.
	return os.WriteFile(filepath.Join(c.dir, "kubeconfig"), c.Kubeconfig, 0o600)
}

func (c *Cluster) step(name string, work func() error) error {
	return c.display.Step(name, func(task *progress.Task) error {
		c.task.Store(task)
		return work()
	})
}

func (c *Cluster) waitingFor(why string) {
	if task := c.task.Load(); task != nil {
		task.Detailf("(%s)", why)
	}
}

// stateFile is a file in the directory that the nodes mount.
type stateFile struct{ path, text string }

func (c *Cluster) writeState(binary string) error {
	if err := writeRecord(c.dir, c.Record); err != nil {
		return err
	}
	files := filepath.Join(c.dir, "files")
	err := os.MkdirAll(filepath.Join(c.dir, "shared"), 0o755)
	for _, file := range []stateFile{
		// All wait on etcd, which kubeadm's share of a busy host would starve. With CoreDNS these fit on one core.
		componentPatch("etcd", "350m"), componentPatch("kube-apiserver", "300m"),
		componentPatch("kube-controller-manager", "150m"), componentPatch("kube-scheduler", "100m"),
		{"patches/corednsdeployment.yaml", coreDNSPatch},
		{"containerd.sh", containerdScript},
		{containerdDropIns + "/plimsoll.conf", containerdDropIn},
	} {
		path := filepath.Join(files, file.path)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(file.text), 0o644))
	}
	return errors.Join(err, images.Link(binary, filepath.Join(files, filepath.Base(helper))))
}
