// Package volumes keeps one node's volume groups, thin pools, volumes and snapshots.
//
// LVM's metadata is the only durable state. It is read once for each group, and
// served from memory afterwards.
package volumes

import (
	"context"
	"errors"
	"log/slog"

	"github.com/plimsoll/plimsoll/driver/params"
)

// The ways in which a logical volume becomes a block device.
const (
	ActivationLoop         = "loop"
	ActivationDeviceMapper = "device-mapper"
)

// Options configure a Manager.
type Options struct {
	// Owner is the cluster's id. It marks every kernel device that the Manager makes.
	Owner string
	// Node is the name of this node.
	Node string
	// Root is the prefix under which the directories of Devices are found.
	Root string
	Log  *slog.Logger
	// ClassCleanup gives the present cleanup of a LocalStorageClass. It may be nil.
	ClassCleanup func(class string) params.Cleanup
	// PendingSize gives the size to which a volume is about to be expanded, or 0. It may be nil.
	PendingSize func(ctx context.Context, id string) int64
	// Changed is called after a group's usage changes. It must not block, and may be nil.
	Changed func(group string)
	// Activation forces one activation. Left empty, it is probed.
	Activation string
}

// GroupSpec is the wanted state of one volume group.
type GroupSpec struct {
	// Name is the LVMVolumeGroup's name, by which classes and volume ids know the group.
	Name string
	// VGName is the name that the user asked for. The real one adds a hash of owner and node.
	VGName  string
	Devices []Device
	Pools   []Pool
}

// Device is a sparse backing file. It can grow, and cannot shrink.
type Device struct {
	Name      string
	Directory string
	Size      int64
}

// Pool is a thin pool. It can grow, and cannot shrink.
type Pool struct {
	Name string
	// Size is in bytes. If it is 0, Percent of the group is used.
	Size    int64
	Percent int
	// AllocationLimit caps the sum of the pool's volumes, in percent of its size. 0 means 150.
	AllocationLimit int
}

// GroupStatus is a group's use, in bytes.
type GroupStatus struct {
	// VGName is the real name of the volume group.
	VGName string
	Size   int64
	Free   int64
	// Largest is the largest Thick volume that fits, and LargestContiguous the largest run of free extents.
	Largest           int64
	LargestContiguous int64
	// Volumes counts volumes and snapshots, those being wiped among them.
	Volumes int
	Pools   []PoolStatus
}

// PoolStatus is a thin pool's use, in bytes.
type PoolStatus struct {
	Name string
	Size int64
	// Used is what the pool has mapped, and Allocated the sum of its volumes' sizes.
	Used      int64
	Allocated int64
	// Available is what the allocation limit leaves for new volumes.
	Available int64
	Ready     bool
	// Cause says why the pool is not ready.
	Cause string
}

// The kinds of failure that callers tell apart, with errors.Is.
var (
	ErrGroupInUse  = errors.New("the group still holds volumes")
	ErrNotLoaded   = errors.New("the group is not loaded on this node")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("the name is taken")
	ErrNoSpace     = errors.New("no room")
	ErrInvalid     = errors.New("invalid request")
	ErrCapability  = errors.New("unsupported volume capability")
	ErrOutOfRange  = errors.New("size out of range")
	ErrInUse       = errors.New("in use")
	ErrUnsupported = errors.New("not supported on this node")
)
