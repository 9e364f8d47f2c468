package driverfile_test

import (
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/driverfile"
)

func TestAnEarlierVersionHasItsOwnObjectsAndAddsItsImages(t *testing.T) {
	d, _ := files{
		"d.yaml":     named + "Manifests: m.yaml\nImages: [new]\nUpgradeFrom: old/d.yaml",
		"m.yaml":     object("v1", "Secret", "name: new"),
		"old/d.yaml": named + "Manifests: m.yaml\nImages: [old]",
		"old/m.yaml": object("v1", "Secret", "name: old"),
	}.mustLoad(t)
	same(t, []string{"new", "old"}, []string{d.Objects[0].GetName(), d.Earlier.Objects[0].GetName()})
	same(t, []string{"new", "old"}, d.Images)
}

func TestAnEarlierVersionMayBuildOnTheLaterOne(t *testing.T) {
	d, _ := files{
		"d.yaml":   "Base: hostpath\nUpgradeFrom: old.yaml",
		"old.yaml": "Base: d.yaml\nExtraArgs: {csi-resizer: --old}",
	}.mustLoad(t)
	same(t, containers(t, driverfile.HostPath()), containers(t, d))
	same(t, len(d.Objects), len(d.Earlier.Objects))
}

func TestWrongEarlierVersionsAreRefused(t *testing.T) {
	for want, earlier := range map[string]string{
		"that file is for driver other":              "Base: hostpath\nDriverInfo: {Name: other}",
		"that file has no Manifests":                 named,
		"want the driver file of an earlier version": object("v1", "Secret", ""),
	} {
		_, _, got := files{"d.yaml": named + "UpgradeFrom: old.yaml", "old.yaml": earlier}.load(t)
		if !strings.Contains(got, "d.yaml:2: UpgradeFrom: "+want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestABackendTakesItsNamespaceFromTheManifests(t *testing.T) {
	plugin := driverfile.HostPath().Wait[0]
	d, _ := files{"d.yaml": "Base: hostpath\nBackend: [{Kind: " + plugin.Kind + ", Name: " + plugin.Name + "}]"}.mustLoad(t)
	same(t, []driverfile.Workload{plugin}, d.Backend)
}
