//go:build linux

// Package disk reads and writes runs of bytes on block devices and sparse files, past the page cache.
package disk

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Span is a run of bytes in a file or block device. A []Span is read as its members, end to end.
type Span struct {
	Path         string
	Offset, Size int64
}

// End is the offset just past the span.
func (s Span) End() int64 { return s.Offset + s.Size }

// Total is the sum of the spans' sizes.
func Total(spans []Span) (size int64) {
	for _, s := range spans {
		size += s.Size
	}
	return size
}

// Slice returns the spans that hold size bytes from offset on.
func Slice(spans []Span, offset, size int64) []Span {
	var out []Span
	for _, s := range spans {
		if n := min(s.Size-offset, size); n > 0 {
			out = append(out, Span{s.Path, s.Offset + offset, n})
			size -= n
		}
		offset = max(0, offset-s.Size)
	}
	return out
}

// Whole is the span of all of a file or device.
func Whole(path string) (Span, error) {
	whole := Span{Path: path}
	err := With(path, os.O_RDONLY, func(f *os.File) (err error) {
		whole.Size, err = f.Seek(0, io.SeekEnd)
		return err
	})
	return whole, err
}

// With opens path for the length of one call.
func With(path string, flag int, use func(*os.File) error) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	if err = use(f); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return errors.Join(err, f.Close())
}

// Data returns the parts of s that are not holes. A block device has no holes.
func Data(s Span) ([]Span, error) {
	var data []Span
	err := With(s.Path, os.O_RDONLY, func(f *os.File) error {
		for at := s.Offset; at < s.End(); {
			start, err := unix.Seek(int(f.Fd()), at, unix.SEEK_DATA)
			switch {
			case errors.Is(err, unix.EINVAL):
				data = []Span{s}
				return nil
			case errors.Is(err, unix.ENXIO), err == nil && start >= s.End():
				return nil
			case err != nil:
				return err
			}
			if at, err = unix.Seek(int(f.Fd()), start, unix.SEEK_HOLE); err != nil {
				return err
			}
			data = append(data, Span{s.Path, start, min(at, s.End()) - start})
		}
		return nil
	})
	return data, err
}

// Reserve gives a span of a sparse file its storage, so that writes to it work when the filesystem is full.
func Reserve(s Span) error {
	return With(s.Path, os.O_WRONLY, func(f *os.File) error {
		return unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, s.Offset, s.Size)
	})
}

// Room is the free space, in bytes, of the filesystem that holds path.
func Room(path string) (int64, error) {
	var fs unix.Statfs_t
	if err := unix.Statfs(path, &fs); err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return int64(fs.Bavail) * fs.Bsize, nil
}
