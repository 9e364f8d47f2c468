//go:build linux

package plugin

import (
	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

const (
	mib = int64(1) << 20
	gib = int64(1) << 30

	minimumSize = 16 * mib
	// A smaller xfs has one allocation group, and the kernel does not grow those by every amount.
	minimumXFSSize = 32 * mib
	maximumSize    = 1 << 50
)

// capacityFor is the smallest size within the range that is a whole number of MiB, and no less than least.
func capacityFor(r *csi.CapacityRange, least int64) (int64, error) {
	required, limit := r.GetRequiredBytes(), r.GetLimitBytes()
	if required < 0 || limit < 0 {
		return 0, status.Error(codes.InvalidArgument, "capacity_range is negative")
	}
	size := (max(required, least) + mib - 1) / mib * mib
	if required > maximumSize || limit > 0 && size > limit {
		return 0, status.Errorf(codes.OutOfRange, "no supported size is between %d and %d bytes", required, limit)
	}
	return size, nil
}

func (v *volume) minimumSize() int64 {
	if v.kind() == fault.XFS {
		return minimumXFSSize
	}
	return minimumSize
}

// imageSize is the size that the volume's image should have.
func (v *volume) imageSize() int64 {
	switch {
	case v.has(fault.AllocatesHalf):
		return v.Capacity / 2
	case v.has(fault.RoundsDown):
		return v.Capacity / (4 * mib) * (4 * mib)
	case v.has(fault.NoSizeLimit) && !v.Block:
		return 4 * v.Capacity
	}
	return v.Capacity
}
