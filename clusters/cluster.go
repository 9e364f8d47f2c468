package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/progress"
)

// Cluster is a kind cluster of ours, which this process holds until Release or Down.
type Cluster struct {
	Record
	Kubeconfig []byte
	REST       *rest.Config

	dir     string
	lock    *flock.Flock
	client  client.Client
	display *progress.Display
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
	kubeconfig, err := os.ReadFile(filepath.Join(c.dir, "kubeconfig"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no ready cluster %[1]s: make it with `plimsoll up --name %[1]s`", name)
	} else if err != nil {
		return nil, err
	}
	if c.Record, err = readRecord(c.dir); err != nil {
		return nil, err
	}
	return c, errors.Join(c.Engine.Reach(ctx, cache), c.connect(kubeconfig))
}

func (c *Cluster) connect(kubeconfig []byte) (err error) {
	c.Kubeconfig = kubeconfig
	if c.REST, err = clientcmd.RESTConfigFromKubeConfig(kubeconfig); err != nil {
		return err
	}
	c.REST.QPS = -1
	c.REST.WarningHandler = rest.NoWarnings{}
	c.client, err = fixtures.NewClient(c.REST)
	return err
}

// Release lets go of the cluster, and leaves it running.
func (c *Cluster) Release() { unlockState(c.dir, c.lock) }

// Exec runs a command as root on a node.
func (c *Cluster) Exec(ctx context.Context, node string, argv ...string) (string, error) {
	return c.Engine.Run(ctx, append([]string{"exec", "--privileged", node}, argv...)...)
}

// Restart cuts a node's power and starts it again.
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
