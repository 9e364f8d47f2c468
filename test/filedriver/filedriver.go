// Package filedriver makes the reference driver files.plimsoll.dev ready to be tested, with no need of an image registry.
package filedriver

import (
	"context"
	"embed"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/progress"
)

//go:embed files
var files embed.FS

// Prepare compiles the driver from the module at root, and puts its image and its sidecars' in the container engine.
// It writes a driver file and its manifests into dir, and returns the driver file's path.
func Prepare(ctx context.Context, root, dir string) (driverFile string, err error) {
	host, err := clusters.OpenHost(ctx, images.Options{}, progress.New(io.Discard))
	if err != nil {
		return "", err
	}
	set, err := host.Images.Get(ctx)
	if err != nil {
		return "", err
	}
	image, err := buildImage(ctx, host.Engine, root, set.Driver)
	if err != nil {
		return "", err
	}
	for _, sidecar := range []images.Image{set.Provisioner, set.Resizer, set.Snapshotter} {
		if host.Engine.ImageID(ctx, sidecar.Name) == "" {
			if _, err := host.Engine.Run(ctx, "load", "--input", sidecar.File); err != nil {
				return "", err
			}
		}
	}
	return writeFiles(dir, image, set)
}

// writeFiles writes the embedded files with the images' names in them, and returns the driver file's path.
func writeFiles(dir, image string, set images.Set) (string, error) {
	names := strings.NewReplacer("DRIVER_IMAGE", image, "PROVISIONER_IMAGE", set.Provisioner.Name,
		"RESIZER_IMAGE", set.Resizer.Name, "SNAPSHOTTER_IMAGE", set.Snapshotter.Name)
	err := fs.WalkDir(files, "files", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		out := filepath.Join(dir, strings.TrimPrefix(path, "files"))
		if entry.IsDir() {
			return os.MkdirAll(out, 0o755)
		}
		text, err := files.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(out, []byte(names.Replace(string(text))), 0o644)
	})
	return filepath.Join(dir, "driver.yaml"), err
}
