package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/progress"
)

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
		nodes, err := containers(ctx, e, name)
		switch {
		case err != nil:
			return "", err
		case len(nodes) == 0:
		case nodes[0].owner == "":
			return "", fmt.Errorf("the kind cluster %s is not Plimsoll's, and was left alone", name)
		case !exists(filepath.Join(nodes[0].dir, "record.json")):
			return nodes[0].dir, recoverState(ctx, e, name, nodes)
		default:
			return nodes[0].dir, nil
		}
	}
	return "", err
}

// recoverState writes again what Down needs, for a cluster whose cache was deleted while it ran.
func recoverState(ctx context.Context, e engine.Engine, name string, nodes []container) error {
	record := Record{Name: name, Owner: nodes[0].owner, Engine: e, Config: config.Default()}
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
	entries, _ := os.ReadDir(stateDir(cache, "")) // Without the directory there are no clusters.
	var errs []error
	for _, entry := range entries {
		if record, err := readRecord(stateDir(cache, entry.Name())); err == nil && record.OfRun {
			if err := Remove(ctx, cache, record.Name, display); !errors.Is(err, errBusy) {
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}
