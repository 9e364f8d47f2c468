package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

func TestOptionsReachTheNodePodAsText(t *testing.T) {
	const owner = "a\": {b}\n- c"
	objects, err := Objects(Options{Owner: owner, Image: "d", ProvisionerImage: "p", SnapshotterImage: "s", ResizerImage: "r", APIServer: "[::1]:6443"})
	if err != nil {
		t.Fatal(err)
	}
	var set appsv1.DaemonSet
	for _, object := range objects {
		if object.GetKind() == "DaemonSet" {
			if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &set, true); err != nil {
				t.Fatal(err)
			}
		}
	}
	if set.Name != NodeName || set.Namespace != Namespace || len(set.Spec.Template.Spec.Containers) != 3 {
		t.Fatalf("got %+v, want the node DaemonSet with three containers", set)
	}
	driver := set.Spec.Template.Spec.Containers[0]
	if driver.Name != DriverContainer || driver.Command[0] != Binary || !slices.Contains(driver.Args, "--owner="+owner) {
		t.Errorf("the driver's container is %+v", driver)
	}
	for _, c := range set.Spec.Template.Spec.Containers {
		if !slices.Contains(c.Env, corev1.EnvVar{Name: "KUBERNETES_SERVICE_HOST", Value: "::1"}) {
			t.Errorf("%s is not told the API server's address: %v", c.Name, c.Env)
		}
	}
}

func TestMissingOptionsAreRefused(t *testing.T) {
	if _, err := Objects(Options{Owner: "o", Image: "d"}); err == nil {
		t.Error("missing sidecar images were accepted")
	}
}

func TestGroupSnapshotsComeOnlyWhenAskedFor(t *testing.T) {
	for groups, crds := range map[bool]int{false: 3, true: 6} {
		objects, err := SnapshotController("image", "", SnapshotOptions{Distributed: true, Groups: groups})
		if err != nil {
			t.Fatal(err)
		}
		approved, byKind := 0, map[string]string{}
		for _, object := range objects {
			byKind[object.GetKind()] += fmt.Sprint(object.Object)
			if object.GetAnnotations()[approvalAnnotation] != "" {
				approved++
			}
		}
		if approved != crds {
			t.Errorf("groups %t: %d approved CRDs, want %d", groups, approved, crds)
		}
		if role := byKind["ClusterRole"]; strings.Contains(role, "volumegroupsnapshotcontents") != groups {
			t.Errorf("groups %t: the role is %s", groups, role)
		}
		if controller := byKind["Deployment"]; !strings.Contains(controller, fmt.Sprint("CSIVolumeGroupSnapshot=", groups)) {
			t.Errorf("groups %t: the controller is %s", groups, controller)
		}
	}
}

func TestPathInPodStaysInDataDir(t *testing.T) {
	for directory, want := range map[string]string{
		DataDir:                DataDir,
		DataDir + "/a/":        DataDir + "/a",
		DataDir + "2":          DataDir + "/root" + DataDir + "2",
		DataDir + "/../../etc": DataDir + "/root/var/etc",
		"/opt/files":           DataDir + "/root/opt/files",
		"../..":                DataDir + "/root",
	} {
		if got := PathInPod(directory); got != want {
			t.Errorf("PathInPod(%q) = %q, want %q", directory, got, want)
		}
	}
}
