package driverfile

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// manifest is an object and where it was read.
type manifest struct {
	*unstructured.Unstructured
	at yamlfile.Value
}

// identity is what makes two manifests the same object.
type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

// manifests reads one item of Manifests: a file or a folder.
func (l *loader) manifests(here folder) yamlfile.Reader {
	return func(v yamlfile.Value) error {
		var name string
		if err := yamlfile.Text(&name)(v); err != nil {
			return err
		}
		if name == "" || strings.Contains(name, "://") {
			return v.Want("a file or a folder on this machine")
		}
		paths, err := manifestFiles(here.fsys, here.path(name))
		if err != nil {
			return v.Errorf("%w", err)
		}
		if l.files += len(paths); l.files > maxFiles {
			return v.Errorf("the manifests are in more than the limit of %d files", maxFiles)
		}
		before := len(l.Objects)
		for _, path := range paths {
			// A folder may hold the driver file too.
			if path == filepath.Clean(v.File()) {
				continue
			}
			if err := l.addFile(here.fsys, path); err != nil {
				return err
			}
		}
		if len(l.Objects) == before {
			return v.Errorf("there is no Kubernetes object in %s", here.path(name))
		}
		return nil
	}
}

// manifestFiles is path itself, or the YAML and JSON files directly in it, by name.
func manifestFiles(fsys fs.FS, path string) ([]string, error) {
	if info, err := fs.Stat(fsys, path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := fs.ReadDir(fsys, path)
	var paths []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if !entry.IsDir() && !strings.HasPrefix(name, ".") && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths, err
}

func (l *loader) addFile(fsys fs.FS, path string) error {
	found, err := readManifests(fsys, path)
	if err != nil {
		return err
	}
	for _, m := range found {
		if m.GetName() == "" {
			return m.at.Errorf("the %s has no metadata.name", m.GetKind())
		}
		id := identity{m.GroupVersionKind().GroupKind(), m.GetNamespace(), m.GetName()}
		if first, repeated := l.origins[id]; repeated {
			return m.at.Errorf("%s %s is already defined at %s", m.GetKind(), yamlfile.Quote(m.GetName()), first.Place())
		}
		if len(l.Objects) == maxObjects {
			return m.at.Errorf("the manifests hold more than the limit of %d objects", maxObjects)
		}
		l.origins[id] = m.at
		l.Objects = append(l.Objects, m.Unstructured)
	}
	return nil
}

// readManifests reads a file's objects, with each List replaced by its items.
func readManifests(fsys fs.FS, path string) ([]manifest, error) {
	docs, err := yamlfile.All(fsys, path, maxManifestKiB)
	if err != nil {
		return nil, err
	}
	var found []manifest
	var read yamlfile.Reader
	read = func(v yamlfile.Value) error {
		kind, err := kindOf(v, path)
		if err != nil {
			return err
		}
		if items := v.Get("items"); items.Given() && strings.HasSuffix(kind, "List") {
			return yamlfile.List(maxObjects, read)(items)
		}
		data, err := v.JSON()
		if err != nil {
			return err
		}
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(data); err != nil {
			return v.Errorf("not a Kubernetes object: %w", err)
		}
		found = append(found, manifest{object, v})
		return nil
	}
	for _, doc := range docs {
		if err := read(doc); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func kindOf(v yamlfile.Value, path string) (kind string, err error) {
	if strings.HasPrefix(strings.ToLower(filepath.Base(path)), "kustomization.") {
		return "", fmt.Errorf("%s: kustomize is not run for you: list the output of \"kubectl kustomize\" instead", path)
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if !v.Get(key).Given() {
			return "", v.Errorf("not a Kubernetes object: it has no %s (letter case matters in a manifest)", key)
		}
	}
	err = yamlfile.Text(&kind)(v.Get("kind"))
	return kind, err
}

// applyFirst lists the kinds that others depend on, in order. Custom resources and webhooks follow the workloads that serve them.
var applyFirst = []string{
	"Namespace", "CustomResourceDefinition", "PriorityClass", "ServiceAccount", "Secret", "ConfigMap",
	"ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding", "CSIDriver", "Service", "DaemonSet", "Deployment", "StatefulSet",
}

func (l *loader) sortObjects() {
	rank := func(object *unstructured.Unstructured) int {
		if i := slices.Index(applyFirst, object.GetKind()); i >= 0 {
			return i
		}
		return len(applyFirst)
	}
	slices.SortStableFunc(l.Objects, func(a, b *unstructured.Unstructured) int { return cmp.Compare(rank(a), rank(b)) })
}
