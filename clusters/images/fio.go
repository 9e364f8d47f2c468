package images

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// fioScript drops the interpreters that only fio's plotting scripts need.
const fioScript = `cd "$1" && rm -rf usr/lib/python3* usr/bin/python3* usr/share/perl* usr/lib/*/perl* usr/lib/*/gconv var/lib/dpkg/info var/log/*`

// Fio returns an image with Debian's fio. It is not in a Set, as only one benchmark needs it.
func (s *Store) Fio(ctx context.Context) (Image, error) {
	root := s.installed("fio-root", "fio")
	if s.Source == Build {
		root = rootfs("fio-root", hostSuite(), fioScript, "fio")
	}
	return s.image(ctx, assembled("fio", "", v1.Config{Cmd: []string{"fio", "--version"}}, []artifact{root},
		func(_ context.Context, j job) ([]string, error) { return j.inputs, nil }))
}

// PushFio pushes that image to a registry, with the credentials that Docker would use.
func (s *Store) PushFio(ctx context.Context, ref string) error {
	tag, err := name.NewTag(ref)
	if err != nil {
		return err
	}
	fio, err := s.Fio(ctx)
	if err != nil {
		return err
	}
	img, err := tarball.Image(func() (io.ReadCloser, error) { return os.Open(fio.File) }, nil)
	if err == nil {
		err = remote.Write(tag, img, remoteOptions(ctx)...)
	}
	if err != nil {
		return fmt.Errorf("push %s: %w", tag, withoutPasswords(err))
	}
	return nil
}
