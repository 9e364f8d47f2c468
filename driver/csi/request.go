//go:build linux

package csi

import (
	"cmp"
	"fmt"
	"path/filepath"

	spec "github.com/container-storage-interface/spec/lib/go/csi"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", volumes.ErrInvalid, fmt.Sprintf(format, args...))
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", volumes.ErrCapability, fmt.Sprintf(format, args...))
}

// maxLength is the longest name, id or path that a request may hold.
const maxLength = 4096

func required(field, value string) error {
	if value == "" || len(value) > maxLength {
		return invalid("%s must have 1 to %d bytes", field, maxLength)
	}
	return nil
}

func absolute(field, path string) error {
	if err := required(field, path); err != nil || filepath.IsAbs(path) {
		return err
	}
	return invalid("%s must be absolute", field)
}

func sizeRange(r *spec.CapacityRange) volumes.Range {
	return volumes.Range{Required: r.GetRequiredBytes(), Limit: r.GetLimitBytes()}
}

func parseAccess(c *spec.VolumeCapability) (volumes.Access, error) {
	a := volumes.Access{Block: c.GetBlock() != nil, Filesystem: filesystem.Type(c.GetMount().GetFsType()), MountOptions: c.GetMount().GetMountFlags()}
	if !a.Block && c.GetMount() == nil {
		return a, invalid("a volume capability, for block or mount access, is needed")
	}
	if a.Filesystem != "" && a.Filesystem != filesystem.Ext4 && a.Filesystem != filesystem.XFS {
		return a, unsupported("the filesystem %q is not supported: use ext4 or xfs", a.Filesystem)
	}
	switch mode := c.GetAccessMode().GetMode(); mode {
	case spec.VolumeCapability_AccessMode_SINGLE_NODE_SINGLE_WRITER:
		a.Exclusive = true
	case spec.VolumeCapability_AccessMode_SINGLE_NODE_WRITER, spec.VolumeCapability_AccessMode_SINGLE_NODE_MULTI_WRITER,
		spec.VolumeCapability_AccessMode_SINGLE_NODE_READER_ONLY:
	case spec.VolumeCapability_AccessMode_UNKNOWN:
		return a, invalid("a volume capability needs an access mode")
	default:
		return a, unsupported("the access mode %s is not supported: a volume is on one node, as ReadWriteOnce or ReadWriteOncePod", mode)
	}
	return a, nil
}

// parseAccesses returns the access that a volume needs to offer all of the capabilities.
func parseAccesses(capabilities []*spec.VolumeCapability) (volumes.Access, error) {
	all := volumes.Access{Block: true}
	if len(capabilities) == 0 {
		return all, invalid("volume capabilities are needed")
	}
	for _, c := range capabilities {
		a, err := parseAccess(c)
		if err != nil {
			return all, err
		}
		all.Block, all.Filesystem = all.Block && a.Block, cmp.Or(all.Filesystem, a.Filesystem)
		if a.Filesystem != "" && a.Filesystem != all.Filesystem {
			return all, unsupported("a volume cannot be both %s and %s", all.Filesystem, a.Filesystem)
		}
	}
	return all, nil
}
