//go:build linux

// Package wipe destroys the bytes in spans of a device or file.
package wipe

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/params"
)

// Passes is the number of random passes that a method asks for.
func Passes(method params.Cleanup) int {
	switch method {
	case params.RandomFillSinglePass:
		return 1
	case params.RandomFillThreePass:
		return 3
	default:
		return 0
	}
}

// Random overwrites the spans with an AES-CTR keystream under a new key, and syncs them.
func Random(ctx context.Context, spans []disk.Span) error {
	var key [16]byte
	_, _ = rand.Read(key[:]) // It never fails.
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return err
	}
	return disk.Stream(ctx, spans, os.O_WRONLY, func(c disk.Chunk) error {
		// Each chunk has a range of counters of its own.
		var counter [aes.BlockSize]byte
		binary.BigEndian.PutUint64(counter[:], uint64(c.Position))
		// The buffer may hold another volume's data, left by a copy.
		cipher.NewCTR(block, counter[:]).XORKeyStream(c.Buffer, zeros[:c.Size])
		_, err := c.File.WriteAt(c.Buffer, c.Offset)
		return err
	})
}

var zeros [disk.ChunkSize]byte

// Repeat overwrites the spans with one aligned chunk again and again, and syncs them.
func Repeat(ctx context.Context, spans []disk.Span, chunk []byte) error {
	return disk.Stream(ctx, spans, os.O_WRONLY, func(c disk.Chunk) error {
		_, err := c.File.WriteAt(chunk[:c.Size], c.Offset)
		return err
	})
}

// Clear makes the spans read as zeros. It frees their storage where it can, and writes zeros where it cannot.
// A span that is a hole already costs no I/O.
func Clear(ctx context.Context, spans []disk.Span) error {
	for _, s := range spans {
		data, err := disk.Data(s)
		if err != nil {
			return err
		}
		if len(data) == 0 {
			continue
		}
		// Unlike a discard, this promises zeros, on a block device too.
		err = disk.With(s.Path, os.O_WRONLY, func(f *os.File) error {
			return unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, s.Offset, s.Size)
		})
		if errors.Is(err, unix.EOPNOTSUPP) {
			err = Repeat(ctx, data, disk.Aligned(disk.ChunkSize))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
