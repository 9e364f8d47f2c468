// Package deploy gives the Kubernetes objects that install the bundled driver, and a snapshot controller.
package deploy

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"text/template"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

//go:generate go tool -modfile=../../tools/controller-gen.mod controller-gen crd:maxDescLen=0 paths=github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1 output:crd:dir=snapshot-crds
//go:generate go tool -modfile=../../tools/controller-gen.mod controller-gen crd:maxDescLen=0 paths=github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1 output:crd:dir=snapshot-crds/group

//go:embed crds/*.yaml snapshot-crds/*.yaml snapshot-crds/group/*.yaml manifests/*
var files embed.FS

// The names by which others find the driver's pods. Each workload's pods have its name as their label "app".
const (
	Namespace              = "plimsoll-system"
	NodeName               = "plimsoll-node"
	ControllerName         = "plimsoll-controller"
	SnapshotControllerName = "snapshot-controller"
	// DriverContainer is the container of a node pod that runs Binary.
	DriverContainer = "driver"
	Binary          = "/usr/local/bin/plimsoll-driver"
)

// The API server accepts a CRD in a k8s.io group only with a link to the review that approved it.
const (
	approvalAnnotation    = "api-approved.kubernetes.io"
	snapshotApproval      = "https://github.com/kubernetes-csi/external-snapshotter/pull/814"
	groupSnapshotApproval = "https://github.com/kubernetes-csi/external-snapshotter/pull/1337"
)

// Options are what differs between installations. The images must be on the nodes already.
type Options struct {
	// Owner is the cluster's id, which marks every kernel device that the driver makes.
	Owner string

	Image, ProvisionerImage, SnapshotterImage, ResizerImage string
	// APIServer is an optional host:port at which pods reach the API server, so that they need not wait for kube-proxy.
	APIServer string
}

// SnapshotOptions are what a driver needs of the snapshot controller.
type SnapshotOptions struct {
	// Distributed is for a driver that takes snapshots on each node, as the bundled one does.
	Distributed bool
	// Groups adds VolumeGroupSnapshots.
	Groups bool
}

// values are what the manifests refer to.
type values struct {
	Options
	SnapshotOptions
	APIHost, APIPort string
}

// Objects gives the driver's objects in the order in which to apply them. Apply SnapshotController's CRDs before the
// pods start: the sidecars look for them then.
func Objects(o Options) ([]*unstructured.Unstructured, error) {
	if slices.Contains([]string{o.Owner, o.Image, o.ProvisionerImage, o.SnapshotterImage, o.ResizerImage}, "") {
		return nil, fmt.Errorf("the driver needs an owner and all four images, and got %+v", o)
	}
	crds, err := readCRDs("crds")
	if err != nil {
		return nil, err
	}
	rest, err := render(values{Options: o}, "namespace.yaml", "rbac.yaml", "node.yaml", "controller.yaml")
	return append(crds, rest...), err
}

// SnapshotController gives the snapshot CRDs and the upstream controller, which serve any driver. apiServer is as in Options.
func SnapshotController(image, apiServer string, o SnapshotOptions) ([]*unstructured.Unstructured, error) {
	if image == "" {
		return nil, errors.New("the snapshot controller needs an image")
	}
	crds, err := readApprovedCRDs("snapshot-crds", snapshotApproval)
	if err != nil {
		return nil, err
	}
	if o.Groups {
		groupCRDs, err := readApprovedCRDs("snapshot-crds/group", groupSnapshotApproval)
		if err != nil {
			return nil, err
		}
		crds = append(crds, groupCRDs...)
	}
	rest, err := render(values{Image: image, APIServer: apiServer, SnapshotOptions: o}, "namespace.yaml", "snapshot-controller.yaml")
	return append(crds, rest...), err
}

func readApprovedCRDs(dir, approval string) ([]*unstructured.Unstructured, error) {
	crds, err := readCRDs(dir)
	for _, crd := range crds {
		crd.SetAnnotations(map[string]string{approvalAnnotation: approval})
	}
	return crds, err
}

func readCRDs(dir string) ([]*unstructured.Unstructured, error) {
	names, err := fs.Glob(files, dir+"/*.yaml")
	if err != nil {
		return nil, err
	}
	var all bytes.Buffer
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		all.Write(text) // Each starts with a document separator.
	}
	return decode(&all)
}

func render(v values, names ...string) ([]*unstructured.Unstructured, error) {
	if v.APIServer != "" {
		var err error
		if v.APIHost, v.APIPort, err = net.SplitHostPort(v.APIServer); err != nil {
			return nil, fmt.Errorf("the API server's address: %w", err)
		}
	}
	quote := func(s string) (string, error) {
		quoted, err := json.Marshal(s)
		return string(quoted), err
	}
	manifests, err := template.New("").Funcs(template.FuncMap{"quote": quote}).ParseFS(files, "manifests/*")
	if err != nil {
		return nil, err
	}
	var all bytes.Buffer
	for _, name := range names {
		all.WriteString("\n---\n")
		if err := manifests.ExecuteTemplate(&all, name, v); err != nil {
			return nil, err
		}
	}
	return decode(&all)
}

func decode(r io.Reader) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(r)
	for {
		object := &unstructured.Unstructured{}
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, fmt.Errorf("decoding a manifest: %w", err)
		case object != nil && len(object.Object) > 0:
			objects = append(objects, object)
		}
	}
}
