package controller

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/driver/params"
)

func TestOnlyOurClaimsInTheResizersStepAreWatched(t *testing.T) {
	for _, c := range []struct {
		provisioner string
		status      corev1.ClaimResourceStatus
		want        bool
	}{
		{params.DriverName, corev1.PersistentVolumeClaimControllerResizeInProgress, true},
		{params.DriverName, corev1.PersistentVolumeClaimNodeResizePending, false},
		{"another", corev1.PersistentVolumeClaimControllerResizeInProgress, false},
	} {
		claim := &corev1.PersistentVolumeClaim{Annotations: map[string]string{volume.AnnStorageProvisioner: c.provisioner}}
		claim.Status.AllocatedResourceStatuses = map[corev1.ResourceName]corev1.ClaimResourceStatus{corev1.ResourceStorage: c.status}
		if got := withResizer(claim); got != c.want {
			t.Errorf("%s, %s: got %t", c.provisioner, c.status, got)
		}
	}
}
