package clusters

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

// Down removes the cluster and all that it made. It goes on after ctx is cancelled.
func (c *Cluster) Down(ctx context.Context) error {
	defer c.Release()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.stretched(3*time.Minute))
	defer cancel()
	err := c.step("remove cluster "+c.Name, func() error {
		removed := make(chan error, 1)
		go func() { removed <- c.removeNodes(ctx) }()
		var err error
		select {
		case err = <-removed:
		case <-time.After(c.scaled(15 * time.Second)):
			// A process that waits on a frozen filesystem cannot die until a sweep thaws it. The next sweep's verdict is the one that counts.
			_ = c.sweep(ctx)
			err = <-removed
		}
		if err := errors.Join(err, c.sweep(ctx)); err != nil {
			return err
		}
		// The engine's client outlives a killed run, and may have just made one more node.
		if err := errors.Join(c.removeNodes(ctx), c.removeVolumes(ctx)); err != nil {
			return err
		}
		return os.RemoveAll(c.dir)
	})
	if err != nil {
		return fmt.Errorf("%w\nRun `plimsoll down --name %s` to try again", err, c.Name)
	}
	return nil
}

func (c *Cluster) removeNodes(ctx context.Context) error {
	nodes, err := containers(ctx, c.Engine, c.Name)
	if err != nil {
		return err
	}
	var group errgroup.Group
	for _, node := range nodes {
		if node.owner != c.Owner {
			continue
		}
		args := []string{"rm", "--force", "--volumes", node.name}
		if c.Engine == engine.Podman {
			args = append(args, "--time", "0")
		}
		group.Go(func() error {
			// On a full disk the first can fail, and only the second frees space.
			adopted := c.adoptDevices(ctx, node.name)
			_, err := c.Engine.Run(ctx, args...)
			return errors.Join(adopted, err)
		})
	}
	return group.Wait()
}

// adoptDevices marks the loop devices that another driver attached over files in a node, while those files still say whose they are.
func (c *Cluster) adoptDevices(ctx context.Context, node string) error {
	if c.Driver == BundledDriver {
		return nil
	}
	// Stopped first, so that the driver attaches no more. It may be stopped already.
	_, _ = c.Engine.Run(ctx, "kill", node)
	return c.privileged(ctx, []string{"--volumes-from", node}, `"$1" adopt --owner "$2" --dir /var`)
}

// removeVolumes removes each node's /var, which under Podman kind makes apart from the container.
func (c *Cluster) removeVolumes(ctx context.Context) error {
	if c.Engine != engine.Podman {
		return nil
	}
	// Were ours removed by hand and the name taken since, these labels would be another's.
	if others, err := containers(ctx, c.Engine, c.Name); err != nil || len(others) > 0 {
		return err
	}
	var group errgroup.Group
	for _, node := range c.nodes() {
		group.Go(func() error {
			// One filter only: Podman lists what matches any of several.
			volumes, err := c.Engine.Run(ctx, "volume", "ls", "--quiet", "--filter", "label="+node)
			if err == nil && volumes != "" {
				_, err = c.Engine.Run(ctx, append([]string{"volume", "rm"}, strings.Fields(volumes)...)...)
			}
			return err
		})
	}
	return group.Wait()
}

// sweep removes the cluster's kernel devices, and the files that pods wrote as root.
// It runs in a privileged container, so that the user need not be root.
func (c *Cluster) sweep(ctx context.Context) error {
	if !exists(filepath.Join(c.dir, "files", filepath.Base(helper))) {
		return nil // The run ended before it started a node.
	}
	// The image may have been pruned since the run was killed.
	if c.NodeFile != "" && c.Engine.ImageID(ctx, c.NodeImage) == "" {
		if _, err := c.Engine.Run(ctx, "load", "--input", c.NodeFile); err != nil {
			return err
		}
	}
	// A driver may keep its volumes in the shared directory, and their loop devices bear no mark yet.
	return c.privileged(ctx, nil, `"$1" adopt --owner "$2" --dir "$3"; "$1" sweep --owner "$2"; find "$3" -mindepth 1 -delete`)
}

// privileged runs a script in a container of its own, with the helper, the owner and the shared directory as its arguments.
func (c *Cluster) privileged(ctx context.Context, flags []string, script string) error {
	_, err := c.Engine.Run(ctx, slices.Concat([]string{"run", "--rm", "--privileged", "--network", "none"}, flags, []string{
		"--volume", c.dir + ":/state", "--entrypoint", "sh", c.NodeImage,
		"-ec", script, "sh", "/state/files/" + filepath.Base(helper), c.Owner, "/state/shared",
	})...)
	return err
}

// container is a node of some kind cluster. One of Plimsoll's has an owner, and its state in dir.
type container struct{ name, owner, dir string }

func containers(ctx context.Context, e engine.Engine, cluster string) (nodes []container, err error) {
	names, err := e.Run(ctx, "ps", "--all", "--filter", "label=io.x-k8s.kind.cluster="+cluster, "--format", "{{.Names}}")
	if err != nil || names == "" {
		return nil, err
	}
	text, err := e.Run(ctx, append([]string{"container", "inspect"}, strings.Fields(names)...)...)
	if err != nil {
		return nil, err
	}
	var inspected []struct {
		Name   string
		Mounts []struct{ Source, Destination string }
	}
	err = json.Unmarshal([]byte(text), &inspected)
	for _, one := range inspected {
		node := container{name: strings.TrimPrefix(one.Name, "/")}
		for _, mount := range one.Mounts {
			if owner, ok := strings.CutPrefix(mount.Destination, ownerMount); ok {
				node.owner, node.dir = owner, filepath.Dir(mount.Source)
			}
		}
		nodes = append(nodes, node)
	}
	return nodes, err
}
