package driverfile

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// keys reads the top level of a driver file.
func (l *loader) keys(here folder) yamlfile.Reader {
	keys := l.withUnused(yamlfile.Keys{
		"DriverInfo":    l.driverInfo(),
		"StorageClass":  l.classSource(&l.class, here),
		"SnapshotClass": l.classSource(&l.snapshotClass, here),
		"Timeouts":      l.timeouts(),

		"Base":               func(yamlfile.Value) error { return nil },
		"Capabilities":       l.capabilities(),
		"Manifests":          yamlfile.List(maxItems, l.manifests(here)),
		"Images":             yamlfile.List(maxItems, l.readImage),
		"Wait":               yamlfile.List(maxItems, l.readWait),
		"ExtraArgs":          yamlfile.Each(l.readExtraArgs),
		"MountOption":        yamlfile.Valid(&l.MountOption, "one mount option, such as noatime", mountOptionShape.MatchString),
		"SpareDevice":        yamlfile.SizeOrZero(&l.SpareDevice, "16Mi", "1Ti"),
		"SnapshotController": yamlfile.Bool(&l.SnapshotController),
		"ExpectedFailures":   yamlfile.List(500, l.readExpectedFailure),
	}, "ShortName", "VolumeAttributesClass", "GroupSnapshotClass", "InlineVolumes", "ClientNodeName", "NodeSelectors")
	// Upstream ignores keys that it does not know, so real files have them. A slip in one of ours must not pass for such a key.
	return keys.Else(func(v yamlfile.Value, nearest string) error {
		if slices.Contains(ownKeys, nearest) {
			return v.Errorf("unknown key; did you mean %s?", nearest)
		}
		return l.unknown(v, nearest)
	})
}

var (
	ownKeys          = []string{"Base", "Capabilities", "Manifests", "Images", "Wait", "ExtraArgs", "MountOption", "SpareDevice", "SnapshotController", "ExpectedFailures", "DriverInfo"}
	mountOptionShape = regexp.MustCompile(`^[\w.=:/-]+$`)
)

func (l *loader) driverInfo() yamlfile.Reader {
	return l.withUnused(yamlfile.Keys{
		"Name":         yamlfile.Valid(&l.Name, "a name with no spaces, such as csi.example.com", func(name string) bool { return !strings.ContainsAny(name, " \t\r\n") }),
		"Capabilities": l.capabilities(),
		"SupportedSizeRange": l.withUnused(yamlfile.Keys{
			"Min": yamlfile.SizeOrZero(&l.MinSize, "1", "100Ti"),
		}, "Max").Else(l.unknown),
		"SupportedMountOption": yamlfile.At(&l.supportedOptionsAt, yamlfile.Set(maxItems, &l.supportedOptions)),
		"RequiredAccessModes":  yamlfile.List(maxItems, l.readAccessMode),
	}, "InTreePluginName", "TestTags", "FeatureTag", "MaxFileSize", "SupportedFsType", "RequiredMountOption", "TopologyKeys",
		"NumAllowedTopologies", "StressTestOptions", "VolumeSnapshotStressTestOptions", "VolumeModifyStressTestOptions",
		"VolumeGroupSnapshotStressTestOptions", "PerformanceTestOptions",
	).Else(l.unknown)
}

// timeouts keeps the longest of the waits that Plimsoll also makes, since it has one timeout for them all.
func (l *loader) timeouts() yamlfile.Reader {
	keys := yamlfile.Keys{}
	for _, name := range []string{
		"PodStart", "PodDelete", "ClaimProvision", "DataSourceProvision", "ClaimBound",
		"PVReclaim", "PVBound", "PVCreate", "PVDelete", "SnapshotCreate", "SnapshotDelete",
	} {
		keys[name] = func(v yamlfile.Value) error {
			var timeout time.Duration
			err := yamlfile.Duration(&timeout, time.Second, 24*time.Hour)(v)
			l.WaitTimeout = max(l.WaitTimeout, timeout)
			return err
		}
	}
	return l.withUnused(keys, "Poll", "PodStartShort", "PodStartSlow", "ClaimProvisionShort", "PVDeleteSlow", "SnapshotControllerMetrics",
		"SystemPodsStartup", "NodeSchedulable", "SystemDaemonsetStartup", "NodeNotReady", "ClaimUnusedCondition").Else(l.unknown)
}

func (l *loader) readAccessMode(v yamlfile.Value) error {
	var mode corev1.PersistentVolumeAccessMode
	err := yamlfile.Enum(&mode, corev1.ReadWriteOnce, corev1.ReadWriteOncePod, corev1.ReadWriteMany, corev1.ReadOnlyMany)(v)
	if err == nil && mode != corev1.ReadWriteOnce {
		l.warn(v, "not used: ordinary claims ask for ReadWriteOnce")
	}
	return err
}

func objectName(into *string) yamlfile.Reader {
	return yamlfile.Valid(into, "a Kubernetes name, in lower case", func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 })
}

func (l *loader) readImage(v yamlfile.Value) error {
	var image string
	err := yamlfile.Image(&image)(v)
	if image != "" && !slices.Contains(l.Images, image) {
		l.Images = append(l.Images, image)
	}
	return err
}

func (l *loader) readExpectedFailure(v yamlfile.Value) error {
	failure := ExpectedFailure{Place: v.Place()}
	err := yamlfile.Keys{"ID": yamlfile.Text(&failure.ID), "Reason": yamlfile.Text(&failure.Reason)}.Strict()(v)
	switch {
	case err != nil:
		return err
	case failure.ID == "" || failure.Reason == "":
		return v.Errorf("an expected failure needs both an ID and a Reason")
	case slices.ContainsFunc(l.ExpectedFailures, func(f ExpectedFailure) bool { return f.ID == failure.ID }):
		return v.Errorf("%s is in the list twice", yamlfile.Quote(failure.ID))
	}
	l.ExpectedFailures = append(l.ExpectedFailures, failure)
	return nil
}

// withUnused adds keys of upstream's that have no effect here.
func (l *loader) withUnused(keys yamlfile.Keys, names ...string) yamlfile.Keys {
	for _, name := range names {
		keys[name] = func(v yamlfile.Value) error {
			l.warn(v, "not used by Plimsoll")
			return nil
		}
	}
	return keys
}

func (l *loader) unknown(v yamlfile.Value, nearest string) error {
	if nearest == "" {
		l.warn(v, "unknown key, not used")
	} else {
		l.warn(v, "unknown key, not used; did you mean %s?", nearest)
	}
	return nil
}
