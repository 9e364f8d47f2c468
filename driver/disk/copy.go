//go:build linux

package disk

import (
	"bytes"
	"context"
	"errors"
	"os"
)

var zeros [ChunkSize]byte

// Copy copies from to the start of to, which must read as zeros, and syncs it. Holes and zeros are not written.
func Copy(ctx context.Context, to, from []Span) error {
	if Total(to) < Total(from) {
		return errors.New("the copy is smaller than its source")
	}
	var sources, targets []Span
	var position int64
	for _, s := range from {
		data, err := Data(s)
		if err != nil {
			return err
		}
		for _, d := range data {
			sources = append(sources, d)
			targets = append(targets, Slice(to, position+d.Offset-s.Offset, d.Size)...)
		}
		position += s.Size
	}
	files, err := Open(targets, os.O_WRONLY)
	if err != nil {
		return err
	}
	err = Stream(ctx, sources, os.O_RDONLY, func(c Chunk) error {
		if _, err := c.File.ReadAt(c.Buffer, c.Offset); err != nil || bytes.Equal(c.Buffer, zeros[:c.Size]) {
			return err
		}
		rest := c.Buffer
		for _, t := range Slice(targets, c.Position, c.Size) {
			if _, err := files[t.Path].WriteAt(rest[:t.Size], t.Offset); err != nil {
				return err
			}
			rest = rest[t.Size:]
		}
		return nil
	})
	return errors.Join(err, files.Sync(), files.Close())
}
