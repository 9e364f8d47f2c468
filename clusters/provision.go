package clusters

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

const (
	// notBooted is all that kind says, both of a node that has exited and of one that takes over 30 s to boot.
	notBooted = "could not find a log line that matches"
	// boots is how often slow nodes are started. kind's limit cannot be raised, and a later boot finds the image in the page cache.
	boots = 3
)

func (c *Cluster) provider() *kind.Provider {
	if c.Engine == engine.Podman {
		return kind.NewProvider(kind.ProviderWithPodman())
	}
	return kind.NewProvider(kind.ProviderWithDocker())
}

// provision has kind start the containers and write their kubeadm files. We run
// kubeadm ourselves, so that it can be cancelled and overlap with loading images.
func (c *Cluster) provision(ctx context.Context) error {
	// Two clusters made at once would race to create kind's network, and to pick a port.
	lock := flock.New(filepath.Join(filepath.Dir(c.dir), ".provision.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	for boot := 1; ; boot++ {
		err := c.createNodes(ctx)
		if err == nil || ctx.Err() != nil || !strings.Contains(err.Error(), notBooted) {
			return err
		}
		exited, err := c.nodesThatAre(ctx, "exited")
		switch {
		case err != nil:
			return err
		case len(exited) > 0:
			return c.withBootLog(ctx, exited[0], "node "+exited[0]+" exited as it booted")
		case boot == boots:
			return c.withBootLog(ctx, c.ControlPlane(), fmt.Sprintf("the nodes did not boot within kind's 30 s, in %d tries; lower cluster.workers, or free the host's processors", boots))
		}
		c.waitingFor("the nodes took over 30 s to boot, and are started again")
		if err := errors.Join(c.removeNodes(ctx), c.removeVolumes(ctx)); err != nil {
			return err
		}
	}
}

// forTerminal matches the colours and carriage returns in a node's log.
var forTerminal = regexp.MustCompile(`\x1b\[[0-9;]*m|\r`)

// withBootLog adds what the node printed last, which is lost once it is removed.
func (c *Cluster) withBootLog(ctx context.Context, node, problem string) error {
	log, err := c.Engine.Run(ctx, "logs", "--tail", "6", node)
	return errors.Join(fmt.Errorf("%s. The log of %s ends:\n%s", problem, node, forTerminal.ReplaceAllString(log, "")), err)
}

func (c *Cluster) createNodes(ctx context.Context) error {
	created := make(chan error, 1)
	go func() {
		created <- c.provider().Create(c.Name,
			kind.CreateWithV1Alpha4Config(c.KindConfig(c.dir)), kind.CreateWithStopBeforeSettingUpKubernetes(true),
			// On a failure kind would otherwise delete by name, and edit the user's kubeconfig.
			kind.CreateWithRetain(true), kind.CreateWithKubeconfigPath(filepath.Join(c.dir, "kind-kubeconfig")))
	}()
	var err error
	select {
	case err = <-created:
	case <-ctx.Done():
		// kind cannot be cancelled. It is let finish, so that all its containers are there to remove, unless the engine hangs.
		select {
		case err = <-created:
		case <-time.After(c.scaled(30 * time.Second)):
		}
	}
	if run := kindexec.RunErrorForError(err); run != nil {
		err = fmt.Errorf("%w\n%s", err, run.Output)
	}
	return errors.Join(err, ctx.Err())
}
