// Package mirror stands in for the public registries: it serves images that were built here, under the published names.
package mirror

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/plimsoll/plimsoll/clusters/images"
)

// Node is the name under which the node image is served.
const Node = "kindest/node:built"

const nameAnnotation = "org.opencontainers.image.ref.name"

// Pack writes the images to dir as an OCI layout. Compressing them is the slow part, so a virtual machine is spared it.
func Pack(built images.Set, dir string) error {
	packed, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	for _, image := range []images.Image{
		{Name: Node, File: built.Node.File}, {Name: images.PublishedBusybox, File: built.Busybox.File},
		// The driver's image is Debian with its packages already installed, so the pull path needs no apt.
		{Name: "debian:13-slim", File: built.Driver.File},
		built.Provisioner, built.Resizer, built.Snapshotter, built.SnapshotController,
	} {
		content, err := crane.Load(image.File)
		if err == nil {
			err = packed.AppendImage(content, layout.WithAnnotations(map[string]string{nameAnnotation: image.Name}))
		}
		if err != nil {
			return fmt.Errorf("pack %s: %w", image.Name, err)
		}
	}
	return nil
}

// Serve serves what Pack wrote, on a free port of loopback, until ctx ends. It returns the address.
func Serve(ctx context.Context, dir string) (string, error) {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return "", err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return "", err
	}
	server := httptest.NewServer(handler(dir))
	context.AfterFunc(ctx, server.Close)
	address := server.Listener.Addr().String()
	for _, entry := range listed.Manifests {
		ref, err := images.Mirrored(entry.Annotations[nameAnnotation], address)
		if err != nil {
			return "", err
		}
		image, err := index.Image(entry.Digest)
		if err != nil {
			return "", err
		}
		if err := remote.Put(ref, image, remote.WithContext(ctx)); err != nil {
			return "", err
		}
	}
	return address, nil
}

// handler is a registry whose blobs are the layout's own files.
func handler(dir string) http.Handler {
	return registry.New(registry.Logger(log.New(io.Discard, "", 0)), registry.WithBlobHandler(registry.NewDiskBlobHandler(filepath.Join(dir, "blobs"))))
}
