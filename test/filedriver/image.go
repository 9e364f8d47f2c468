package filedriver

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/internal/command"
)

// buildImage adds the driver's program to base, which has the filesystem tools, and returns the name that the engine has it by.
// The name comes from the content, so that a second call leaves no untagged image behind.
func buildImage(ctx context.Context, e engine.Engine, root string, base images.Image) (ref string, err error) {
	scratch, err := os.MkdirTemp("", "filedriver")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	layer, err := programLayer(ctx, root, filepath.Join(scratch, "filedriver"))
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %x", base.Name, sha256.Sum256(layer)))
	ref = fmt.Sprintf("localhost/plimsoll/filedriver:%x", sum[:6])
	if e.ImageID(ctx, ref) != "" {
		return ref, nil
	}
	tag, err := name.NewTag(ref)
	if err != nil {
		return "", err
	}
	image, err := tarball.ImageFromPath(base.File, nil)
	if err != nil {
		return "", err
	}
	if image, err = mutate.AppendLayers(image, static.NewLayer(layer, types.DockerUncompressedLayer)); err != nil {
		return "", err
	}
	file := filepath.Join(scratch, "image.tar")
	if err := tarball.WriteToFile(file, tag, image); err != nil {
		return "", err
	}
	_, err = e.Run(ctx, "load", "--input", file)
	return ref, err
}

// programLayer compiles the driver to out, and returns a tar file that holds it.
func programLayer(ctx context.Context, root, out string) ([]byte, error) {
	build := command.New(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", out, "./test/filedriver/cmd/filedriver")
	build.Dir = root
	build.Env = append(os.Environ(), "GOWORK=off", "GOOS=linux", "GOARCH="+runtime.GOARCH, "CGO_ENABLED=0")
	if _, err := command.Output(build); err != nil {
		return nil, err
	}
	program, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	if err := archive.WriteHeader(&tar.Header{Name: "usr/local/bin/filedriver", Mode: 0o755, Size: int64(len(program))}); err != nil {
		return nil, err
	}
	if _, err := archive.Write(program); err != nil {
		return nil, err
	}
	err = archive.Close()
	return layer.Bytes(), err
}
