// Package images gets the images that a cluster runs: published ones where a
// registry answers, and otherwise ones built from Debian packages and pinned Go modules.
package images

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/progress"
)

// Source is where images come from.
type Source string

// The values of PLIMSOLL_IMAGES.
const (
	Auto  Source = "auto"
	Pull  Source = "pull"
	Build Source = "build"
)

// Busybox is the name under which every node holds busybox.
const Busybox = "localhost/plimsoll/busybox:latest"

// Image is an image in a file, in the format of `docker save`.
type Image struct{ Name, File string }

// Set is all that a cluster needs, whatever its source.
type Set struct {
	Node, Busybox, Driver                                 Image
	Provisioner, Snapshotter, Resizer, SnapshotController Image
	// Binary is the driver's program, which also makes and removes loop devices.
	Binary string
}

// Options says which images are wanted.
type Options struct {
	// Kubernetes is a version such as v1.36.1, or "" for the default.
	Kubernetes string
	// NodeImage replaces kind's node image.
	NodeImage string
	// Mirror, a host with an optional path, replaces every registry.
	Mirror string
	// DriverBinary replaces the driver's program.
	DriverBinary string
}

// Store gets images and keeps them in a cache.
type Store struct {
	Options
	// Source is Pull or Build.
	Source Source

	node    nodeRecipe
	dir     string
	engine  engine.Engine
	display *progress.Display
}

// CacheDir is where Plimsoll keeps images and the state of its clusters.
func CacheDir() (string, error) {
	dir := os.Getenv("PLIMSOLL_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w: set PLIMSOLL_CACHE to a directory for images", err)
		}
		dir = filepath.Join(base, "plimsoll")
	}
	if err := os.MkdirAll(filepath.Join(dir, "images"), 0o755); err != nil {
		return "", fmt.Errorf("%w: set PLIMSOLL_CACHE to a directory that you can write to", err)
	}
	return filepath.Abs(dir)
}

// Open settles where images will come from, as PLIMSOLL_IMAGES and PLIMSOLL_NODE say.
func Open(ctx context.Context, cache string, e engine.Engine, opts Options, display *progress.Display) (*Store, error) {
	s := &Store{Options: opts, dir: filepath.Join(cache, "images"), engine: e, display: display}
	if err := s.chooseSource(ctx, s.probeRegistry); err != nil {
		return nil, err
	}
	return s, nil
}

// recipes are how one source makes each image.
type recipes struct {
	node, busybox, provisioner, snapshotter, resizer, snapshotController image
	// tools is a root filesystem with LVM, as a tar file.
	tools artifact
}

func (s *Store) recipes() recipes {
	if s.Source == Build {
		return s.built()
	}
	return s.published()
}

// Cached reports whether the slow images are at hand.
func (s *Store) Cached() bool {
	r := s.recipes()
	return (s.NodeImage != "" || s.holds(r.node.artifact)) && s.holds(r.provisioner.artifact) && s.holds(r.tools)
}

// Get pulls or builds whatever the cache lacks.
func (s *Store) Get(ctx context.Context) (Set, error) {
	var set Set
	r := s.recipes()
	group, ctx := errgroup.WithContext(ctx)
	fetch := func(into *Image, from image) {
		group.Go(func() (err error) {
			*into, err = s.image(ctx, from)
			return err
		})
	}
	switch {
	case s.NodeImage == "":
		fetch(&set.Node, r.node)
	case s.engine.ImageID(ctx, s.NodeImage) != "":
		set.Node.Name = s.NodeImage
	default:
		fetch(&set.Node, s.published().node)
	}
	fetch(&set.Busybox, r.busybox)
	fetch(&set.Provisioner, r.provisioner)
	fetch(&set.Snapshotter, r.snapshotter)
	fetch(&set.Resizer, r.resizer)
	fetch(&set.SnapshotController, r.snapshotController)
	group.Go(func() (err error) {
		set.Driver, set.Binary, err = s.Driver(ctx)
		return err
	})
	err := group.Wait()
	return set, err
}

// Export copies into another cache what a run needs there, so that it needs no Go, apt or network.
func (s *Store) Export(ctx context.Context, set Set, cache string) error {
	tools, err := s.file(ctx, s.recipes().tools)
	if err != nil {
		return err
	}
	dir := filepath.Join(cache, "images")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range []string{
		tools, set.Binary, set.Node.File, set.Busybox.File, set.Driver.File,
		set.Provisioner.File, set.Snapshotter.File, set.Resizer.File, set.SnapshotController.File,
	} {
		if file == "" { // A cluster.nodeImage that the engine holds.
			continue
		}
		if err := Link(file, filepath.Join(dir, filepath.Base(file))); err != nil {
			return err
		}
	}
	return nil
}
