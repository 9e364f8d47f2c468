package driverfile

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// declaration is what a file says of one capability.
type declaration struct {
	offered bool
	at      yamlfile.Value
}

// upstreamNames are the capabilities that upstream calls something else. The rest differ only in case and hyphens.
var upstreamNames = map[string]fixtures.Feature{
	"controllerExpansion": fixtures.Expansion,
	"snapshotDataSource":  fixtures.Snapshots,
	"pvcDataSource":       fixtures.Clone,
	"RWX":                 fixtures.ReadWriteMany,
	"capReadOnlyMany":     fixtures.ReadOnlyMany,
	"multipods":           fixtures.MultiplePods,
}

// visibleOptions are mount options that /proc/mounts shows as given, the most harmless first.
var visibleOptions = []string{"noatime", "nodiratime", "nosuid", "nodev", "lazytime", "dirsync", "sync", "discard", "nouuid"}

func (l *loader) capabilities() yamlfile.Reader {
	keys := yamlfile.Keys{}
	for _, feature := range fixtures.Capabilities() {
		keys[string(feature)] = l.declare(feature)
	}
	for name, feature := range upstreamNames {
		keys[name] = l.declare(feature)
	}
	return l.withUnused(keys, "persistence", "exec", "volumeMountGroup", "snapshotMetadata", "groupSnapshot", "offlineExpansion",
		"volumeLimits", "singleNodeVolume", "FSResizeFromSourceNotSupported", "multiplePVsSameID", "seLinuxMount").Else(l.unknown)
}

func (l *loader) declare(feature fixtures.Feature) yamlfile.Reader {
	return func(v yamlfile.Value) error {
		now := declaration{at: v}
		if err := yamlfile.Bool(&now.offered)(v); err != nil {
			return err
		}
		if before, ok := l.declared[feature]; ok && before.offered != now.offered && before.at.File() == v.File() {
			return v.Errorf("contradicts %s, which is about the same capability", before.at.Place())
		}
		l.declared[feature] = now
		return nil
	}
}

func (l *loader) settleCapabilities() {
	l.Capabilities = sets.New[fixtures.Feature]()
	for feature, declaration := range l.declared {
		if declaration.offered {
			l.Capabilities.Insert(feature)
		}
	}
	expands := l.Capabilities.Has(fixtures.Expansion)
	// As upstream has it, growth is online unless the file says otherwise.
	l.imply(fixtures.OnlineExpansion, expands)
	l.require(fixtures.OnlineExpansion, expands, "controllerExpansion")
	l.require(fixtures.NodeExpansion, expands, "controllerExpansion")

	l.require(fixtures.Snapshots, l.snapshotClass.at.Given(), "a SnapshotClass")
	if _, stated := l.declared[fixtures.Snapshots]; !stated && l.snapshotClass.at.Given() {
		l.warn(l.snapshotClass.at, "not used without the capability snapshotDataSource")
	}

	l.chooseMountOption()
	l.imply(fixtures.MountOptions, l.MountOption != "")
	l.require(fixtures.MountOptions, l.MountOption != "", "a MountOption")
}

// imply declares a feature that the file is silent on.
func (l *loader) imply(feature fixtures.Feature, follows bool) {
	if _, stated := l.declared[feature]; follows && !stated {
		l.Capabilities.Insert(feature)
	}
}

// require withdraws a feature that cannot be tested without something else.
func (l *loader) require(feature fixtures.Feature, met bool, what string) {
	if !met && l.Capabilities.Has(feature) {
		l.Capabilities.Delete(feature)
		l.warn(l.declared[feature].at, "not used without %s", what)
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
