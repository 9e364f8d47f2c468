//go:build linux

package agent

import (
	"errors"
	"log/slog"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/plimsoll/plimsoll/driver/params"
)

func persistentVolume(name, id string, policy corev1.PersistentVolumeReclaimPolicy) *corev1.PersistentVolume {
	pv := &corev1.PersistentVolume{Name: name}
	pv.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: params.DriverName, VolumeHandle: id}
	pv.Spec.ClaimRef = &corev1.ObjectReference{Namespace: "ns", Name: "claim"}
	pv.Spec.PersistentVolumeReclaimPolicy = policy
	return pv
}

func expanding(volumeName, requested, allocated string, status corev1.ClaimResourceStatus) (expansions, *events.FakeRecorder) {
	storage := func(size string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
	}
	claim := &corev1.PersistentVolumeClaim{Namespace: "ns", Name: "claim"}
	claim.Spec.VolumeName, claim.Spec.Resources.Requests = volumeName, storage(requested)
	claim.Status = corev1.PersistentVolumeClaimStatus{
		Phase: corev1.ClaimBound, Capacity: storage("1Gi"), AllocatedResources: storage(allocated),
		AllocatedResourceStatuses: map[corev1.ResourceName]corev1.ClaimResourceStatus{corev1.ResourceStorage: status},
	}
	api := fake.NewClientBuilder().WithIndex(&corev1.PersistentVolume{}, handleIndex, handles).
		WithObjects(claim, persistentVolume("pv", "g/v", corev1.PersistentVolumeReclaimDelete)).Build()
	recorder := events.NewFakeRecorder(1)
	return expansions{api, api, recorder, slog.Default()}, recorder
}

func TestPendingSizeIsWhatTheKubeletAsksForNext(t *testing.T) {
	const pending = corev1.PersistentVolumeClaimNodeResizePending
	for name, c := range map[string]struct {
		volumeName, requested, allocated string
		status                           corev1.ClaimResourceStatus
		want                             int64
	}{
		"no expansion":                 {"pv", "1Gi", "1Gi", "", 0},
		"before the resizer has acted": {"pv", "2Gi", "1Gi", "", 2 << 30},
		"pending on the node":          {"pv", "2Gi", "2Gi", pending, 2 << 30},
		"a second request waits":       {"pv", "3Gi", "2Gi", pending, 2 << 30},
		"a new claim of the same name": {"another", "2Gi", "2Gi", pending, 0},
	} {
		e, _ := expanding(c.volumeName, c.requested, c.allocated, c.status)
		if got := e.pendingSize(t.Context(), "g/v"); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestRefusedExpansionIsAWarningOnTheClaim(t *testing.T) {
	e, recorder := expanding("pv", "2Gi", "2Gi", corev1.PersistentVolumeClaimNodeResizeInProgress)
	e.refused(t.Context(), "g/v", errors.New("no room"))
	close(recorder.Events)
	if got := <-recorder.Events; got != "Warning VolumeResizeFailed no room" {
		t.Fatalf("the event is %q", got)
	}
}
