// Package lab runs the suite against altered builds of the bundled driver. The
// alterations are made with `go build -overlay`, so none of them is in the shipped source.
package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites/lvm"
)

// Edit replaces the one place where Old stands in File, a path from the module's root.
type Edit struct{ File, Old, New string }

// Apply returns the edited files' text, by path.
func Apply(root string, edits []Edit) (map[string]string, error) {
	texts := map[string]string{}
	for _, edit := range edits {
		path := filepath.Join(root, edit.File)
		if texts[path] == "" {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			texts[path] = string(text)
		}
		if n := strings.Count(texts[path], edit.Old); n != 1 {
			return nil, fmt.Errorf("%s has %q %d times, not once: bring the edit up to date", edit.File, edit.Old, n)
		}
		texts[path] = strings.Replace(texts[path], edit.Old, edit.New, 1)
	}
	return texts, nil
}

// Lab is a cluster whose driver can be swapped. It works from the module's root.
type Lab struct {
	name, out string
	display   *progress.Display
}

// With makes a cluster as o says, calls use, and removes the cluster. Reports go in directories of o.Out.
func With(ctx context.Context, o plimsoll.Options, use func(*Lab) error) (err error) {
	o.Name = fmt.Sprintf("plimsoll-lab-%d", os.Getpid())
	cache, err := images.CacheDir()
	if err != nil {
		return err
	}
	cluster, err := plimsoll.Up(ctx, o)
	if err != nil {
		return err
	}
	cluster.Release()
	// Deferred, since a test may end inside use.
	defer func() { err = errors.Join(err, clusters.Remove(context.WithoutCancel(ctx), cache, o.Name, o.Progress)) }()
	return use(&Lab{name: o.Name, out: o.Out, display: o.Progress})
}

// Install puts the driver with the given edits, which may be none, on the cluster.
func (l *Lab) Install(ctx context.Context, edits ...Edit) error {
	scratch, err := os.MkdirTemp("", "plimsoll-lab")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	binary, err := build(ctx, scratch, edits)
	if err != nil {
		return err
	}
	return l.install(ctx, binary, lvm.Driver())
}

// Add puts another driver on the cluster, beside the bundled one.
func (l *Lab) Add(ctx context.Context, driver *driverfile.Driver) error {
	driver.SnapshotController = false // The cluster has one.
	return l.install(ctx, "", clusters.Driver{Driver: driver})
}

func (l *Lab) install(ctx context.Context, binary string, driver clusters.Driver) error {
	host, err := clusters.OpenHost(ctx, images.Options{DriverBinary: binary}, l.display)
	if err != nil {
		return err
	}
	cluster, err := clusters.Open(ctx, host.Cache, l.name, l.display)
	if err != nil {
		return err
	}
	defer cluster.Release()
	return cluster.Install(ctx, host.Images, driver)
}

func build(ctx context.Context, scratch string, edits []Edit) (string, error) {
	texts, err := Apply(".", edits)
	if err != nil {
		return "", err
	}
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for path, text := range texts {
		overlay.Replace[path] = filepath.Join(scratch, strings.ReplaceAll(path, "/", "_"))
		err = errors.Join(err, os.WriteFile(overlay.Replace[path], []byte(text), 0o644))
	}
	text, _ := json.Marshal(overlay) // Strings always encode.
	file, binary := filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "driver")
	if err := errors.Join(err, os.WriteFile(file, text, 0o644)); err != nil {
		return "", err
	}
	cmd := command.New(ctx, "go", "build", "-overlay", file, "-ldflags=-s -w", "-o", binary, "./cmd/plimsoll-driver")
	cmd.Env = append(os.Environ(), "GOOS=linux", "CGO_ENABLED=0")
	_, err = command.Output(cmd)
	return binary, err
}

// Run runs the suite on the cluster, with its reports in the directory name.
// Options that name a class or a driver get it as an existing cluster.
func (l *Lab) Run(ctx context.Context, name string, o plimsoll.Options) (*reports.Results, error) {
	o.Out, o.Progress = filepath.Join(l.out, name), l.display
	if o.StorageClass == "" && o.Driver == "" {
		o.Cluster = l.name
	} else {
		o.Kubeconfig, o.Image = filepath.Join(l.out, "kubeconfig"), images.Busybox
	}
	results, err := plimsoll.Run(ctx, o)
	if err == nil && results.Error != "" {
		err = errors.New(results.Error)
	}
	return results, err
}
