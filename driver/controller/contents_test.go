package controller

import (
	"errors"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
)

func TestPreProvisionedSnapshotGoesToTheNodeOfItsGroup(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := errors.Join(snapshotv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	group := &v1alpha1.LVMVolumeGroup{Name: "g"}
	group.Spec.Local.NodeName = "worker"
	for _, c := range []struct {
		driver, handle, wantNode string
		wantRetry                bool
	}{
		{params.DriverName, "g/s+snapshot-1", "worker", false},
		{params.DriverName, "absent/s+snapshot-1", "", true},
		{"another", "g/s+snapshot-1", "", false},
	} {
		content := &snapshotv1.VolumeSnapshotContent{Name: "content"}
		content.Spec.Driver, content.Spec.Source.SnapshotHandle = c.driver, &c.handle
		snapshot := &snapshotv1.VolumeSnapshot{
			Namespace: "ns", Name: "snapshot",
			Status: &snapshotv1.VolumeSnapshotStatus{BoundVolumeSnapshotContentName: &content.Name},
		}
		api := fake.NewClientBuilder().WithScheme(scheme).WithObjects(group, content, snapshot).Build()
		warnings := events.NewFakeRecorder(1)
		result, err := (&contents{api, warnings}).Reconcile(t.Context(), request(content.Name))
		if err != nil || (result.RequeueAfter > 0) != c.wantRetry || (len(warnings.Events) > 0) != c.wantRetry {
			t.Errorf("%+v: got %+v, %v and %d events", c, result, err, len(warnings.Events))
		}
		// A restore is placed by the label that the snapshotter selects.
		if node, err := (&placement{live: api}).snapshotNode(t.Context(), client.ObjectKeyFromObject(snapshot)); err != nil || node != c.wantNode {
			t.Errorf("%+v: the node is %q, %v", c, node, err)
		}
	}
}
