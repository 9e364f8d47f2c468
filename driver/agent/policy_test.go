//go:build linux

package agent

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/plimsoll/plimsoll/driver/params"
)

var wipedClass = params.Class{Name: "class", Cleanup: params.RandomFillSinglePass, Groups: []params.Group{{Name: "g"}}}

func claimOf(class string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		Namespace: "ns", Name: "claim", UID: "claimed",
		Spec: corev1.PersistentVolumeClaimSpec{StorageClassName: &class},
	}
}

func TestOnlyAClaimOfADeletingClassGetsAProvisionalVolume(t *testing.T) {
	class := func(policy corev1.PersistentVolumeReclaimPolicy) client.Object {
		return &storagev1.StorageClass{
			Name: string(policy), Provisioner: params.DriverName, Parameters: wipedClass.Map(), ReclaimPolicy: &policy,
		}
	}
	for name, c := range map[string]struct {
		objects []client.Object
		claim   string
		want    bool
	}{
		"Delete":                       {[]client.Object{class("Delete")}, "claim", true},
		"Retain":                       {[]client.Object{class("Retain")}, "claim", false},
		"no class":                     {nil, "claim", false},
		"another caller":               {[]client.Object{class("Delete")}, "", false},
		"Delete, beside a Retain copy": {[]client.Object{class("Delete"), class("Retain"), claimOf("Delete")}, "claim", true},
		"the Retain copy":              {[]client.Object{class("Delete"), class("Retain"), claimOf("Retain")}, "claim", false},
		"either, and no claim":         {[]client.Object{class("Delete"), class("Retain")}, "claim", false},
	} {
		api := fake.NewClientBuilder().WithObjects(c.objects...).Build()
		parameters := wipedClass.Map()
		parameters[claimNamespaceKey], parameters[claimNameKey] = "ns", c.claim
		if got := (policies{api, api}).deletes(t.Context(), "pvc-claimed", parameters); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
