package driverfile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
)

func TestPathsInABaseAreRelativeToIt(t *testing.T) {
	d, warnings := files{
		"d.yaml":            "Base: vendor/base.yaml\nManifests: m.yaml\nImages: [sidecar, plugin]\nTimeouts: {PodStart: 2m}",
		"m.yaml":            object("v1", "Secret", "name: outer"),
		"vendor/base.yaml":  "Base: root.yaml\nManifests: .\nImages: plugin\nTimeouts: {PodStart: 9m, PVDelete: 3m}",
		"vendor/root.yaml":  named + "StorageClass: {FromFile: sc/sc.yaml}",
		"vendor/m.yaml":     object("v1", "Secret", "name: inner"),
		"vendor/sc/sc.yaml": "{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: vendor}",
	}.mustLoad(t)
	same(t, nil, warnings)
	same(t, 2, len(d.Objects))
	same(t, []string{"csi.example.com", "vendor", "inner", "outer"}, []string{d.Name, d.Class.Provisioner, d.Objects[0].GetName(), d.Objects[1].GetName()})
	same(t, []string{"plugin", "sidecar"}, d.Images)
	same(t, 3*time.Minute, d.WaitTimeout)
}

func TestExtraArgsAddToThoseOfTheBase(t *testing.T) {
	d, _ := files{
		"d.yaml":    "Base: base.yaml\nExtraArgs: {csi-resizer: --outer}",
		"base.yaml": "Base: HostPath\nExtraArgs: {csi-resizer: --inner}",
	}.mustLoad(t)
	want := containers(t, driverfile.HostPath())
	for i, c := range want {
		if c.Name == "csi-resizer" {
			want[i].Args = append(want[i].Args, "--inner", "--outer")
		}
	}
	same(t, want, containers(t, d))
}

func TestTurningOffACapabilityOfTheBaseGivesNoWarning(t *testing.T) {
	d, warnings := files{
		"d.yaml":    "Base: base.yaml\nCapabilities: {controllerExpansion: false, snapshots: false, mountOptions: false}",
		"base.yaml": "Base: hostpath\nMountOption: noatime\nCapabilities: {onlineExpansion: true}",
	}.mustLoad(t)
	want := driverfile.HostPath().Capabilities.Delete(
		feature.Expansion, feature.OnlineExpansion, feature.OfflineExpansion, feature.NodeExpansion, feature.Snapshots)
	same(t, want, d.Capabilities)
	same(t, nil, warnings)
}

// chain is d.yaml and its bases, length files in all.
func chain(length int) files {
	f := files{"d.yaml": "Base: 2.yaml", fmt.Sprintf("%d.yaml", length): named}
	for i := 2; i < length; i++ {
		f[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("Base: %d.yaml", i+1)
	}
	return f
}

func TestChainOfEightFilesIsRead(t *testing.T) {
	d, _ := chain(8).mustLoad(t)
	same(t, "csi.example.com", d.Name)
}

func TestWrongBasesAreRefused(t *testing.T) {
	for want, f := range map[string]files{
		"8.yaml:1: Base: the chain of bases is longer than the limit of 8 files": chain(9),
		"d.yaml:1: Base: the bases form a cycle: d.yaml":                         {"d.yaml": "Base: ./d.yaml"},
		"a/b.yaml:1: Base: the bases form a cycle: d.yaml":                       {"d.yaml": "Base: a/b.yaml", "a/b.yaml": "Base: ../d.yaml"},
		"b.yaml:2: SpareDevice: want":                                            {"d.yaml": "Base: b.yaml", "b.yaml": named + "SpareDevice: 1"},
		"b.yaml:1: this is a Kubernetes manifest":                                {"d.yaml": "Base: b.yaml", "b.yaml": object("v1", "Secret", "")},
	} {
		if _, _, got := f.load(t); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
