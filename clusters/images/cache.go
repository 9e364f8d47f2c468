package images

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/plimsoll/plimsoll/progress"
)

// artifact is a file or directory that is cached under a hash of all its inputs.
// Each is finished on its own, which is how an interrupted build resumes.
type artifact struct {
	// kind and ext stand before and after the key in the file's name.
	kind, ext, key string
	// verb is "build" or "pull".
	verb string
	// needs are made first, and make gets their paths in this order.
	needs []artifact
	make  func(ctx context.Context, job job) error
}

// job is one making of an artifact.
type job struct {
	// out is the path to write, and scratch a directory that is removed afterwards.
	out, scratch string
	inputs       []string
	task         *progress.Task
}

// keyed sets the artifact's key from its needs and its other inputs.
func (a artifact) keyed(inputs ...string) artifact {
	for _, need := range a.needs {
		inputs = append(inputs, need.key)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q", runtime.GOARCH, inputs))
	a.key = hex.EncodeToString(sum[:6])
	return a
}

func (s *Store) path(a artifact) string { return filepath.Join(s.dir, a.kind+"-"+a.key+a.ext) }

func (s *Store) holds(a artifact) bool {
	_, err := os.Stat(s.path(a))
	return err == nil
}

// file returns the artifact's path, making it first if need be.
func (s *Store) file(ctx context.Context, a artifact) (string, error) {
	path := s.path(a)
	if s.holds(a) {
		_ = os.Chtimes(path, time.Now(), time.Now()) // Only pruning reads the time.
		return path, nil
	}
	inputs, err := s.files(ctx, a.needs)
	if err != nil {
		return "", err
	}
	// Another run, or another image of this one, may be making the same thing.
	lock := flock.New(filepath.Join(s.dir, "."+a.kind+".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if s.holds(a) {
		return path, nil
	}
	scratch := filepath.Join(s.dir, "."+a.kind+".partial")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o755)); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return path, s.display.Step(a.verb+" "+a.kind, func(task *progress.Task) error {
		out := filepath.Join(scratch, "out"+a.ext)
		if err := a.make(ctx, job{out: out, scratch: scratch, inputs: inputs, task: task}); err != nil {
			return errors.Join(context.Cause(ctx), err)
		}
		s.prune(a)
		return os.Rename(out, path)
	})
}

func (s *Store) files(ctx context.Context, artifacts []artifact) ([]string, error) {
	paths := make([]string, len(artifacts))
	group, ctx := errgroup.WithContext(ctx)
	for i, a := range artifacts {
		group.Go(func() (err error) {
			paths[i], err = s.file(ctx, a)
			return err
		})
	}
	return paths, group.Wait()
}

// prune keeps the versions of a kind that were used last, so that work on the driver does not fill the disk.
func (s *Store) prune(a artifact) {
	const keep = 3
	paths, _ := filepath.Glob(filepath.Join(s.dir, a.kind+"-????????????"+a.ext))
	used := func(path string) (at time.Time) {
		if info, err := os.Stat(path); err == nil {
			at = info.ModTime()
		}
		return at
	}
	slices.SortFunc(paths, func(a, b string) int { return used(b).Compare(used(a)) })
	for _, path := range paths[min(keep, len(paths)):] {
		_ = os.RemoveAll(path) // A file that stays is only tried again next time.
	}
}

// Link makes dst a hard link to src, or a copy where they are on different filesystems.
func Link(src, dst string) error {
	if err := os.Link(src, dst); err == nil || errors.Is(err, os.ErrExist) {
		return nil
	}
	return copyFile(src, dst)
}

func copyFile(src, dst string) error {
	return create(dst, func(out io.Writer) error { return read(src, func(in io.Reader) error { return copyAll(out, in) }) })
}

func copyAll(out io.Writer, in io.Reader) error {
	_, err := io.Copy(out, in)
	return err
}

func create(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func read(path string, use func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

func hashFile(path string) (string, error) {
	hash := sha256.New()
	err := read(path, func(in io.Reader) error { return copyAll(hash, in) })
	return hex.EncodeToString(hash.Sum(nil)), err
}
