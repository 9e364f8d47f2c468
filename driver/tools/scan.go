//go:build linux

package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/plimsoll/plimsoll/driver/disk"
)

const maxMarker = 4096

// backingFiles lists the files under dir. It is an error if there is none, as nothing would then be found in them.
func backingFiles(dir string) ([]string, error) {
	var files []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("there is no backing file under %s", dir)
	}
	return files, err
}

// Scan counts the places where marker starts in the files under dir, as they are on disk.
func Scan(ctx context.Context, dir, marker string) (int64, error) {
	if marker == "" || len(marker) > maxMarker {
		return 0, fmt.Errorf("a marker has 1 to %d bytes", maxMarker)
	}
	files, err := backingFiles(dir)
	if err != nil {
		return 0, err
	}
	var total int64
	for _, file := range files {
		count, err := scanFile(ctx, file, []byte(marker))
		if err != nil && !errors.Is(err, os.ErrNotExist) { // A group may be removed meanwhile.
			return 0, err
		}
		total += count
	}
	return total, nil
}

func scanFile(ctx context.Context, path string, marker []byte) (int64, error) {
	whole, err := disk.Whole(path)
	if err != nil {
		return 0, err
	}
	data, err := disk.Data(whole)
	if err != nil {
		return 0, err
	}
	files, err := disk.Open(data, os.O_RDONLY)
	if err != nil {
		return 0, err
	}
	pieces := make(chan disk.Span)
	counts := make([]int64, 4)
	group, running := errgroup.WithContext(ctx)
	for i := range counts {
		group.Go(func() error {
			// Each read runs on past its piece, for a marker that lies across two.
			buffer := disk.Aligned(disk.ChunkSize + maxMarker)
			for p := range pieces {
				n, err := files[path].ReadAt(buffer[:(p.Size+2*maxMarker-1)/maxMarker*maxMarker], p.Offset)
				if err != nil && !errors.Is(err, io.EOF) && p.Offset+int64(n) < whole.Size {
					return err
				}
				counts[i] += occurrences(buffer[:min(n, int(p.Size)+len(marker)-1)], marker)
			}
			return nil
		})
	}
	for _, d := range data {
		for at := d.Offset; at < d.End(); at += disk.ChunkSize {
			select {
			case pieces <- disk.Span{Offset: at, Size: min(disk.ChunkSize, d.End()-at)}:
			case <-running.Done():
			}
		}
	}
	close(pieces)
	err = errors.Join(group.Wait(), ctx.Err(), files.Close())
	var total int64
	for _, count := range counts {
		total += count
	}
	return total, err
}

func occurrences(text, marker []byte) (count int64) {
	for i := bytes.Index(text, marker); i >= 0; i = bytes.Index(text, marker) {
		count, text = count+1, text[i+1:]
	}
	return count
}
