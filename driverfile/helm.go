package driverfile

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// HelmHook is the annotation that names the events at which Helm creates an object.
const HelmHook = "helm.sh/hook"

type helmChart struct {
	Chart              yamlfile.Located[string]
	Release, Namespace string `format:"objectName"`
	ValuesFiles        []yamlfile.Located[string]
	Values             yamlfile.Node
	Args               []string
}

// addChart adds what `helm install --create-namespace` would create.
func (l *loader) addChart(at yamlfile.Node, h helmChart) error {
	if h.Chart.Value == "" {
		return at.Errorf("want a Chart: a directory, an archive, or a reference that helm knows")
	}
	namespace := cmp.Or(h.Namespace, metav1.NamespaceDefault)
	args, values, err := h.arguments(namespace, l.servedAPIs())
	if err != nil {
		return err
	}
	found, err := render(h.Chart.Node, values, "helm", args...)
	if err != nil {
		return err
	}
	if found = asInstalled(found, namespace); len(found) == 0 {
		return h.Chart.Errorf("the chart has no Kubernetes object with these values")
	}
	if err := l.add(found); err != nil {
		return err
	}
	if !slices.ContainsFunc(l.Objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "Namespace" && o.GetName() == namespace }) {
		created := &unstructured.Unstructured{}
		created.SetAPIVersion("v1")
		created.SetKind("Namespace")
		created.SetName(namespace)
		l.Objects = append(l.Objects, created)
	}
	return nil
}

// asInstalled does to a chart's objects what Helm does only as it installs.
func asInstalled(rendered []manifest, namespace string) (installed []manifest) {
	for _, m := range rendered {
		if hooks := m.GetAnnotations()[HelmHook]; hooks != "" && !strings.Contains(hooks, "-install") {
			continue
		}
		// The API server drops the namespace from a kind that has none.
		m.SetNamespace(cmp.Or(m.GetNamespace(), namespace))
		if prefix := m.GetGenerateName(); m.GetName() == "" && prefix != "" {
			m.SetName(prefix + "hook")
		}
		// A hook may create early what the chart also has, and hooks come last in the output.
		if !slices.ContainsFunc(installed, func(other manifest) bool { return other.identity() == m.identity() }) {
			installed = append(installed, m)
		}
	}
	return installed
}

// servedAPIs are those that charts ask for before they add a sidecar or a class. Of itself, helm template knows no kinds and no CRDs.
func (l *loader) servedAPIs() []string {
	apis := []string{"storage.k8s.io/v1/CSIDriver", "storage.k8s.io/v1/CSIStorageCapacity", "storage.k8s.io/v1/VolumeAttributesClass", "policy/v1/PodDisruptionBudget"}
	if l.file.SnapshotController || l.file.DistributedSnapshotting {
		const group = "snapshot.storage.k8s.io/v1"
		apis = append(apis, group, group+"/VolumeSnapshot", group+"/VolumeSnapshotClass", group+"/VolumeSnapshotContent")
	}
	return apis
}

// arguments also returns what helm must read on its standard input.
func (h helmChart) arguments(namespace string, apis []string) (args []string, values []byte, err error) {
	args = []string{"template", "--include-crds", "--namespace", namespace, "--api-versions", strings.Join(apis, ",")}
	for _, file := range h.ValuesFiles {
		args = append(args, "--values", file.File.Resolve(file.Value).Path)
	}
	if h.Values.Given() {
		if values, err = json.Marshal(h.Values.Plain()); err != nil || values[0] != '{' {
			return nil, nil, h.Values.Errorf("want keys and values; a file goes under ValuesFiles")
		}
		args = append(args, "--values", "-")
	}
	chart := h.Chart.Value
	if local := h.Chart.File.Resolve(chart); exists(local) {
		if chart, err = filepath.Abs(local.Path); err != nil {
			return nil, nil, err
		}
	}
	return slices.Concat(args, h.Args, []string{"--", cmp.Or(h.Release, "plimsoll"), chart}), values, nil
}

func exists(file yamlfile.File) bool {
	_, err := fs.Stat(file.FS, file.Path)
	return err == nil
}
