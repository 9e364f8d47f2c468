//go:build linux

package disk

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	page     = 4 << 10
	hugePage = 2 << 20
)

// Aligned returns zeroed memory that direct I/O accepts.
func Aligned(size int) []byte { return alignedTo(page, size) }

// Huge is Aligned, for a buffer that is kept. In small pages a chunk has more pieces than a disk takes in one request.
func Huge(size int) []byte {
	b := alignedTo(hugePage, (size+hugePage-1)/hugePage*hugePage)
	_ = unix.Madvise(b, unix.MADV_HUGEPAGE) // A kernel without huge pages refuses, and is only slower.
	return b[:size]
}

func alignedTo(boundary uintptr, size int) []byte {
	b := make([]byte, size+int(boundary))
	skip := int(-uintptr(unsafe.Pointer(&b[0])) % boundary)
	return b[skip : skip+size]
}
