package target

import (
	"context"
	"strings"
	"testing"

	groupsnapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
)

// denying is a cluster whose user may do all but use one resource.
func denying(resource string) *kube.Client {
	review := func(_ context.Context, _ client.WithWatch, obj client.Object, _ ...client.CreateOption) error {
		review := obj.(*authorizationv1.SelfSubjectAccessReview)
		ask := review.Spec.ResourceAttributes
		review.Status.Allowed = strings.TrimSuffix(ask.Resource+"/"+ask.Subresource, "/") != resource
		return nil
	}
	return &kube.Client{WithWatch: fake.NewClientBuilder().WithInterceptorFuncs(interceptor.Funcs{Create: review}).Build()}
}

func TestAMissingPermissionMarksOnlyItsFeatures(t *testing.T) {
	for resource, want := range map[string]features{
		"secrets":                 {feature.Secrets},
		"nodes/proxy":             {feature.KubeletStats},
		"volumeattributesclasses": {feature.VolumeAttributes},
		"volumegroupsnapshots":    {feature.GroupSnapshots},
		"volumesnapshotcontents":  {feature.Snapshots, feature.GroupSnapshots, feature.SnapshotContents},
	} {
		var c Cluster
		if _, err := c.DiscoverPermissions(t.Context(), denying(resource), ""); err != nil {
			t.Fatal(err)
		}
		for _, f := range append(Permitted(), feature.Capabilities()...) {
			if marked := c.Features.Marked(f); marked != sets.New(want...).Has(f) {
				t.Errorf("without %s, %s is marked: %t", resource, f, marked)
			}
		}
	}
}

func TestDriverPodsOutOfReach(t *testing.T) {
	known := []kube.PodSelector{{Namespace: "csi"}}
	for _, c := range []struct {
		cluster                 Cluster
		denied, reason, warning string
	}{
		{Cluster{Driver: Driver{Pods: known}, Disposable: true}, "pods", "", ""},
		{Cluster{}, "", podsUnknown, podsUnknown},
		{Cluster{Driver: Driver{Pods: known}}, "pods", "may not list pods in namespace csi", "may not list pods in namespace csi"},
		{Cluster{Driver: Driver{Pods: known}}, "pods/exec", "", "may not get, create pods/exec in namespace csi"},
	} {
		api, cluster := denying(c.denied), &c.cluster
		if err := cluster.DiscoverDriverPods(t.Context(), api); err != nil {
			t.Fatal(err)
		}
		if got := cluster.Features.UnsupportedReason(feature.DriverPods); !strings.Contains(got, c.reason) || (got == "") != (c.reason == "") {
			t.Errorf("without %q: got the reason %q, want %q", c.denied, got, c.reason)
		}
		err := cluster.ListVolumesWith(t.Context(), api, listCommand)
		if got := strings.Join(cluster.Warnings, "\n"); err != nil || !strings.Contains(got, c.warning) || (cluster.Driver.ListVolumes != nil) != (c.warning == "") {
			t.Errorf("without %q: got the warnings %q and %v, want %q", c.denied, got, err, c.warning)
		}
	}
}

func TestOptionalClasses(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := new(runtime.NewSchemeBuilder(storagev1.AddToScheme, groupsnapshotv1.AddToScheme)).AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	gold := &storagev1.VolumeAttributesClass{Name: "gold", DriverName: example}
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(storagev1.SchemeGroupVersion.WithKind("VolumeAttributesClass"), meta.RESTScopeRoot)
	api := &kube.Client{WithWatch: fake.NewClientBuilder().WithScheme(scheme).WithRESTMapper(mapper).WithObjects(gold).Build()}
	for _, c := range []struct {
		file    driverfile.Driver
		feature feature.Feature
		reason  string
	}{
		{driverfile.Driver{AttributesClass: gold}, feature.VolumeAttributes, ""},
		{driverfile.Driver{ExistingAttributesClass: "gold"}, feature.VolumeAttributes, ""},
		{driverfile.Driver{ExistingAttributesClass: "tin"}, feature.VolumeAttributes, "the cluster has no VolumeAttributesClass tin, which the driver file names"},
		{driverfile.Driver{ExistingGroupSnapshotClass: "a"}, feature.GroupSnapshots, "the cluster does not serve VolumeGroupSnapshotClass in groupsnapshot.storage.k8s.io/v1"},
	} {
		var cluster Cluster
		cluster.Features.Add(c.feature)
		c.file.Capabilities = sets.New(c.feature)
		err := cluster.DiscoverOptionalClasses(t.Context(), api, c.file)
		class := cluster.Driver.AttributesClass
		if got := cluster.Features.UnsupportedReason(c.feature); err != nil || got != c.reason || (class != nil && class.DriverName == example) != (got == "") {
			t.Errorf("got %v, %q and %v, want %q", class, got, err, c.reason)
		}
	}
}
