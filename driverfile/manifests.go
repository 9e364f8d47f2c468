package driverfile

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// identity is what makes two manifests the same object.
type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

func (m manifest) identity() identity {
	return identity{m.GroupVersionKind().GroupKind(), m.GetNamespace(), m.GetName()}
}

// addManifests reads one item of Manifests: a file, a directory or a kustomization.
func (l *loader) addManifests(item yamlfile.Located[string]) error {
	if item.Value == "" || strings.Contains(item.Value, "://") {
		return item.Errorf("want a file or a directory on this machine, got %s", item.Node)
	}
	named := item.File.Resolve(item.Value)
	paths, err := manifestFiles(named.FS, named.Path)
	if err != nil {
		return item.Errorf("%w", err)
	}
	if at := slices.IndexFunc(paths, isKustomization); at >= 0 {
		return l.addKustomization(item.Node, filepath.Dir(paths[at]))
	}
	if l.files += len(paths); l.files > maxFiles {
		return item.Errorf("the manifests are in more than the limit of %d files", maxFiles)
	}
	before := len(l.Objects)
	for _, path := range paths {
		// A directory may hold the driver file and its bases too.
		if file := (yamlfile.File{FS: named.FS, Path: path}); !slices.Contains(l.chain, file) {
			if err := l.addFile(file); err != nil {
				return err
			}
		}
	}
	if len(l.Objects) == before {
		return item.Errorf("there is no Kubernetes object in %s", named.Path)
	}
	return nil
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
		if !entry.IsDir() && !strings.HasPrefix(name, ".") && (slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) || isKustomization(entry.Name())) {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths, err
}

func (l *loader) addFile(file yamlfile.File) error {
	found, err := readManifests(file)
	if err != nil {
		return err
	}
	return l.add(found)
}

func (l *loader) add(found []manifest) error {
	for _, m := range found {
		if m.GetName() == "" {
			return m.at.Errorf("the %s has no metadata.name", m.GetKind())
		}
		if err := l.vetBuiltIn(m); err != nil {
			return err
		}
		id := m.identity()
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

// vetBuiltIn finds what the API server would refuse, before a cluster is built for it.
// An unknown field is only a warning, since a newer Kubernetes may know it.
func (l *loader) vetBuiltIn(m manifest) error {
	if !scheme.Scheme.Recognizes(m.GroupVersionKind()) {
		return nil
	}
	typed, err := scheme.Scheme.New(m.GroupVersionKind())
	if err != nil {
		return err
	}
	unknown, err := m.decode(typed)
	for _, field := range unknown {
		l.Warn(m.at, "%s %s: %v", m.GetKind(), yamlfile.Quote(m.GetName()), field)
	}
	return err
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
