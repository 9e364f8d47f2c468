package driverfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// renderTimeout allows for a chart or a base that must be downloaded.
const renderTimeout = 2 * time.Minute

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
	args, values, err := h.arguments(namespace)
	if err != nil {
		return err
	}
	found, err := render(h.Chart.Node, values, "helm", args...)
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(m manifest) bool {
		hooks := m.GetAnnotations()["helm.sh/hook"]
		return hooks != "" && !strings.Contains(hooks, "-install")
	})
	if len(found) == 0 {
		return h.Chart.Errorf("the chart has no Kubernetes object with these values")
	}
	for _, m := range found {
		// Helm does this as it installs. The API server drops it from a kind that has no namespace.
		m.SetNamespace(cmp.Or(m.GetNamespace(), namespace))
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

// arguments also returns what helm must read on its standard input.
func (h helmChart) arguments(namespace string) (args []string, values []byte, err error) {
	args = []string{"template", "--include-crds", "--namespace", namespace}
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

func isKustomization(path string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(path))
}

// addKustomization builds the kustomization in a directory.
func (l *loader) addKustomization(at yamlfile.Node, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	found, err := render(at, nil, "kustomize", "build", dir)
	if errors.Is(err, exec.ErrNotFound) {
		found, err = render(at, nil, "kubectl", "kustomize", dir)
	}
	if errors.Is(err, exec.ErrNotFound) {
		return at.Errorf("a kustomization needs kustomize or kubectl, and neither is on the PATH")
	} else if err != nil {
		return err
	}
	return l.add(found)
}

// render reads the objects that the user's own program prints, which has their repositories, credentials and plugins.
func render(at yamlfile.Node, stdin []byte, program string, args ...string) ([]manifest, error) {
	ctx, cancel := context.WithTimeout(context.Background(), renderTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(stdin), time.Second
	text, err := command.Output(cmd)
	if ctx.Err() != nil {
		return nil, at.Errorf("%s took longer than the limit of %s", program, renderTimeout)
	} else if err != nil {
		return nil, at.Errorf("%w", err)
	}
	docs, err := yamlfile.File{Path: "the output of " + program}.Parse([]byte(text), maxRenderedKiB)
	if err != nil {
		return nil, err
	}
	return readObjects(docs)
}
