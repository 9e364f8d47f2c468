package driverfile

import (
	"encoding/json"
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
	at yamlfile.Node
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
func readManifests(file yamlfile.File) ([]manifest, error) {
	docs, err := file.All(maxManifestKiB)
	if err != nil {
		return nil, err
	}
	return readObjects(docs)
}

func readObjects(nodes []yamlfile.Node) ([]manifest, error) {
	var found []manifest
	for _, n := range nodes {
		if !n.Given() {
			continue
		}
		object, err := readObject(n)
		if err != nil {
			return nil, err
		}
		items := []manifest{{object, n}}
		if object.IsList() && strings.HasSuffix(object.GetKind(), "List") {
			if items, err = readObjects(n.Get("items").Children); err != nil {
				return nil, err
			}
		}
		found = append(found, items...)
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

func readObject(n yamlfile.Node) (*unstructured.Unstructured, error) {
	fields, _ := n.Plain().(map[string]any)
	for _, t := range typeKeys {
		if fields[t.key] == nil {
			return nil, n.Errorf("not a Kubernetes object: it has no %s (letter case matters in a manifest)", t.key)
		}
		if text, _ := fields[t.key].(string); !t.shape.MatchString(text) {
			return nil, n.Get(t.key).Errorf("want %s, got %s", t.want, n.Get(t.key))
		}
	}
	object := &unstructured.Unstructured{}
	data, err := json.Marshal(fields)
	if err == nil {
		err = object.UnmarshalJSON(data)
	}
	if err != nil {
		return nil, n.Errorf("not a Kubernetes object: %w", err)
	}
	for kind := range scheme.Scheme.KnownTypes(object.GroupVersionKind().GroupVersion()) {
		if strings.EqualFold(kind, object.GetKind()) {
			object.SetKind(kind)
		}
	}
	return object, nil
}
