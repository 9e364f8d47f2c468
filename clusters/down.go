package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/internal/config"
	"github.com/plimsoll/plimsoll/internal/progress"
)

// Down removes the cluster and all that it made. It goes on after ctx is cancelled.
func (c *Cluster) Down(ctx context.Context) error {
	defer c.Release()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(c.scaled(3*time.Minute), 3*time.Minute))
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
	ours, _, err := containers(ctx, c.Engine, c.Name)
	if err != nil {
		return err
	}
	var group errgroup.Group
	for _, node := range ours {
		args := []string{"rm", "--force", "--volumes", node.name}
		if c.Engine == engine.Podman {
			args = append(args, "--time", "0")
		}
		group.Go(func() error {
			if err := c.adoptDevices(ctx, node.name); err != nil {
				return err
			}
			_, err := c.Engine.Run(ctx, args...)
			return err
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
	if _, others, err := containers(ctx, c.Engine, c.Name); err != nil || len(others) > 0 {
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
	return c.privileged(ctx, nil, `"$1" sweep --owner "$2"; find "$3" -mindepth 1 -delete`)
}

// privileged runs a script in a container of its own, with the helper, the owner and the shared folder as its arguments.
func (c *Cluster) privileged(ctx context.Context, flags []string, script string) error {
	_, err := c.Engine.Run(ctx, slices.Concat([]string{"run", "--rm", "--privileged", "--network", "none"}, flags, []string{
		"--volume", c.dir + ":/state", "--entrypoint", "sh", c.NodeImage,
		"-ec", script, "sh", "/state/files/" + filepath.Base(helper), c.owner(), "/state/shared",
	})...)
	return err
}

// container is a node of some kind cluster. Ours have their state mounted from dir.
type container struct{ name, dir string }

func containers(ctx context.Context, e engine.Engine, cluster string) (ours, others []container, err error) {
	names, err := e.Run(ctx, "ps", "--all", "--filter", "label=io.x-k8s.kind.cluster="+cluster, "--format", "{{.Names}}")
	if err != nil || names == "" {
		return nil, nil, err
	}
	format := `{{.Name}} {{range .Mounts}}{{if eq .Destination "` + filesMount + `"}}{{.Source}}{{end}}{{end}}`
	lines, err := e.Run(ctx, append([]string{"container", "inspect", "--format", format}, strings.Fields(names)...)...)
	for line := range strings.Lines(lines) {
		name, files, mounted := strings.Cut(strings.TrimSpace(line), " ")
		if name = strings.TrimPrefix(name, "/"); mounted {
			ours = append(ours, container{name, filepath.Dir(files)})
		} else {
			others = append(others, container{name: name})
		}
	}
	return ours, others, err
}

// Remove removes the named cluster, if there is one, and never one that is not ours.
func Remove(ctx context.Context, cache, name string, display *progress.Display) (err error) {
	if err := CheckName(name); err != nil {
		return err
	}
	c := &Cluster{dir: stateDir(cache, name), display: display}
	if !exists(c.dir) {
		if c.dir, err = findElsewhere(ctx, cache, name); err != nil || c.dir == "" {
			return err
		}
	}
	if c.lock, err = lockState(c.dir); err != nil {
		return err
	}
	if c.Record, err = readRecord(c.dir); errors.Is(err, os.ErrNotExist) {
		defer c.Release()
		return os.RemoveAll(c.dir) // Nothing is made before the record is written.
	} else if err == nil {
		err = c.Engine.Reach(ctx, cache)
	}
	if err != nil {
		c.Release()
		return fmt.Errorf("cluster %s: %w", name, err)
	}
	return c.Down(ctx)
}

// findElsewhere returns the state of a cluster that was made with another cache, or "" if there is no such cluster.
func findElsewhere(ctx context.Context, cache, name string) (string, error) {
	engines, err := engine.Candidates()
	for _, e := range engines {
		if e.Reach(ctx, cache) != nil {
			continue
		}
		ours, others, err := containers(ctx, e, name)
		switch {
		case err != nil:
			return "", err
		case len(others) > 0:
			return "", fmt.Errorf("the kind cluster %s is not Plimsoll's, and was left alone", name)
		case len(ours) > 0 && !exists(filepath.Join(ours[0].dir, "record.json")):
			return ours[0].dir, recoverState(ctx, e, name, ours)
		case len(ours) > 0:
			return ours[0].dir, nil
		}
	}
	return "", err
}

// recoverState writes again what Down needs, for a cluster whose cache was deleted while it ran.
func recoverState(ctx context.Context, e engine.Engine, name string, nodes []container) error {
	record := Record{Name: name, Engine: e, Config: config.Default()}
	record.Config.Cluster.Workers = len(nodes) - 1
	var err error
	if record.NodeImage, err = e.Run(ctx, "container", "inspect", "--format", "{{.Image}}", nodes[0].name); err != nil {
		return err
	}
	program, err := images.DriverProgram(ctx, nodes[0].dir)
	if err != nil {
		return err
	}
	return (&Cluster{Record: record, dir: nodes[0].dir}).writeState(program)
}

// RemoveAbandoned removes the clusters of runs that have ended: killed ones, and those with --keep.
func RemoveAbandoned(ctx context.Context, cache string, display *progress.Display) error {
	dirs, _ := filepath.Glob(stateDir(cache, "*")) // The pattern is valid.
	var errs []error
	for _, dir := range dirs {
		if record, err := readRecord(dir); err == nil && record.OfRun {
			if err := Remove(ctx, cache, record.Name, display); !errors.Is(err, errBusy) {
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}
