package fault

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a kind of volume, to which a suffix such as that of reformats:ext4 narrows a fault.
type Kind string

// The kinds. Filesystem covers the three after it.
const (
	Block      Kind = "block"
	Filesystem Kind = "filesystem"
	Ext3       Kind = "ext3"
	Ext4       Kind = "ext4"
	XFS        Kind = "xfs"
)

// Rule is a fault and the kind of volume that has it. With no kind, all have it.
type Rule struct {
	Fault Fault
	Kind  Kind
}

// Set is the faults of one volume.
type Set []Rule

// Parse reads a list such as "noexec,reformats:ext4".
func Parse(text string) (Set, error) {
	if text == "" {
		return nil, nil
	}
	var set Set
	for item := range strings.SplitSeq(text, ",") {
		name, kind, narrowed := strings.Cut(strings.TrimSpace(item), ":")
		if !slices.Contains(All(), Fault(name)) {
			return nil, fmt.Errorf("unknown fault %q", name)
		}
		if narrowed && !slices.Contains([]Kind{Block, Filesystem, Ext3, Ext4, XFS}, Kind(kind)) {
			return nil, fmt.Errorf("fault %s: unknown kind of volume %q", name, kind)
		}
		set = append(set, Rule{Fault(name), Kind(kind)})
	}
	return set, nil
}

// Has reports whether a volume of the kind has the fault.
func (s Set) Has(f Fault, kind Kind) bool {
	return slices.ContainsFunc(s, func(r Rule) bool {
		return r.Fault == f && (r.Kind == "" || r.Kind == kind || r.Kind == Filesystem && kind != Block)
	})
}
