package driverfile

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// declaration is what a file says of one capability.
type declaration struct {
	offered bool
	at      yamlfile.Value
}

// upstreamNames are the capabilities that upstream calls something else. The rest differ only in case and hyphens.
var upstreamNames = map[string]feature.Feature{
	"controllerExpansion": feature.Expansion,
	"snapshotDataSource":  feature.Snapshots,
	"pvcDataSource":       feature.Clone,
	"RWX":                 feature.ReadWriteMany,
	"capReadOnlyMany":     feature.ReadOnlyMany,
	"multipods":           feature.MultiplePods,
}

// visibleOptions are mount options that /proc/mounts shows as given, the most harmless first.
var visibleOptions = []string{"noatime", "nodiratime", "nosuid", "nodev", "lazytime", "dirsync", "sync", "discard", "nouuid"}

func (l *loader) capabilities() yamlfile.Reader {
	keys := yamlfile.Keys{}
	for _, f := range feature.Capabilities() {
		keys[string(f)] = l.declare(f)
	}
	for name, f := range upstreamNames {
		keys[name] = l.declare(f)
	}
	return l.withUnused(keys, "persistence", "exec", "volumeMountGroup", "snapshotMetadata", "groupSnapshot", "offlineExpansion",
		"volumeLimits", "singleNodeVolume", "FSResizeFromSourceNotSupported", "multiplePVsSameID", "seLinuxMount").Else(l.unknown)
}

func (l *loader) declare(f feature.Feature) yamlfile.Reader {
	return func(v yamlfile.Value) error {
		now := declaration{at: v}
		if err := yamlfile.Bool(&now.offered)(v); err != nil {
			return err
		}
		if before, ok := l.declared[f]; ok && before.offered != now.offered && before.at.File() == v.File() {
			return v.Errorf("contradicts %s, which is about the same capability", before.at.Place())
		}
		l.declared[f] = now
		return nil
	}
}

func (l *loader) settleCapabilities() {
	l.Capabilities = sets.New[feature.Feature]()
	for f, declaration := range l.declared {
		if declaration.offered {
			l.Capabilities.Insert(f)
		}
	}
	expands := l.Capabilities.Has(feature.Expansion)
	// As upstream has it, growth is online unless the file says otherwise.
	l.imply(feature.OnlineExpansion, expands)
	l.require(feature.OnlineExpansion, expands, "controllerExpansion")
	l.require(feature.NodeExpansion, expands, "controllerExpansion")

	l.require(feature.Snapshots, l.snapshotClass.at.Given(), "a SnapshotClass")
	if _, stated := l.declared[feature.Snapshots]; !stated && l.snapshotClass.at.Given() {
		l.warn(l.snapshotClass.at, "not used without the capability snapshotDataSource")
	}

	l.chooseMountOption()
	l.imply(feature.MountOptions, l.MountOption != "")
	l.require(feature.MountOptions, l.MountOption != "", "a MountOption")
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
		l.warn(l.declared[f].at, "not used without %s", what)
	}
}

func (l *loader) chooseMountOption() {
	if l.MountOption != "" || len(l.supportedOptions) == 0 {
		return
	}
	for _, option := range visibleOptions {
		if slices.Contains(l.supportedOptions, option) {
			l.MountOption = option
			return
		}
	}
	l.warn(l.supportedOptionsAt, "not used: none is known to show in /proc/mounts; name one that does as MountOption")
}
