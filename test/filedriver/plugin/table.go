//go:build linux

package plugin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// table is a directory with a JSON record for each id, and beside a volume's or a snapshot's record its image.
type table[T any] struct{ dir, noun string }

// The id is escaped, because it comes from a request and may hold a slash.
func (t table[T]) path(id, extension string) string {
	return filepath.Join(t.dir, url.PathEscape(id)+extension)
}

func (t table[T]) image(id string) string { return t.path(id, ".img") }

func (t table[T]) explain(id string, err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENAMETOOLONG) {
		return status.Errorf(codes.NotFound, "%s %s does not exist", t.noun, id)
	}
	return err
}

func isNotFound(err error) bool { return status.Code(err) == codes.NotFound }

func ignoreNotFound(err error) error {
	if isNotFound(err) {
		return nil
	}
	return err
}

func (t table[T]) get(id string) (*T, error) {
	text, err := os.ReadFile(t.path(id, ".json"))
	if err != nil {
		return nil, t.explain(id, err)
	}
	record := new(T)
	return record, json.Unmarshal(text, record)
}

// put replaces a record in one step, so that a reader needs no lock.
func (t table[T]) put(id string, record *T) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if old, err := os.ReadFile(t.path(id, ".json")); err == nil && bytes.Equal(old, text) {
		return nil
	}
	if err := os.WriteFile(t.path(id, ".new"), text, 0o600); err != nil {
		return err
	}
	return os.Rename(t.path(id, ".new"), t.path(id, ".json"))
}

func (t table[T]) delete(id string) error {
	return errors.Join(removeFile(t.path(id, ".json")), removeFile(t.image(id)))
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENAMETOOLONG) {
		return err
	}
	return nil
}

// list returns the records that match, in the order of their ids.
func (t table[T]) list(match func(*T) bool) ([]*T, error) {
	entries, err := os.ReadDir(t.dir)
	if err != nil {
		return nil, err
	}
	var records []*T
	for _, entry := range entries {
		id, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord {
			continue
		}
		record, err := t.get(id)
		if ignoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil && match(record) {
			records = append(records, record)
		}
	}
	return records, nil
}

// with calls use under a lock on the id's image. Volumes that share an image so share its lock too.
func (t table[T]) with(ctx context.Context, id string, use func(*T) error) error {
	unlock, err := lock(ctx, t.image(id))
	if err != nil {
		return t.explain(id, err)
	}
	defer unlock()
	record, err := t.get(id)
	if err != nil {
		return err
	}
	return use(record)
}

// update is with, and saves the record. It does so after a failure too, since what was done until then stays done.
func (t table[T]) update(ctx context.Context, id string, change func(*T) error) error {
	return t.with(ctx, id, func(record *T) error {
		err := change(record)
		return cmp.Or(err, t.put(id, record))
	})
}

// lock excludes other goroutines and processes, on any node. The path must exist.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	l := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if _, err := l.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = l.Close() }, nil
}
