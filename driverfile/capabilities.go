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
	feature.Expansion:      "controllerExpansion",
	feature.Snapshots:      "snapshotDataSource",
	feature.Clone:          "pvcDataSource",
	feature.ReadWriteMany:  "RWX",
	feature.ReadOnlyMany:   "capReadOnlyMany",
	feature.MultiplePods:   "multipods",
	feature.GroupSnapshots: "groupSnapshot",
	feature.SharedHandle:   "multiplePVsSameID",
}

// NoResizeFromSource is upstream's key for the opposite of feature.ResizeFromSource.
const NoResizeFromSource = "FSResizeFromSourceNotSupported"

// FsTypes lists the features that SupportedFsType declares. Each is named as its filesystem type is.
func FsTypes() []feature.Feature { return []feature.Feature{feature.Ext3, feature.Ext4, feature.XFS} }

// unusedCapabilities are upstream's for tests that Plimsoll does not have.
var unusedCapabilities = []string{"persistence", "snapshotMetadata", "seLinuxMount"}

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

func capabilityKeys() []string {
	keys := append(slices.Clone(unusedCapabilities), NoResizeFromSource)
	for _, f := range feature.Capabilities() {
		keys = append(keys, UpstreamName(f), string(f))
	}
	return keys
}

// declare records one mapping of capabilities.
func (l *loader) declare(mapping yamlfile.Node, depth int) {
	entries := l.Match(mapping, capabilityKeys(), upstream{})
	for _, key := range unusedCapabilities {
		l.Decode(entries[key], &yamlfile.Unused{})
	}
	for _, f := range feature.Capabilities() {
		for _, key := range slices.Compact([]string{string(f), UpstreamName(f)}) {
			if entry := entries[key]; entry.Given() {
				l.record(f, declaration{l.isTrue(entry), entry, depth})
			}
		}
	}
	if entry := entries[NoResizeFromSource]; entry.Given() {
		l.record(feature.ResizeFromSource, declaration{!l.isTrue(entry), entry, depth})
	}
}

func (l *loader) isTrue(n yamlfile.Node) (is bool) {
	l.Decode(n, &is)
	return is
}

// declareFsTypes records one file's SupportedFsType.
func (l *loader) declareFsTypes(types []yamlfile.Located[string], depth int) {
	for _, item := range types {
		if f := feature.Feature(strings.ToLower(item.Value)); slices.Contains(FsTypes(), f) {
			l.record(f, declaration{true, item.Node, depth})
		} else if item.Value != "" { // Upstream writes the class's own type as "", and most checks test that.
			l.Warn(item.Node, "not tested: Plimsoll has checks for ext3, ext4 and xfs")
		}
	}
}

func (l *loader) record(f feature.Feature, now declaration) {
	if before, ok := l.declared[f]; ok && before.depth == now.depth && before.offered != now.offered {
		l.Refuse(now.at, "contradicts %s, which is about the same capability", before.at.Place())
	}
	l.declared[f] = now
}

func (l *loader) settleCapabilities() {
	l.Capabilities = sets.New[feature.Feature]()
	for f, declaration := range l.declared {
		if declaration.offered {
			l.Capabilities.Insert(f)
		}
	}
	l.settleExpansion()
	l.settleDataSources()
	l.chooseMountOption()
	l.follow(feature.MountOptions, l.MountOption != "", "a MountOption")
	l.follow(feature.InlineVolumes, len(l.InlineVolumes) > 0, "an entry in InlineVolumes")
	l.follow(feature.VolumeAttributes, l.AttributesClass != nil || l.ExistingAttributesClass != "", "a VolumeAttributesClass")
}

func (l *loader) settleDataSources() {
	l.requireClass(feature.Snapshots, l.SnapshotClass != nil || l.ExistingSnapshotClass != "", l.file.SnapshotClass.Node, "a SnapshotClass")
	l.requireClass(feature.GroupSnapshots, l.GroupSnapshotClass != nil || l.ExistingGroupSnapshotClass != "", l.file.GroupSnapshotClass.Node, "a GroupSnapshotClass")
	l.turnOffWith(feature.Snapshots, feature.GroupSnapshots)
	l.require(feature.GroupSnapshots, l.Capabilities.Has(feature.Snapshots), "snapshotDataSource")

	// Upstream's key only ever takes something away, so it needs no warning where there is nothing to take.
	if l.imply(feature.ResizeFromSource, true); !l.Capabilities.HasAny(feature.Snapshots, feature.Clone) {
		l.Capabilities.Delete(feature.ResizeFromSource)
	}
}

// requireClass warns of a capability without its class, and of a class without its capability.
func (l *loader) requireClass(f feature.Feature, hasClass bool, class yamlfile.Node, what string) {
	l.require(f, hasClass, what)
	if _, stated := l.declared[f]; !stated && hasClass {
		l.Warn(class, "not used without the capability %s", UpstreamName(f))
	}
}

func (l *loader) settleExpansion() {
	expansion := l.declared[feature.Expansion]
	// As upstream has it, volumes grow both online and offline unless the file says otherwise.
	l.imply(feature.OnlineExpansion, expansion.offered)
	l.imply(feature.OfflineExpansion, expansion.offered)
	for _, f := range []feature.Feature{feature.OnlineExpansion, feature.OfflineExpansion, feature.NodeExpansion} {
		l.turnOffWith(feature.Expansion, f)
		l.require(f, expansion.offered, "controllerExpansion")
	}
	if expansion.offered && !l.Capabilities.HasAny(feature.OnlineExpansion, feature.OfflineExpansion) {
		l.Capabilities.Delete(feature.Expansion, feature.NodeExpansion)
		l.Warn(l.declared[feature.OfflineExpansion].at, "onlineExpansion is false too, so controllerExpansion is not used")
	}
}

// turnOffWith takes a file that turns off a capability of its base to mean also the one that depends on it.
func (l *loader) turnOffWith(f, dependent feature.Feature) {
	if d, stated := l.declared[f]; stated && !d.offered && d.depth < l.declared[dependent].depth {
		l.Capabilities.Delete(dependent)
	}
}

// follow settles a feature that another key both declares and is needed for.
func (l *loader) follow(f feature.Feature, given bool, what string) {
	l.imply(f, given)
	l.require(f, given, what)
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
