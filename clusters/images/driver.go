package images

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/plimsoll/plimsoll/internal/command"
)

// Driver returns the bundled driver's image, and the program in it.
func (s *Store) Driver(ctx context.Context) (Image, string, error) {
	// Held until the program is copied under its hash, since every checkout compiles to the same path.
	lock := flock.New(filepath.Join(s.dir, ".compile.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return Image{}, "", err
	}
	program, err := s.driverProgram(ctx)
	_ = lock.Close()
	if err != nil {
		return Image{}, "", err
	}
	const path = "/usr/local/bin/plimsoll-driver"
	img, err := s.image(ctx, assembled("driver", "", v1.Config{Entrypoint: []string{path}}, []artifact{s.recipes().tools, program},
		func(_ context.Context, j job) ([]string, error) {
			layer := filepath.Join(j.scratch, "layer.tar")
			return []string{j.inputs[0], layer}, writeLayer(layer, entry{path: path, file: j.inputs[1]})
		}))
	return img, s.path(program), err
}

// driverProgram puts the driver's program in the cache, under a hash of its content.
func (s *Store) driverProgram(ctx context.Context) (artifact, error) {
	source := s.DriverBinary
	if source == "" {
		defer s.display.Start("compile the driver").End()
		var err error
		if source, err = DriverProgram(ctx, s.dir); err != nil {
			return artifact{}, err
		}
	}
	sum, err := hashFile(source)
	if err != nil {
		return artifact{}, err
	}
	program := artifact{kind: "driver-program", verb: "keep", make: func(_ context.Context, j job) error { return copyFile(source, j.out) }}.keyed(sum)
	_, err = s.file(ctx, program)
	return program, err
}

// DriverProgram returns the driver's program: the one that came with plimsoll, or else one compiled into dir.
func DriverProgram(ctx context.Context, dir string) (string, error) {
	if shipped := shippedDriver(); shipped != "" {
		return shipped, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	out := filepath.Join(dir, "plimsoll-driver")
	return out, compileDriver(ctx, out)
}

// shippedDriver is the program that a release archive or `make build` puts beside plimsoll, or "".
func shippedDriver() string {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	path := filepath.Join(filepath.Dir(self), "plimsoll-driver-linux-"+runtime.GOARCH)
	if _, missing := os.Stat(path); err != nil || missing != nil {
		return ""
	}
	return path
}

// compileDriver builds the driver from the source that this program was built from. Go links it again only if it changed.
func compileDriver(ctx context.Context, out string) error {
	_, file, _, _ := runtime.Caller(0)
	info, _ := debug.ReadBuildInfo()
	dir, err := ownSource(ctx, file, info, filepath.Dir(out))
	if err != nil {
		return fmt.Errorf("plimsoll-driver-linux-%s is not beside this program, as in a release archive, and its source cannot be had: %w", runtime.GOARCH, err)
	}
	_, err = command.Output(goCommand(ctx, dir, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", out, "./cmd/plimsoll-driver"))
	return err
}
