package driverfile

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// declaration is what a file says of one capability.
type declaration struct {
	offered bool
	at      yamlfile.Node
	// depth is 0 in the driver file, 1 in its Base, and so on.
	depth int
}

// upstreamNames are the capabilities that upstream calls something else. The rest differ only in case and hyphens.
var upstreamNames = map[feature.Feature]string{
	feature.Expansion:     "controllerExpansion",
	feature.Snapshots:     "snapshotDataSource",
	feature.Clone:         "pvcDataSource",
	feature.ReadWriteMany: "RWX",
	feature.ReadOnlyMany:  "capReadOnlyMany",
	feature.MultiplePods:  "multipods",
}

// unusedCapabilities are upstream's for tests that Plimsoll does not have.
var unusedCapabilities = []string{
	"persistence", "exec", "volumeMountGroup", "snapshotMetadata", "groupSnapshot", "volumeLimits",
	"singleNodeVolume", "FSResizeFromSourceNotSupported", "multiplePVsSameID", "seLinuxMount",
}

// visibleOptions are mount options that /proc/mounts shows as given, the most harmless first.
var visibleOptions = []string{"noatime", "nodiratime", "nosuid", "nodev", "lazytime", "dirsync", "sync", "discard", "nouuid"}

// UpstreamName is the key to write for a capability in a driver file: upstream's name, or else the feature's in lowerCamelCase.
func UpstreamName(f feature.Feature) string {
	if name, ok := upstreamNames[f]; ok {
		return name
	}
	return afterHyphen.ReplaceAllStringFunc(string(f), func(match string) string { return strings.ToUpper(match[1:]) })
}

var afterHyphen = regexp.MustCompile(`-.`)

// declare records one mapping of capabilities.
func (l *loader) declare(mapping yamlfile.Node, depth int) {
	keys := slices.Clone(unusedCapabilities)
	for _, f := range feature.Capabilities() {
		keys = append(keys, UpstreamName(f), string(f))
	}
	entries := l.Match(mapping, keys, upstream{})
	for _, key := range unusedCapabilities {
		l.Decode(entries[key], &yamlfile.Unused{})
	}
	for _, f := range feature.Capabilities() {
		for _, key := range slices.Compact([]string{string(f), UpstreamName(f)}) {
			entry := entries[key]
			if !entry.Given() {
				continue
			}
			now := declaration{at: entry, depth: depth}
			l.Decode(entry, &now.offered)
			if before, ok := l.declared[f]; ok && before.depth == depth && before.offered != now.offered {
				l.Refuse(entry, "contradicts %s, which is about the same capability", before.at.Place())
			}
			l.declared[f] = now
		}
	}
}

func (l *loader) settleCapabilities() {
	l.Capabilities = sets.New[feature.Feature]()
	for f, declaration := range l.declared {
		if declaration.offered {
			l.Capabilities.Insert(f)
		}
	}
	l.settleExpansion()

	hasSnapshotClass := l.SnapshotClass != nil || l.ExistingSnapshotClass != ""
	l.require(feature.Snapshots, hasSnapshotClass, "a SnapshotClass")
	if _, stated := l.declared[feature.Snapshots]; !stated && hasSnapshotClass {
		l.Warn(l.file.SnapshotClass.Node, "not used without the capability snapshotDataSource")
	}

	l.chooseMountOption()
	l.imply(feature.MountOptions, l.MountOption != "")
	l.require(feature.MountOptions, l.MountOption != "", "a MountOption")
}

func (l *loader) settleExpansion() {
	expansion, stated := l.declared[feature.Expansion]
	// As upstream has it, volumes grow both online and offline unless the file says otherwise.
	l.imply(feature.OnlineExpansion, expansion.offered)
	l.imply(feature.OfflineExpansion, expansion.offered)
	for _, f := range []feature.Feature{feature.OnlineExpansion, feature.OfflineExpansion, feature.NodeExpansion} {
		// A file that turns off its base's expansion means to turn off all of it.
		if stated && !expansion.offered && expansion.depth < l.declared[f].depth {
			l.Capabilities.Delete(f)
		}
		l.require(f, expansion.offered, "controllerExpansion")
	}
	if expansion.offered && !l.Capabilities.HasAny(feature.OnlineExpansion, feature.OfflineExpansion) {
		l.Capabilities.Delete(feature.Expansion, feature.NodeExpansion)
		l.Warn(l.declared[feature.OfflineExpansion].at, "onlineExpansion is false too, so controllerExpansion is not used")
	}
}

// imply declares a feature that the file is silent on.
func (l *loader) imply(f feature.Feature, follows bool) {
	if _, stated := l.declared[f]; follows && !stated {
		l.Capabilities.Insert(f)
	}
}

// require withdraws a feature that cannot be tested without something else.
func (l *loader) require(f feature.Feature, met bool, what string) {
	if !met && l.Capabilities.Has(f) {
		l.Capabilities.Delete(f)
		l.Warn(l.declared[f].at, "not used without %s", what)
	}
}

func (l *loader) chooseMountOption() {
	supported := l.file.DriverInfo.SupportedMountOption
	if l.MountOption != "" || len(supported.Value) == 0 {
		return
	}
	for _, option := range visibleOptions {
		if slices.Contains(supported.Value, option) {
			l.MountOption = option
			return
		}
	}
	l.Warn(supported.Node, "not used: none is known to show in /proc/mounts; name one that does as MountOption")
}
