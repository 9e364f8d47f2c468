//go:build linux

package plugin

import (
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// volume is the record of a persistent volume.
type volume struct {
	ID       string
	Created  time.Time
	Capacity int64
	Region   region
	Block    bool
	FsType   filesystem.Type
	Tier     string
	Source   source
	// Formatting means that mkfs began and did not end, so what the image holds is nobody's data.
	Formatting bool

	Attached     []string
	Stages       []stage
	Publications []publication

	// Faults are those of FaultParameter, and of a copy's source.
	Faults         fault.Set
	FaultParameter string
	History        history
}

// source is what a volume was copied from. A restored volume has both ids, and a clone only the volume's.
type source struct{ Snapshot, Volume string }

type stage struct{ Node, Path string }

type publication struct {
	Node, Target string
	ReadOnly     bool
	// Device is set where the target has a loop device of its own.
	Device *loop.Device
}

// history is what only faults need to remember.
type history struct {
	Claim                         types.NamespacedName
	FirstNode, LastNode           string
	DetachAsked                   time.Time
	Stages, Publishes, Expansions int
	DeviceLimit                   int64
	BlockUnsupported              bool
	Crashed, BadModify            bool
	// StagedEarlier means that a node plugin has started while the volume was staged.
	StagedEarlier bool
	// Old means that the earlier version created it.
	Old bool
}

func (v *volume) kind() fault.Kind {
	if v.Block {
		return fault.Block
	}
	return fault.Kind(v.FsType)
}

func (v *volume) has(f fault.Fault) bool { return v.Faults.Has(f, v.kind()) }

// copyHas reports whether a restored volume has the first fault, or a clone the second.
func (v *volume) copyHas(restore, clone fault.Fault) bool {
	if v.Source.Snapshot != "" {
		return v.has(restore)
	}
	return v.isCopy() && v.has(clone)
}

func (v *volume) isCopy() bool { return v.Source != source{} }

func (v *volume) inUse() bool { return len(v.Stages)+len(v.Publications) > 0 }

// stagingPath is "" unless the volume is staged on the node.
func (v *volume) stagingPath(node string) string {
	for _, s := range v.Stages {
		if s.Node == node {
			return s.Path
		}
	}
	return ""
}

func (v *volume) forgetStage(node string) {
	v.Stages = slices.DeleteFunc(v.Stages, func(s stage) bool { return s.Node == node })
}

// errBroken is how a fault refuses a call. It does not name the fault, so that a check cannot pass on the name.
var errBroken = status.Error(codes.Internal, "the storage backend reported an error")
