package driverfile

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

var workloadKinds = []string{"Deployment", "DaemonSet", "StatefulSet"}

func (l *loader) workloads() []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(l.Objects), func(object *unstructured.Unstructured) bool {
		return object.GroupVersionKind().Group != "apps" || !slices.Contains(workloadKinds, object.GetKind())
	})
}

func (l *loader) settleWait() {
	var installed []Workload
	for _, object := range l.workloads() {
		installed = append(installed, Workload{object.GetKind(), cmp.Or(object.GetNamespace(), metav1.NamespaceDefault), object.GetName()})
	}
	if l.Wait, l.Backend = l.named(l.file.Wait, installed), l.named(l.file.Backend, installed); len(l.Wait) == 0 {
		l.Wait = installed
	}
}

// named gives each workload of a list its namespace, if the list leaves that out.
func (l *loader) named(list []yamlfile.Located[Workload], installed []Workload) (workloads []Workload) {
	for _, item := range list {
		w := item.Value
		if w.Kind == "" || w.Name == "" {
			l.Refuse(item.Node, "a workload needs both a Kind and a Name")
		}
		if at := slices.IndexFunc(installed, func(in Workload) bool { return in.Kind == w.Kind && in.Name == w.Name }); at >= 0 {
			w.Namespace = cmp.Or(w.Namespace, installed[at].Namespace)
		}
		w.Namespace = cmp.Or(w.Namespace, metav1.NamespaceDefault)
		workloads = append(workloads, w)
	}
	return workloads
}

// container is a container of a workload in Objects. Changing it changes the workload.
type container map[string]any

func (l *loader) containers() []container {
	var all []container
	for _, object := range l.workloads() {
		for _, key := range []string{"initContainers", "containers"} {
			// A workload of another shape is for the API server to refuse.
			field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template", "spec", key)
			list, _ := field.([]any)
			for _, item := range list {
				if c, ok := item.(map[string]any); ok {
					all = append(all, c)
				}
			}
		}
	}
	return all
}

func (l *loader) settleContainers() {
	containers := l.containers()
	for _, c := range containers {
		// Under Always, which is the default for :latest, a node ignores the image that was loaded into it.
		if image, _ := c["image"].(string); slices.Contains(l.Images, image) {
			c["imagePullPolicy"] = "IfNotPresent"
		}
	}
	for _, extra := range l.extraArgs {
		named := slices.DeleteFunc(slices.Clone(containers), func(c container) bool { return c["name"] != extra.Key })
		if len(named) == 0 {
			l.Refuse(extra.Node, "no workload in the manifests has a container of this name")
		}
		for _, c := range named {
			args, _ := c["args"].([]any)
			for _, arg := range extra.Value {
				args = append(args, arg)
			}
			c["args"] = args
		}
	}
}
