package driverfile_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
)

func TestSupportedFsType(t *testing.T) {
	for _, c := range []struct {
		base, types string
		want        []feature.Feature
		warning     string
	}{
		{"", `{"": {}, ext4: {}, xfs: }`, []feature.Feature{feature.Ext4, feature.XFS}, ""},
		{"", "[ext3, XFS]", []feature.Feature{feature.Ext3, feature.XFS}, ""},
		{"", "{ntfs: {}}", nil, "d.yaml:2: DriverInfo.SupportedFsType.ntfs: not tested: Plimsoll has checks for ext3, ext4 and xfs"},
		{"Capabilities: {xfs: false}", "xfs", []feature.Feature{feature.XFS}, ""},
		{"DriverInfo: {SupportedFsType: ext4}", "xfs", []feature.Feature{feature.Ext4, feature.XFS}, ""},
		{"DriverInfo: {SupportedFsType: ext4}", "xfs, Capabilities: {ext4: false}", []feature.Feature{feature.XFS}, ""},
	} {
		d, warnings := files{"b.yaml": "MountOption:\n" + c.base, "d.yaml": "Base: b.yaml\nDriverInfo: {Name: a, SupportedFsType: " + c.types + "}"}.mustLoad(t)
		same(t, sets.New(c.want...), d.Capabilities)
		same(t, c.warning, strings.Join(warnings, "\n"))
	}
}

func TestStressOptions(t *testing.T) {
	d, warnings := files{"d.yaml": `DriverInfo:
  Name: a
  StressTestOptions: {NumPods: 1, NumRestarts: 2}
  VolumeSnapshotStressTestOptions: {NumPods: 3, NumSnapshots: 4}
  VolumeGroupSnapshotStressTestOptions: {NumPods: 5, NumSnapshots: 6}
  VolumeModifyStressTestOptions: {NumPods: 100}`}.mustLoad(t)
	same(t, nil, warnings)
	same(t, driverfile.Stress{Pods: 1, Restarts: 2, SnapshotPods: 3, Snapshots: 4, GroupPods: 5, GroupSnapshots: 6, ModifyPods: 100}, d.Stress)
}

func TestInlineVolumesReplaceThoseOfTheBase(t *testing.T) {
	const base = named + "InlineVolumes: [{Attributes: {a: b}, ReadOnly: true}, {Shared: true}]"
	for text, want := range map[string][]driverfile.InlineVolume{
		"":                  {{Attributes: map[string]string{"a": "b"}, ReadOnly: true}, {Shared: true}},
		"InlineVolumes: []": nil,
		`InlineVolumes: [{shared: true, attributes: {subDir: " x\n", subdir: 1.10, sub-dir: yes, empty: }}]`: {
			{Attributes: map[string]string{"subDir": " x\n", "subdir": "1.10", "sub-dir": "yes", "empty": ""}, Shared: true},
		},
	} {
		d, warnings := files{"b.yaml": base, "d.yaml": "Base: b.yaml\n" + text}.mustLoad(t)
		same(t, nil, warnings)
		same(t, want, d.InlineVolumes)
		same(t, want != nil, d.Capabilities.Has(feature.InlineVolumes))
	}
}

func TestListVolumesReplacesThatOfTheBase(t *testing.T) {
	const base = named + "ListVolumes: {Container: a, Command: [ls, -1, /data]}"
	for text, want := range map[string]*driverfile.ContainerCommand{
		"":                {Container: "a", Command: []string{"ls", "-1", "/data"}},
		"ListVolumes: {}": nil,
		`ListVolumes: {Container: b, Command: [find, -printf, "%f\n"]}`: {Container: "b", Command: []string{"find", "-printf", "%f\n"}},
	} {
		d, _ := files{"b.yaml": base, "d.yaml": "Base: b.yaml\n" + text}.mustLoad(t)
		same(t, want, d.ListVolumes)
	}
}

func TestVolumeAttributesClass(t *testing.T) {
	const class = "kind: VolumeAttributesClass\ndriverName: a\napiVersion: storage.k8s.io/"
	for _, c := range []struct {
		source, file string
		usable       bool
		warning      string
	}{
		{"FromFile: c.yaml", class + "v1\nparameters: {iops: '9'}", true, ""},
		{"FromFile: c.yaml", class + "v1beta1\nparameters: {iops: '9'}", true, ""},
		{"FromExistingClassName: gold", "", true, ""},
		{"FromName: true", "", false, "FromName: not used: a VolumeAttributesClass needs at least one parameter"},
		{"FromName: true, FromExistingClassName: gold", "", true, "FromName: not used"},
		{"FromFile: c.yaml", class + "v1", false, "FromFile: not used: a VolumeAttributesClass needs at least one parameter"},
		{"FromFile: c.yaml", class + "v1\nparameters: {iops: 9}", false, "c.yaml:4: parameters.iops: want text"},
		{"FromFile: absent.yaml", "", false, "d.yaml:2: VolumeAttributesClass: not used: open "},
	} {
		d, warnings := files{"d.yaml": named + "VolumeAttributesClass: {" + c.source + "}", "c.yaml": c.file}.mustLoad(t)
		if got := strings.Join(warnings, "\n"); d.Capabilities.Has(feature.VolumeAttributes) != c.usable || !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
			t.Errorf("%s: got %v and the warnings %q", c.source, d.Capabilities, got)
		}
		if d.AttributesClass != nil {
			same(t, []string{"storage.k8s.io/v1", "9"}, []string{d.AttributesClass.APIVersion, d.AttributesClass.Parameters["iops"]})
		}
	}
}

func TestGroupSnapshotsGoWithTheSnapshotsOfTheBase(t *testing.T) {
	f := files{
		"b.yaml": "Base: hostpath\nGroupSnapshotClass: {FromFile: c.yaml}\nCapabilities: {groupSnapshot: true}",
		"c.yaml": "{apiVersion: groupsnapshot.storage.k8s.io/v1beta2, kind: VolumeGroupSnapshotClass, driver: a, parameters: {b: c}}",
	}
	for text, want := range map[string]bool{"": true, "Capabilities: {snapshotDataSource: false}": false} {
		f["d.yaml"] = "Base: b.yaml\n" + text
		d, warnings := f.mustLoad(t)
		same(t, nil, warnings)
		same(t, want, d.Capabilities.Has(feature.GroupSnapshots))
		same(t, []string{"groupsnapshot.storage.k8s.io/v1", "c"}, []string{d.GroupSnapshotClass.APIVersion, d.GroupSnapshotClass.Parameters["b"]})
	}
}
