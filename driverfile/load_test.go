package driverfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
)

// files maps a path to its text. The driver file is d.yaml.
type files map[string]string

const named = "DriverInfo: {Name: csi.example.com}\n"

// load gives warnings and errors without the directory's path.
func (f files) load(t *testing.T) (driver *driverfile.Driver, warnings []string, refusal string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	driver, warnings, err := driverfile.Load(filepath.Join(dir, "d.yaml"))
	if err != nil {
		refusal = strings.ReplaceAll(err.Error(), dir+"/", "")
	}
	for i := range warnings {
		warnings[i] = strings.TrimPrefix(warnings[i], dir+"/")
	}
	return driver, warnings, refusal
}

func (f files) mustLoad(t *testing.T) (*driverfile.Driver, []string) {
	t.Helper()
	driver, warnings, refusal := f.load(t)
	if refusal != "" {
		t.Fatal(refusal)
	}
	return driver, warnings
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestUpstreamFileIsReadAsItIs(t *testing.T) {
	d, warnings := files{"d.yaml": `ShortName: example
StorageClass: {FromFile: classes.yaml}
SnapshotClass: {FromFile: classes.yaml}
VolumeAttributeClass: {FromName: true}
DriverInfo:
  Name: csi.example.com
  SupportedSizeRange: {Min: 4Gi, Max: 16Ti}
  SupportedMountOption: {debug: {}, dirsync: }
  RequiredAccessModes: [ReadWriteOnce, ReadWriteMany]
  Capabilities: {RWX: true, capReadOnlyMany: true, snapshotDataSource: true, block: false, persistence: true, topolgy: true}
Timeouts: {PodStart: 7m, ClaimProvision: 2m, PodStartSlow: 1h}
Flavour: mint
`, "classes.yaml": `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: csi.example.com, parameters: {tier: gold}}
---
{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, driver: csi.example.com, parameters: {quick: "true"}}
`}.mustLoad(t)
	same(t, sets.New(feature.ReadWriteMany, feature.ReadOnlyMany, feature.Snapshots, feature.ResizeFromSource, feature.MountOptions), d.Capabilities)
	same(t, []string{"gold", "true", "dirsync", "4Gi"}, []string{d.Class.Parameters["tier"], d.SnapshotClass.Parameters["quick"], d.MountOption, d.MinSize.String()})
	same(t, 7*time.Minute, d.WaitTimeout)
	same(t, []string{
		"d.yaml:1: ShortName: not used by Plimsoll",
		"d.yaml:4: VolumeAttributeClass: unknown key, not used; did you mean VolumeAttributesClass?",
		"d.yaml:7: DriverInfo.SupportedSizeRange.Max: not used by Plimsoll",
		"d.yaml:9: DriverInfo.RequiredAccessModes[1]: not used: ordinary claims ask for ReadWriteOnce",
		"d.yaml:10: DriverInfo.Capabilities.persistence: not used by Plimsoll",
		"d.yaml:10: DriverInfo.Capabilities.topolgy: unknown key, not used; did you mean topology?",
		"d.yaml:11: Timeouts.PodStartSlow: not used by Plimsoll",
		"d.yaml:12: Flavour: unknown key, not used",
	}, warnings)
}

func TestCapabilitiesThatDependOnOthers(t *testing.T) {
	for _, c := range []struct {
		text    string
		want    []feature.Feature
		warning string
	}{
		{"Capabilities: {controllerExpansion: true}", []feature.Feature{feature.Expansion, feature.OnlineExpansion, feature.OfflineExpansion}, ""},
		{"Capabilities: {controllerExpansion: true, onlineExpansion: false}", []feature.Feature{feature.Expansion, feature.OfflineExpansion}, ""},
		{"Capabilities: {controllerExpansion: true, offlineExpansion: false}", []feature.Feature{feature.Expansion, feature.OnlineExpansion}, ""},
		{
			"Capabilities: {controllerExpansion: true, nodeExpansion: true, onlineExpansion: false, offlineExpansion: false}", nil,
			"Capabilities.offlineExpansion: onlineExpansion is false too, so controllerExpansion is not used",
		},
		{"Capabilities: {onlineExpansion: false, offlineExpansion: false}", nil, ""},
		{"Capabilities: {offlineExpansion: true}", nil, "Capabilities.offlineExpansion: not used without controllerExpansion"},
		{"Capabilities: {controllerExpansion: false, onlineExpansion: true}", nil, "Capabilities.onlineExpansion: not used without controllerExpansion"},
		{"Capabilities: {immediateBinding: true}", []feature.Feature{feature.ImmediateBinding}, ""},
		{"Capabilities: {nodeExpansion: true}", nil, "Capabilities.nodeExpansion: not used without controllerExpansion"},
		{"Capabilities: {snapshotDataSource: true}", nil, "Capabilities.snapshotDataSource: not used without a SnapshotClass"},
		{"SnapshotClass: {FromName: true}", nil, "SnapshotClass: not used without the capability snapshotDataSource"},
		{"Capabilities: {mount-options: true}", nil, "Capabilities.mount-options: not used without a MountOption"},
		{"Capabilities: {pvcDataSource: true}", []feature.Feature{feature.Clone, feature.ResizeFromSource}, ""},
		{"Capabilities: {pvcDataSource: true, FSResizeFromSourceNotSupported: true}", []feature.Feature{feature.Clone}, ""},
		{"Capabilities: {FSResizeFromSourceNotSupported: false}", nil, ""},
		{"Capabilities: {exec: true, multiplePVsSameID: true, volumeStats: true}", []feature.Feature{feature.Exec, feature.SharedHandle, feature.VolumeStats}, ""},
		{"Capabilities: {groupSnapshot: true}", nil, "Capabilities.groupSnapshot: not used without a GroupSnapshotClass"},
		{"Capabilities: {groupSnapshot: true}\nGroupSnapshotClass: {FromName: true}", nil, "Capabilities.groupSnapshot: not used without snapshotDataSource"},
		{"GroupSnapshotClass: {FromName: true}", nil, "GroupSnapshotClass: not used without the capability groupSnapshot"},
		{"Capabilities: {inlineVolumes: true}", nil, "Capabilities.inlineVolumes: not used without an entry in InlineVolumes"},
		{"InlineVolumes: [{}]", []feature.Feature{feature.InlineVolumes}, ""},
		{"MountOption: nfsvers=4.1", []feature.Feature{feature.MountOptions}, ""},
		{"capabilities: {sizedFilesystem: yes, FSGROUP: True}", []feature.Feature{feature.SizedFilesystem, feature.FSGroup}, ""},
	} {
		t.Run(c.text, func(t *testing.T) {
			d, warnings := files{"d.yaml": named + c.text}.mustLoad(t)
			same(t, sets.New(c.want...), d.Capabilities)
			same(t, c.warning, strings.TrimPrefix(strings.Join(warnings, "\n"), "d.yaml:2: "))
		})
	}
}

func TestUpstreamNameDeclaresItsCapability(t *testing.T) {
	text := named + "MountOption: noatime\nSnapshotClass: {FromName: true}\nGroupSnapshotClass: {FromName: true}\n" +
		"VolumeAttributesClass: {FromExistingClassName: gold}\nInlineVolumes: [{}]\nCapabilities:\n"
	for _, f := range feature.Capabilities() {
		text += "  " + driverfile.UpstreamName(f) + ": true\n"
	}
	d, warnings := files{"d.yaml": text}.mustLoad(t)
	same(t, sets.New(feature.Capabilities()...), d.Capabilities)
	same(t, nil, warnings)
	for f, want := range map[feature.Feature]string{
		feature.Expansion: "controllerExpansion", feature.ReadWriteMany: "RWX", feature.Block: "block",
		feature.FSGroup: "fsGroup", feature.ReadWriteOncePod: "readWriteOncePod", feature.ImmediateBinding: "immediateBinding",
	} {
		same(t, want, driverfile.UpstreamName(f))
	}
}

func TestDistributedSnapshottingImpliesTheController(t *testing.T) {
	for _, c := range []struct {
		base, text              string
		controller, distributed bool
	}{
		{"", "DistributedSnapshotting: true", true, true},
		{"", "DistributedSnapshotting: false", false, false},
		{"", "SnapshotController: true", true, false},
		{"SnapshotController: false", "DistributedSnapshotting: true", true, true},
		{"DistributedSnapshotting: true", "SnapshotController: false", false, false},
	} {
		d, _ := files{"base.yaml": named + c.base, "d.yaml": "Base: base.yaml\n" + c.text}.mustLoad(t)
		if d.SnapshotController != c.controller || d.DistributedSnapshotting != c.distributed {
			t.Errorf("%q over %q: got controller %t, distributed %t", c.text, c.base, d.SnapshotController, d.DistributedSnapshotting)
		}
	}
}

func TestClassSourcesHaveUpstreamsPrecedence(t *testing.T) {
	d, warnings := files{"d.yaml": named + `StorageClass: {FromName: true, FromExistingClassName: a}
SnapshotClass: {FromFile: absent.yaml, FromExistingClassName: b}
Capabilities: {snapshots: true}`}.mustLoad(t)
	same(t, []string{"csi.example.com", "", "b"}, []string{d.Class.Provisioner, d.ExistingClass, d.ExistingSnapshotClass})
	same(t, 2, len(warnings))
}

func TestClassFileMayBeInTheWorkingDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("sc.yaml", []byte("{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: here}"), 0o600); err != nil {
		t.Fatal(err)
	}
	d, _ := files{"d.yaml": named + "StorageClass: {FromFile: sc.yaml}"}.mustLoad(t)
	same(t, "here", d.Class.Provisioner)
}

func TestExpectedFailuresKeepTheirPlace(t *testing.T) {
	d, _ := files{"d.yaml": named + "SpareDevice: 8Gi\nExpectedFailures:\n- {id: a, reason: slow}"}.mustLoad(t)
	got := d.ExpectedFailures[0]
	same(t, []string{"a", "slow", "d.yaml:4", "8Gi"}, []string{got.ID, got.Reason, filepath.Base(got.Place), d.SpareDevice.String()})
}

func TestWrongDriverFilesAreRefusedWithTheirPlace(t *testing.T) {
	const class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\n"
	for _, c := range []struct{ text, other, want string }{
		{"StorageClass: {FromName: true}", "", "d.yaml: DriverInfo.Name is missing"},
		{class, "", "this is a Kubernetes manifest, not a driver file"},
		{named + "Manifest: [o.yaml]", "", "d.yaml:2: Manifest: unknown key; did you mean Manifests?"},
		{named + "Base: lvm", "", `d.yaml:2: Base: want hostpath or a driver file, got "lvm": open lvm: no such file`},
		{named + "DistributedSnapshotting: true\nSnapshotController: false", "", "d.yaml:3: SnapshotController: contradicts DistributedSnapshotting at d.yaml:2"},
		{named + "DistributedSnapshoting: true", "", "unknown key; did you mean DistributedSnapshotting?"},
		{named + "Images: [" + strings.Repeat("a,", 101) + "]", "", "d.yaml:2: Images: 101 items are more than the limit of 100"},
		{named + "ExpectedFailures: [" + strings.Repeat("a,", 501) + "]", "", "more than the limit of 500"},
		{named + "Images: [-x]", "", "d.yaml:2: Images[0]: want an image"},
		{named + "SpareDevice: true", "", "d.yaml:2: SpareDevice: want 0, or a size"},
		{named + "Timeouts: {PodStart: 300}", "", "d.yaml:2: Timeouts.PodStart: want a time with its unit, from 1s to 24h"},
		{named + "Capabilities: {block: maybe}", "", "Capabilities.block: want true or false"},
		{named + "Capabilities: {clone: true, pvcDataSource: false}", "", "pvcDataSource: contradicts d.yaml:2"},
		{named + "Capabilities: {resizeFromSource: true, FSResizeFromSourceNotSupported: true}", "", "FSResizeFromSourceNotSupported: contradicts d.yaml:2"},
		{"DriverInfo: {Name: a, StressTestOptions: {NumPods: 101}}", "", "DriverInfo.StressTestOptions.NumPods: want a whole number from 0 to 100"},
		{"DriverInfo: {Name: a, VolumeModifyStressTestOptions: {NumPods: -1}}", "", "NumPods: want a whole number from 0 to 100"},
		{named + "InlineVolumes: [{Attributes: [a]}]", "", "InlineVolumes[0].Attributes: want keys and values"},
		{named + "InlineVolumes: [{Attributes: {a: [b]}}]", "", "InlineVolumes[0].Attributes.a: want text, got a list"},
		{named + "ListVolume: {}", "", "unknown key; did you mean ListVolumes?"},
		{named + "ListVolumes: {Command: [ls]}", "", "d.yaml:2: ListVolumes: want both a Container and a Command"},
		{named + "ListVolumes: {Container: a}", "", "d.yaml:2: ListVolumes: want both a Container and a Command"},
		{named + "ListVolumes: {Container: a, Command: ls /data}", "", "ListVolumes.Command: no shell splits this"},
		{named + "Wait: [{Kind: Pod, Name: a}]", "", "Wait[0].Kind: want Deployment or DaemonSet or StatefulSet"},
		{named + "Wait: [{Name: a}]", "", "needs both a Kind and a Name"},
		{named + "ExtraArgs: {absent: [-v]}", "", "d.yaml:2: ExtraArgs.absent: no workload"},
		{named + "ExpectedFailures: [{ID: a}]", "", "d.yaml:2: ExpectedFailures[0]: an expected failure needs both"},
		{named + "ExpectedFailures: [{ID: a, Reason: b}, {ID: a, Reason: c}]", "", `"a" is in the list twice`},
		{named + "StorageClass: {FromFile: absent.yaml}", "", "d.yaml:2: StorageClass: open absent.yaml: no such file"},
		{named + "StorageClass: {FromFile: o.yaml}", "", "want one StorageClass in o.yaml, got 0"},
		{named + "StorageClass: {FromFile: o.yaml}", class, "o.yaml:1: the StorageClass has no provisioner"},
		{named + "StorageClass: {FromFile: o.yaml}", class + "params: {a: b}", `unknown field "params"`},
		{named + "StorageClass: {FromFile: o.yaml}", class + "parameters: {replicas: 3}", `o.yaml:3: parameters.replicas: want text: put the value in quotes`},
		{named + "Manifests: [absent]", "", "d.yaml:2: Manifests[0]: open absent: no such file"},
		{named + "Manifests: ['https://example.com/a.yaml']", "", "want a file or a directory on this machine"},
		{named + "Manifests: [o.yaml]", "# nothing", "there is no Kubernetes object in o.yaml"},
		{named + "Manifests: [o.yaml]", "---\napiVersion: v1\nKind: Pod", "o.yaml:2: not a Kubernetes object: it has no kind"},
		{named + "Manifests: [o.yaml]", "- a list", "o.yaml:1: not a Kubernetes object: it has no apiVersion"},
		{named + "Manifests: [o.yaml]", "apiVersion: v1\nkind: Pod.", "o.yaml:2: kind: want a kind"},
		{named + "Manifests: [o.yaml]", class + "metadata: {name: a}\nallowVolumeExpansion: 'true'", "StorageClass.allowVolumeExpansion"},
		{named + "Manifests: [o.yaml]", class, "o.yaml:1: the StorageClass has no metadata.name"},
		{named + "Manifests: [o.yaml, .]", class + "metadata: {name: a}", `StorageClass "a" is already defined at o.yaml:1`},
	} {
		if _, _, got := (files{"d.yaml": c.text, "o.yaml": c.other}).load(t); !strings.Contains(got, c.want) {
			t.Errorf("%s\ngot %q, want %q", c.text, got, c.want)
		}
	}
}
