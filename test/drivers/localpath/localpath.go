// Package localpath makes Rancher's local-path-provisioner ready to be tested, with no need of an image registry.
package localpath

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/internal/command"
)

const (
	program   = "local-path-provisioner"
	module    = "github.com/rancher/" + program
	modFlag   = "-modfile=tools/" + program + ".mod"
	manifests = "local-path-storage.yaml"
)

// The helper pod's image is not under Images, because every node holds it and the engine does not.
const driverText = `Manifests: [%s]
Images: [%s]
StorageClass:
  FromExistingClassName: local-path
DriverInfo:
  Name: rancher.io/local-path
  # A volume is a hostPath directory on one node, and the kubelet does not apply fsGroup to those.
  Capabilities:
    exec: true
    multipods: true
    readWriteOncePod: true
    topology: true
`

// Prepare compiles the provisioner that the module at root pins, and puts an image of it in the container engine.
// It writes a driver file and its manifests into dir, and returns the driver file's path.
func Prepare(ctx context.Context, root, dir string) (driverFile string, err error) {
	cache, err := images.CacheDir()
	if err != nil {
		return "", err
	}
	// A missing engine should not be found only after a long compile.
	e, err := engine.Detect(ctx, cache)
	if err != nil {
		return "", err
	}
	source, err := download(ctx, root)
	if err != nil {
		return "", err
	}
	binary, err := compile(ctx, root, source.Version)
	if err != nil {
		return "", err
	}
	image, err := importImage(ctx, e, source.Version, binary)
	if err != nil {
		return "", err
	}
	published, err := os.ReadFile(filepath.Join(source.Dir, "deploy", manifests))
	if err != nil {
		return "", err
	}
	text, err := replaceImages(string(published), image)
	if err != nil {
		return "", fmt.Errorf("deploy/%s of %s %s: %w", manifests, module, source.Version, err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, manifests), []byte(text), 0o644); err != nil {
		return "", err
	}
	driverFile = filepath.Join(dir, "driver.yaml")
	if err := os.WriteFile(driverFile, fmt.Appendf(nil, driverText, manifests, image), 0o644); err != nil {
		return "", err
	}
	return driverFile, nil
}

// pinned is the part of `go mod download -json` that is needed here.
type pinned struct{ Version, Dir string }

func download(ctx context.Context, root string) (source pinned, err error) {
	out, err := runGo(ctx, root, "mod", "download", modFlag, "-json", module)
	if err != nil {
		return source, err
	}
	err = json.Unmarshal([]byte(out), &source)
	return source, err
}

func compile(ctx context.Context, root, version string) (binary []byte, err error) {
	scratch, err := os.MkdirTemp("", program)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	file := filepath.Join(scratch, program)
	if _, err := runGo(ctx, root, "build", modFlag, "-buildvcs=false", "-ldflags=-s -w -X main.VERSION="+version, "-o", file, module); err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}

// runGo sets Go up to make a static program for the nodes, since the image holds no libraries.
func runGo(ctx context.Context, root string, args ...string) (string, error) {
	cmd := command.New(ctx, "go", args...)
	cmd.Dir = root
	cmd.Env = append(os.Environ(), "GOWORK=off", "GOOS=linux", "GOARCH="+runtime.GOARCH, "CGO_ENABLED=0")
	return command.Output(cmd)
}

// importImage names the image after its content, so that a second call leaves no untagged image behind.
func importImage(ctx context.Context, e engine.Engine, version string, binary []byte) (string, error) {
	sum := sha256.Sum256(binary)
	name := fmt.Sprintf("localhost/plimsoll/%s:%s-%x", program, version, sum[:6])
	if e.ImageID(ctx, name) != "" {
		return name, nil
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	if err := archive.WriteHeader(&tar.Header{Name: program, Mode: 0o755, Size: int64(len(binary))}); err != nil {
		return "", err
	}
	if _, err := archive.Write(binary); err != nil {
		return "", err
	}
	if err := archive.Close(); err != nil {
		return "", err
	}
	// The Deployment runs the program by its bare name.
	_, err := e.Feed(ctx, &layer, "import", "--change", "ENV PATH=/", "--change", `ENTRYPOINT ["/`+program+`"]`, "-", name)
	return name, err
}

// replaceImages works on lines, because the helper pod is a string inside a ConfigMap.
// It refuses a file that would have a node pull anything.
func replaceImages(text, provisioner string) (string, error) {
	wanted := map[string]string{program: provisioner, "busybox": images.Busybox}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		indent, ref, found := strings.Cut(line, "image: ")
		if !found {
			continue
		}
		name, _, _ := strings.Cut(ref[strings.LastIndex(ref, "/")+1:], ":")
		image, known := wanted[name]
		if !known {
			return "", fmt.Errorf("line %d: the image %s is not expected", i+1, ref)
		}
		// The default policy for the tag "latest" is to pull, and Plimsoll cannot change it inside a ConfigMap.
		if i+1 == len(lines) || strings.TrimSpace(lines[i+1]) != "imagePullPolicy: IfNotPresent" {
			return "", fmt.Errorf("line %d: the image %s is not followed by the pull policy IfNotPresent", i+1, ref)
		}
		lines[i] = indent + "image: " + image
		delete(wanted, name)
	}
	if len(wanted) > 0 {
		return "", errors.New("it does not name both the provisioner's image and busybox")
	}
	return strings.Join(lines, "\n"), nil
}
