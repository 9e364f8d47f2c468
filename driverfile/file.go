package driverfile

import (
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// driverFile is a driver file as it is written. Each file of a Base chain is decoded over the one before.
type driverFile struct {
	DriverInfo driverInfo
	Timeouts   timeouts

	StorageClass, SnapshotClass, GroupSnapshotClass, VolumeAttributesClass yamlfile.Located[classSource] `replace:"true"`

	InlineVolumes []inlineVolume                     `replace:"true"`
	ListVolumes   yamlfile.Located[containerCommand] `replace:"true"`

	ShortName, ClientNodeName, NodeSelectors yamlfile.Unused

	// These are read from each file of the chain in turn.
	Base, Capabilities, ExtraArgs yamlfile.Node

	Manifests                                   []yamlfile.Located[string]
	Helm                                        yamlfile.Located[helmChart]
	Images                                      []string `format:"image"`
	UpgradeFrom                                 yamlfile.Located[string]
	Wait, Backend                               []yamlfile.Located[Workload]
	MountOption                                 string            `format:"mountOption"`
	SpareDevice                                 resource.Quantity `range:"16Mi to 1Ti" or:"0"`
	SnapshotController, DistributedSnapshotting bool
	ExpectedFailures                            []yamlfile.Located[expectedFailure] `items:"500"`
}

// Tolerates keeps a slip in one of Plimsoll's own keys from passing for a key that upstream ignores.
func (driverFile) Tolerates(nearest string) bool {
	return !slices.Contains([]string{
		"Base", "Capabilities", "ExtraArgs", "Manifests", "Images", "Wait", "MountOption", "SpareDevice",
		"SnapshotController", "DistributedSnapshotting", "ExpectedFailures", "ListVolumes", "DriverInfo", "Backend", "UpgradeFrom", "Helm",
	}, nearest)
}

// upstream marks a part of upstream's format. Upstream ignores keys that it does not know, so real files have them.
type upstream struct{}

func (upstream) Tolerates(string) bool { return true }

type driverInfo struct {
	upstream
	Name               string `format:"driverName"`
	Capabilities       yamlfile.Node
	SupportedSizeRange struct {
		upstream
		Min resource.Quantity `range:"1 to 100Ti" or:"0"`
		Max yamlfile.Unused
	}
	SupportedMountOption yamlfile.Located[[]string]                            `set:"true"`
	SupportedFsType      []yamlfile.Located[string]                            `set:"true"`
	RequiredAccessModes  []yamlfile.Located[corev1.PersistentVolumeAccessMode] `oneof:"ReadWriteOnce ReadWriteOncePod ReadWriteMany ReadOnlyMany"`

	StressTestOptions struct {
		upstream
		NumPods, NumRestarts int `range:"0 to 100"`
	}
	VolumeSnapshotStressTestOptions, VolumeGroupSnapshotStressTestOptions struct {
		upstream
		NumPods, NumSnapshots int `range:"0 to 100"`
	}
	VolumeModifyStressTestOptions struct {
		upstream
		NumPods int `range:"0 to 100"`
	}

	InTreePluginName, TestTags, FeatureTag, MaxFileSize, RequiredMountOption, TopologyKeys, NumAllowedTopologies,
	PerformanceTestOptions yamlfile.Unused
}

func (i driverInfo) stress() Stress {
	return Stress{
		Pods: i.StressTestOptions.NumPods, Restarts: i.StressTestOptions.NumRestarts,
		SnapshotPods: i.VolumeSnapshotStressTestOptions.NumPods, Snapshots: i.VolumeSnapshotStressTestOptions.NumSnapshots,
		GroupPods: i.VolumeGroupSnapshotStressTestOptions.NumPods, GroupSnapshots: i.VolumeGroupSnapshotStressTestOptions.NumSnapshots,
		ModifyPods: i.VolumeModifyStressTestOptions.NumPods,
	}
}

type inlineVolume struct {
	upstream
	Attributes       yamlfile.Node
	Shared, ReadOnly bool
}

type containerCommand struct {
	Container string `format:"objectName"`
	Command   []yamlfile.Node
}

type classSource struct {
	upstream
	FromName              bool
	FromExistingClassName string `format:"objectName"`
	FromFile              string
}

type timeouts struct {
	upstream
	PodStart, PodDelete, ClaimProvision, DataSourceProvision, ClaimBound,
	PVReclaim, PVBound, PVCreate, PVDelete, SnapshotCreate, SnapshotDelete time.Duration `range:"1s to 24h"`

	Poll, PodStartShort, PodStartSlow, ClaimProvisionShort, PVDeleteSlow, SnapshotControllerMetrics,
	SystemPodsStartup, NodeSchedulable, SystemDaemonsetStartup, NodeNotReady, ClaimUnusedCondition yamlfile.Unused
}

// longest stands for them all, since Plimsoll has one timeout for every wait.
func (t timeouts) longest() time.Duration {
	return max(t.PodStart, t.PodDelete, t.ClaimProvision, t.DataSourceProvision, t.ClaimBound,
		t.PVReclaim, t.PVBound, t.PVCreate, t.PVDelete, t.SnapshotCreate, t.SnapshotDelete)
}

var formats = map[string]yamlfile.Format{
	"image":       yamlfile.Image,
	"driverName":  {Want: "a name with no spaces, such as csi.example.com", Valid: regexp.MustCompile(`^\S+$`).MatchString},
	"mountOption": {Want: "one mount option, such as noatime", Valid: regexp.MustCompile(`^[\w.=:/-]+$`).MatchString},
	"objectName":  {Want: "a Kubernetes name, in lower case", Valid: func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }},
}

type expectedFailure struct {
	ID, Reason string
	MayPass    bool
}
