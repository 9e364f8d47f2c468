package driverfile_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/plimsoll/plimsoll/driverfile"
)

func object(apiVersion, kind, metadata string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}}", apiVersion, kind, metadata)
}

// containers decodes the containers of a driver's only StatefulSet.
func containers(t *testing.T, d *driverfile.Driver) []corev1.Container {
	t.Helper()
	var set appsv1.StatefulSet
	for _, o := range d.Objects {
		if o.GetKind() == "StatefulSet" {
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.DeepCopy().Object, &set); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(set.Spec.Template.Spec.Containers) == 0 {
		t.Fatal("no containers")
	}
	return set.Spec.Template.Spec.Containers
}

func TestManifestsAreGatheredAndOrdered(t *testing.T) {
	f := files{
		"d.yaml":           named + "Manifests: [deploy/, ./]\n",
		"namespace.json":   `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "csi"}}`,
		"deploy/a.YML":     "\uFEFF---\r\n" + object("example.com/v1", "Pool", "name: pool") + "\r\n---\r\n---\r\n" + object("apps/v1", "Deployment", "name: controller"),
		"deploy/b.yaml":    "apiVersion: v1\nkind: List\nitems:\n- " + object("apps/v1", "daemonset", "name: node, namespace: csi") + "\n- " + object("v1", "ServiceAccount", "name: account"),
		"deploy/README.md": "not: [a manifest",
		"deploy/._a.yaml":  "\x00\x05",
	}
	d, _ := f.mustLoad(t)
	var names []string
	for _, o := range d.Objects {
		names = append(names, o.GetName())
	}
	same(t, []string{"csi", "account", "node", "controller", "pool"}, names)
	node := driverfile.Workload{Kind: "DaemonSet", Namespace: "csi", Name: "node"}
	same(t, []driverfile.Workload{node, {Kind: "Deployment", Namespace: "default", Name: "controller"}}, d.Wait)

	f["d.yaml"] += "Wait: [{kind: daemonset, name: node}, {Kind: StatefulSet, Namespace: other, Name: operated}]"
	d, _ = f.mustLoad(t)
	same(t, []driverfile.Workload{node, {Kind: "StatefulSet", Namespace: "other", Name: "operated"}}, d.Wait)
}

func TestUnknownFieldInAManifestIsAWarning(t *testing.T) {
	_, warnings := files{"d.yaml": named + "Manifests: m.yaml", "m.yaml": object("v1", "Secret", "name: a, lables: {}")}.mustLoad(t)
	same(t, []string{`m.yaml:1: Secret "a": unknown field "metadata.lables"`}, warnings)
}

func TestOnlyLoadedImagesLoseTheirPullPolicy(t *testing.T) {
	d, _ := files{"d.yaml": named + "Manifests: m.yaml\nImages: localhost/mine", "m.yaml": `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: a}
spec: {template: {spec: {containers: [{image: localhost/mine}, {image: theirs, imagePullPolicy: Always}]}}}
`}.mustLoad(t)
	got := containers(t, d)
	same(t, []corev1.PullPolicy{corev1.PullIfNotPresent, corev1.PullAlways}, []corev1.PullPolicy{got[0].ImagePullPolicy, got[1].ImagePullPolicy})
}

func TestManifestsPastALimitOrUnrenderedAreRefused(t *testing.T) {
	manyFiles, manyObjects := files{}, files{}
	for i := range 1001 {
		manyFiles[fmt.Sprintf("m/%d.yaml", i%201)] = ""
		manyObjects["m/all.yaml"] += object("v1", "Secret", fmt.Sprintf("name: s%d", i)) + "\n---\n"
	}
	for want, f := range map[string]files{
		"limit of 200 files":    manyFiles,
		"limit of 1000 objects": manyObjects,
	} {
		f["d.yaml"] = named + "Manifests: m"
		if _, _, got := f.load(t); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
