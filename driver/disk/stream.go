//go:build linux

package disk

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const (
	// ChunkSize is the most that one read or write moves.
	ChunkSize = 1 << 20
	workers   = 8
)

// buffers is shared by all streams, so that neither memory nor the disk's queue grows with their number.
var buffers = sync.OnceValue(func() chan []byte {
	free := make(chan []byte, workers)
	for buffer := range slices.Chunk(Huge(workers*ChunkSize), ChunkSize) {
		free <- buffer
	}
	return free
})

// Warm makes the buffers resident, as they are in a driver after its first wipe or copy.
func Warm() {
	for range workers {
		buffer := <-buffers()
		clear(buffer)
		buffers() <- buffer
	}
}

// Files are the open files of some spans, by path.
type Files map[string]*os.File

// Open opens each span's file for direct I/O, where its filesystem has that.
func Open(spans []Span, flag int) (Files, error) {
	files := Files{}
	for _, s := range spans {
		if files[s.Path] != nil {
			continue
		}
		f, err := os.OpenFile(s.Path, flag|unix.O_DIRECT, 0)
		if errors.Is(err, unix.EINVAL) {
			f, err = os.OpenFile(s.Path, flag, 0)
		}
		if err != nil {
			return nil, errors.Join(err, files.Close())
		}
		files[s.Path] = f
	}
	return files, nil
}

// Sync waits until what was written is on stable storage.
func (files Files) Sync() (err error) {
	for _, f := range files {
		err = errors.Join(err, f.Sync())
	}
	return err
}

// Close closes them all.
func (files Files) Close() (err error) {
	for _, f := range files {
		err = errors.Join(err, f.Close())
	}
	return err
}

// Chunk is one piece of a stream.
type Chunk struct {
	Span
	File *os.File
	// Position is the chunk's offset from the start of the stream.
	Position int64
	// Buffer is scratch memory of the chunk's size.
	Buffer []byte
}

// Stream hands every chunk of the spans to work, several at a time. Files opened for writing are then synced.
func Stream(ctx context.Context, spans []Span, flag int, work func(Chunk) error) error {
	files, err := Open(spans, flag)
	if err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	var position int64
	for _, s := range spans {
		for at := s.Offset; at < s.End() && running.Err() == nil; at += ChunkSize {
			buffer, size := <-buffers(), min(ChunkSize, s.End()-at)
			chunk := Chunk{Span{s.Path, at, size}, files[s.Path], position, buffer[:size]}
			position += size
			group.Go(func() error {
				defer func() { buffers() <- buffer }()
				return work(chunk)
			})
		}
	}
	if err = errors.Join(group.Wait(), ctx.Err()); err == nil && flag != os.O_RDONLY {
		err = files.Sync()
	}
	return errors.Join(err, files.Close())
}
