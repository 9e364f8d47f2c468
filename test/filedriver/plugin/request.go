//go:build linux

package plugin

import (
	"maps"
	"slices"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// The keys that Kubernetes adds to parameters and to a volume's context.
const (
	reservedPrefix    = "csi.storage.k8s.io/"
	claimNameKey      = reservedPrefix + "pvc/name"
	claimNamespaceKey = reservedPrefix + "pvc/namespace"
	fsTypeKey         = reservedPrefix + "fstype"
	ephemeralKey      = reservedPrefix + "ephemeral"
)

// The driver's own keys.
const (
	faultKey  = "fault"
	blockKey  = "block"
	sharedKey = "shared"
	tierKey   = "tier"
)

func missing(field string) error {
	return status.Errorf(codes.InvalidArgument, "%s is required", field)
}

func parseFaults(parameters map[string]string) (fault.Set, error) {
	faults, err := fault.Parse(parameters[faultKey])
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	return faults, nil
}

func checkKeys(parameters map[string]string, known ...string) error {
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if !slices.Contains(known, key) && !strings.HasPrefix(key, reservedPrefix) {
			return status.Errorf(codes.InvalidArgument, "unknown parameter %q", key)
		}
	}
	return nil
}

func checkCapabilities(all ...*csi.VolumeCapability) error {
	if len(all) == 0 {
		return missing("volume_capabilities")
	}
	for _, c := range all {
		switch t := fsTypeOf(c); {
		case c.GetAccessType() == nil || c.GetAccessMode().GetMode() == csi.VolumeCapability_AccessMode_UNKNOWN:
			return missing("a volume capability with an access type and an access mode")
		case isBlock(c) != isBlock(all[0]):
			return status.Error(codes.InvalidArgument, "a volume cannot have both the block and the mount access type")
		case t != "" && t != ext3 && t != filesystem.Ext4 && t != filesystem.XFS:
			return status.Errorf(codes.InvalidArgument, "fs_type %q is not ext3, ext4 or xfs", t)
		}
	}
	return nil
}

func isBlock(c *csi.VolumeCapability) bool { return c.GetBlock() != nil }

func fsTypeOf(c *csi.VolumeCapability) filesystem.Type {
	return filesystem.Type(c.GetMount().GetFsType())
}

func hasMode(c *csi.VolumeCapability, modes ...csi.VolumeCapability_AccessMode_Mode) bool {
	return slices.Contains(modes, c.GetAccessMode().GetMode())
}

func isMultiNode(c *csi.VolumeCapability) bool {
	return hasMode(c, csi.VolumeCapability_AccessMode_MULTI_NODE_READER_ONLY,
		csi.VolumeCapability_AccessMode_MULTI_NODE_SINGLE_WRITER, csi.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER)
}

func isReaderOnly(c *csi.VolumeCapability) bool {
	return hasMode(c, csi.VolumeCapability_AccessMode_SINGLE_NODE_READER_ONLY, csi.VolumeCapability_AccessMode_MULTI_NODE_READER_ONLY)
}

// mountFlags keeps ro apart from the other flags, because it belongs to a target and not to the shared superblock.
func (v *volume) mountFlags(c *csi.VolumeCapability) (flags []string, readOnly bool) {
	if !v.has(fault.IgnoresMountOptions) {
		for flag := range strings.SplitSeq(strings.Join(c.GetMount().GetMountFlags(), ","), ",") {
			if flag == "ro" {
				readOnly = true
			} else if flag != "" {
				flags = append(flags, flag)
			}
		}
	}
	if v.has(fault.NoExec) {
		flags = append(flags, "noexec")
	}
	return flags, readOnly
}
