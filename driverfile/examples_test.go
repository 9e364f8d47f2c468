package driverfile_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
)

func example(t *testing.T, name string) *driverfile.Driver {
	t.Helper()
	d, warnings, err := driverfile.Load("../examples/" + name)
	if err != nil || len(warnings) > 0 {
		t.Fatalf("error %v, warnings %q", err, warnings)
	}
	return d
}

func TestHostPathIsCompleteAndValid(t *testing.T) {
	d := driverfile.HostPath()
	onDisk := example(t, "hostpath/driver.yaml")
	for i, failure := range onDisk.ExpectedFailures {
		onDisk.ExpectedFailures[i].Place = strings.TrimPrefix(failure.Place, "../examples/")
	}
	same(t, onDisk, d)
	same(t, nil, d.Installable())
	same(t, []driverfile.Workload{{Kind: "StatefulSet", Namespace: "plimsoll-hostpath", Name: "hostpath"}}, d.Wait)
	used := sets.New[string]()
	for _, c := range containers(t, d) {
		used.Insert(c.Image)
	}
	same(t, used, sets.New(d.Images...))
}

func TestUnthrottledExampleOnlyAddsRateLimits(t *testing.T) {
	want := containers(t, driverfile.HostPath())
	for i, c := range want {
		if strings.HasPrefix(c.Name, "csi-") {
			want[i].Args = slices.Concat(c.Args, []string{"--kube-api-qps=2000", "--kube-api-burst=4000"})
		}
	}
	same(t, want, containers(t, example(t, "hostpath-unthrottled.yaml")))
}

func TestFileOverridesItsBase(t *testing.T) {
	d, _ := files{"d.yaml": "Capabilities: {block: false}\nStorageClass: {FromExistingClassName: mine}\nBase: hostpath"}.mustLoad(t)
	same(t, driverfile.HostPath().Capabilities.Delete(feature.Block), d.Capabilities)
	if d.Class != nil || d.ExistingClass != "mine" {
		t.Errorf("got class %v and existing class %q", d.Class, d.ExistingClass)
	}
}

func TestExistingClassExample(t *testing.T) {
	d := example(t, "existing-class.yaml")
	same(t, []string{"fast", "fast-snapshots", "noatime"}, []string{d.ExistingClass, d.ExistingSnapshotClass, d.MountOption})
	same(t, 10*time.Minute, d.WaitTimeout)
	if err := d.Installable(); err == nil || !strings.Contains(err.Error(), "no Manifests") {
		t.Errorf("Installable gave %v", err)
	}
}
