package driverfile

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	strictjson "sigs.k8s.io/json"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// manifest is an object and where it was read.
type manifest struct {
	*unstructured.Unstructured
	at yamlfile.Value
}

// decode fills typed, and returns the fields that it has no place for.
func (m manifest) decode(typed any) (unknown []error, err error) {
	data, err := json.Marshal(m.Object)
	if err == nil {
		unknown, err = strictjson.UnmarshalStrict(data, typed)
	}
	if err != nil {
		return nil, m.at.Errorf("not a valid %s: %w", m.GetKind(), err)
	}
	return unknown, nil
}

// readManifests reads a file's objects, with each List replaced by its items.
func readManifests(fsys fs.FS, path string) ([]manifest, error) {
	if strings.HasPrefix(strings.ToLower(filepath.Base(path)), "kustomization.") {
		return nil, fmt.Errorf("%s: kustomize is not run for you: list the output of \"kubectl kustomize\" instead", path)
	}
	docs, err := yamlfile.All(fsys, path, maxManifestKiB)
	if err != nil {
		return nil, err
	}
	var found []manifest
	var read yamlfile.Reader
	read = func(v yamlfile.Value) error {
		object, err := readObject(v)
		if err != nil {
			return err
		}
		if object.IsList() && strings.HasSuffix(object.GetKind(), "List") {
			return yamlfile.List(maxObjects, read)(v.Get("items"))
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

// typeKeys say what an object is.
var typeKeys = []struct {
	key, want string
	shape     *regexp.Regexp
}{
	{"apiVersion", "a version in lower case, such as apps/v1", regexp.MustCompile(`^([a-z0-9.-]+/)?[a-z0-9-]+$`)},
	{"kind", "a kind, such as Deployment", regexp.MustCompile(`^[[:alnum:]-]+$`)},
}

func readObject(v yamlfile.Value) (*unstructured.Unstructured, error) {
	for _, t := range typeKeys {
		value := v.Get(t.key)
		if !value.Given() {
			return nil, v.Errorf("not a Kubernetes object: it has no %s (letter case matters in a manifest)", t.key)
		}
		if err := yamlfile.Valid(new(string), t.want, t.shape.MatchString)(value); err != nil {
			return nil, err
		}
	}
	data, err := v.JSON()
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(data); err != nil {
		return nil, v.Errorf("not a Kubernetes object: %w", err)
	}
	for kind := range scheme.Scheme.KnownTypes(object.GroupVersionKind().GroupVersion()) {
		if strings.EqualFold(kind, object.GetKind()) {
			object.SetKind(kind)
		}
	}
	return object, nil
}
