package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/progress"
)

// Cluster is a kind cluster of ours, which this process holds until Release or Down.
type Cluster struct {
	Record
	Kubeconfig []byte
	Client     *kube.Client

	dir     string
	lock    *flock.Flock
	display *progress.Display
	// task is the step under way.
	task atomic.Pointer[progress.Task]
}

// Open takes hold of a cluster that `up` left running.
func Open(ctx context.Context, cache, name string, display *progress.Display) (_ *Cluster, err error) {
	c := &Cluster{dir: stateDir(cache, name), display: display}
	if c.lock, err = lockState(c.dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.Release()
		}
	}()
	kubeconfig, err := os.ReadFile(KubeconfigPath(cache, name))
	if errors.Is(err, os.ErrNotExist) {
		return nil, notReady(name)
	} else if err != nil {
		return nil, err
	}
	if c.Record, err = readRecord(c.dir); err != nil {
		return nil, err
	}
	if err := c.Engine.Reach(ctx, cache); err != nil {
		return nil, err
	}
	if err := c.checkRunning(ctx); err != nil {
		return nil, err
	}
	return c, c.connect(kubeconfig)
}

func (c *Cluster) connect(kubeconfig []byte) error {
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err == nil {
		c.Kubeconfig = kubeconfig
		c.Client, err = kube.NewClient(config)
	}
	return err
}

// ReadRecord says what `up` installed on a cluster, without taking hold of it.
func ReadRecord(cache, name string) (Record, error) {
	record, err := readRecord(stateDir(cache, name))
	if errors.Is(err, os.ErrNotExist) {
		err = notReady(name)
	}
	return record, err
}

func notReady(name string) error {
	return fmt.Errorf("there is no ready cluster %[1]s: make it with `plimsoll up --name %[1]s`", name)
}

// Release lets go of the cluster, and leaves it running.
func (c *Cluster) Release() { unlockState(c.dir, c.lock) }

// Exec runs a command as root on a node.
func (c *Cluster) Exec(ctx context.Context, node string, argv ...string) (string, error) {
	return c.Engine.Run(ctx, append([]string{"exec", "--privileged", node}, argv...)...)
}

// Stop cuts a node's power.
func (c *Cluster) Stop(ctx context.Context, node string) error {
	_, err := c.Engine.Run(ctx, "stop", "-t", "0", node)
	return err
}

// Restart cuts a node's power, if it has any, and starts it again.
func (c *Cluster) Restart(ctx context.Context, node string) error {
	if _, err := c.Engine.Run(ctx, "restart", "-t", "0", node); err != nil {
		return err
	}
	// The node may have a new address, which the others must route to.
	return c.prepareNodes(ctx)
}

func (r Record) scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) * r.Config.TimeoutScale)
}

// stretched is scaled, for a wait that a small timeoutScale must not shorten.
func (r Record) stretched(d time.Duration) time.Duration { return max(r.scaled(d), d) }

// openStore opens the images of a cluster that is running, whose host needs no more examining.
func (c *Cluster) openStore(ctx context.Context) (*images.Store, error) {
	cache, err := images.CacheDir()
	if err != nil {
		return nil, err
	}
	return images.Open(ctx, cache, c.Engine, ImageOptions(c.Config), c.display)
}
