package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// The published images that are not sidecars.
const (
	PublishedBusybox = "docker.io/library/busybox:1.37"
	publishedDebian  = "docker.io/library/debian:13-slim"
	// defaultNode is of the minor version that is built and tested. kind's own default moves on sooner.
	defaultNode = "kindest/node:v1.37.0@sha256:a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5"
)

func (s *Store) published() recipes {
	return recipes{
		node:               s.pulled(s.publishedNode(), "", "node"),
		busybox:            s.pulled(PublishedBusybox, Busybox, "busybox"),
		tools:              s.installed("tools-root", driverPackages...),
		provisioner:        s.pulled(provisioner.ref(), provisioner.ref(), provisioner.program),
		snapshotter:        s.pulled(snapshotter.ref(), snapshotter.ref(), snapshotter.program),
		resizer:            s.pulled(resizer.ref(), resizer.ref(), resizer.program),
		snapshotController: s.pulled(snapshotController.ref(), snapshotController.ref(), snapshotController.program),
	}
}

func (s *Store) publishedNode() string {
	tagged, _, _ := strings.Cut(defaultNode, "@")
	switch {
	case s.NodeImage != "":
		return s.NodeImage
	case s.Kubernetes != "":
		return "kindest/node:" + s.Kubernetes
	case s.Mirror != "": // Copying one platform to a mirror changes the digest.
		return tagged
	}
	return defaultNode
}

// Mirrored is where ref is found when a mirror, which may be "", replaces its registry.
func Mirrored(ref, mirror string) (name.Reference, error) {
	parsed, err := name.ParseReference(ref)
	if err != nil || mirror == "" {
		return parsed, err
	}
	separator := ":"
	if _, byDigest := parsed.(name.Digest); byDigest {
		separator = "@"
	}
	return name.ParseReference(path.Join(mirror, parsed.Context().RepositoryStr()) + separator + parsed.Identifier())
}

func remoteOptions(ctx context.Context) []remote.Option {
	return []remote.Option{
		remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}),
	}
}

// probeRegistry returns why the sidecars' registry cannot be used, or nil.
func (s *Store) probeRegistry(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	ref, err := Mirrored(provisioner.ref(), s.Mirror)
	if err == nil {
		_, err = remote.Head(ref, append(remoteOptions(ctx), remote.WithRetryBackoff(remote.Backoff{Steps: 1}))...)
	}
	return withoutPasswords(err)
}

// pulled is the image at ref, renamed to as.
func (s *Store) pulled(ref, as, kind string) image {
	i := image{name: as, artifact: artifact{kind: kind, ext: ".tar", verb: "pull"}.keyed(ref, as, s.Mirror)}
	i.make = func(ctx context.Context, j job) error {
		source, err := Mirrored(ref, s.Mirror)
		if err != nil {
			return err
		}
		if err = pull(ctx, source, j.out, i.ref()); err != nil {
			return fmt.Errorf("%s: %w\nCheck the network or images.mirror, or set PLIMSOLL_IMAGES=build", source, err)
		}
		return nil
	}
	return i
}

func pull(ctx context.Context, source name.Reference, out, as string) error {
	img, err := remote.Image(source, remoteOptions(ctx)...)
	if err != nil {
		return err
	}
	config, err := img.ConfigFile()
	if err != nil {
		return err
	}
	// A tag with one platform is served to any client, and would fail only once a node runs it.
	if arch := config.Architecture; arch != "" && arch != runtime.GOARCH {
		return fmt.Errorf("the image is for %s, and this host is %s", arch, runtime.GOARCH)
	}
	return save(out, as, img)
}

// installed is Debian's image with some packages installed. The
// engine does that, so it works on any host. An image that has them already needs no apt, as behind an air gap.
func (s *Store) installed(kind string, packages ...string) artifact {
	debian := s.pulled(publishedDebian, "", "debian")
	// apt reads only the proxy variables in lower case.
	const script = `dpkg -s "$@" >/dev/null 2>&1 && exit
export http_proxy="${http_proxy:-$HTTP_PROXY}" https_proxy="${https_proxy:-$HTTPS_PROXY}" no_proxy="${no_proxy:-$NO_PROXY}"
apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@" && rm -rf /var/lib/apt/lists/*`
	return artifact{kind: kind, ext: ".tar", verb: "install", needs: []artifact{debian.artifact}, make: func(ctx context.Context, j job) (err error) {
		if _, err := s.engine.Run(ctx, "load", "--input", j.inputs[0]); err != nil {
			return err
		}
		container := fmt.Sprintf("plimsoll-tools-%d", os.Getpid())
		defer func() {
			_, removed := s.engine.Run(context.WithoutCancel(ctx), "rm", "--force", container)
			_, untagged := s.engine.Run(context.WithoutCancel(ctx), "rmi", debian.ref())
			err = errors.Join(err, removed, untagged)
		}()
		run := slices.Concat([]string{"run", "--name", container, "--network", "host", "--entrypoint", "sh"}, proxyFlags(),
			[]string{debian.ref(), "-c", script, "sh"}, packages)
		if _, err := s.engine.Run(ctx, run...); err != nil {
			return withoutPasswords(err)
		}
		// An export holds the files alone, without the container's environment.
		_, err = s.engine.Run(ctx, "export", "--output", j.out, container)
		return err
	}}.keyed(append([]string{script}, packages...)...)
}

// Named gets another driver's images: from the local engine, from the sidecars that can be built, or from their registries.
// An image named by digest is left to the nodes to pull, since an archive cannot keep one.
func (s *Store) Named(ctx context.Context, refs ...string) ([]Image, error) {
	var wanted []image
	var errs []error
	for _, ref := range refs {
		if !strings.Contains(ref, "@") {
			i, err := s.named(ctx, ref)
			wanted, errs = append(wanted, i), append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	named := make([]Image, len(wanted))
	for n, i := range wanted {
		var err error
		if named[n], err = s.image(ctx, i); err != nil {
			return nil, err
		}
	}
	return named, nil
}

func (s *Store) named(ctx context.Context, ref string) (image, error) {
	parsed, err := name.ParseReference(ref)
	if err != nil {
		return image{}, err
	}
	kind := "named-" + path.Base(parsed.Context().RepositoryStr())
	// The kubelet looks an image up by its full name, whatever the engine calls it.
	full := strings.Replace(parsed.Name(), name.DefaultRegistry, "docker.io", 1)
	if id := s.engine.ImageID(ctx, ref); id != "" {
		return s.local(ref, full, id, kind), nil
	}
	if s.Source == Pull {
		// A tag such as latest moves, and an old build must not be tested in its place.
		source, err := Mirrored(ref, s.Mirror)
		if err != nil {
			return image{}, err
		}
		current, err := remote.Head(source, remoteOptions(ctx)...)
		if err != nil {
			return image{}, fmt.Errorf("image %s is not in %s, and cannot be pulled: %w", ref, s.engine, err)
		}
		i := s.pulled(ref, full, kind)
		i.artifact = i.keyed(i.key, current.Digest.String())
		return i, nil
	}
	for _, c := range []sidecar{provisioner, resizer, snapshotter, snapshotController} {
		if c.ref() == ref {
			return c.built(), nil
		}
	}
	return image{}, fmt.Errorf("image %s is not in %s, and no registry is in use: load or build it there under that name", ref, s.engine)
}

// local is an image of the engine's, saved under its full name.
func (s *Store) local(ref, full, id, kind string) image {
	return image{name: full, artifact: artifact{kind: kind, ext: ".tar", verb: "save", make: func(ctx context.Context, j job) error {
		saved := filepath.Join(j.scratch, "saved.tar")
		if _, err := s.engine.Run(ctx, "save", "--output", saved, ref); err != nil {
			return err
		}
		img, err := tarball.Image(func() (io.ReadCloser, error) { return os.Open(saved) }, nil)
		if err != nil {
			return err
		}
		if img, err = uncompressed(img, j.scratch); err != nil {
			return err
		}
		return save(j.out, full, img)
	}}.keyed(full, id)}
}
