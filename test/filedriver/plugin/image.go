//go:build linux

package plugin

import (
	"context"
	"errors"
	"os"

	"github.com/plimsoll/plimsoll/driver/disk"
)

// growImage creates a sparse file, or lengthens it. It never shortens one.
func growImage(path string, size int64) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil && info.Size() < size {
		err = f.Truncate(size)
	}
	return errors.Join(err, f.Close())
}

// copyImage replaces to with a sparse copy. It reads past the page cache, as the loop devices write.
func copyImage(ctx context.Context, to, from string) error {
	whole, err := disk.Whole(from)
	if err != nil {
		return err
	}
	if err := errors.Join(removeFile(to), growImage(to, whole.Size)); err != nil {
		return err
	}
	return copySpan(ctx, to, whole)
}

// copySpan copies part of an image to the same place in another, which must be a hole.
func copySpan(ctx context.Context, to string, from disk.Span) error {
	return disk.Copy(ctx, []disk.Span{{Path: to, Offset: from.Offset, Size: from.Size}}, []disk.Span{from})
}

// isBlank reports whether nothing was ever written to an image.
func isBlank(path string) (bool, error) {
	whole, err := disk.Whole(path)
	if err != nil {
		return false, err
	}
	data, err := disk.Data(whole)
	return len(data) == 0, err
}
