package kube

import (
	"encoding/json"
	"strings"
	"testing"

	groupsnapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestRedactRemovesSecrets(t *testing.T) {
	c := &Client{secrets: []string{"from-the-kubeconfig"}}
	// Each text holds its secret between « and ».
	for _, marked := range []string{
		"the server echoed «from-the-kubeconfig» back",
		"a «-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----» b",
		"cut short: «-----BEGIN PRIVATE KEY-----\nAAAA»",
		"saw «eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln» here",
		"Authorization: Bearer «made-up»",
		"password: «made-up»\nuser: admin",
		"--api-key=«made-up» --v=2",
		"secretAccessKey: «made-up»",
		`{"token":"«made-up»","n":1}`,
		`{\"adminPassword\":\"«made-up»\"}`,
		"https://admin:«made-up»@array.test/v1",
		`passphrase: "«made up, with spaces»"`,
		"password: '«made up»'",
		"client-key-data: «bWFkZS11cA==»",
	} {
		before, rest, _ := strings.Cut(marked, "«")
		secret, after, _ := strings.Cut(rest, "»")
		if got, want := c.Redact(before+secret+after), before+redacted+after; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRedactKeepsOrdinaryText(t *testing.T) {
	for _, text := range []string{
		"matchExpressions:\n- key: topology.kubernetes.io/zone\n  operator: In",
		"topologyKey: kubernetes.io/hostname",
		"automountServiceAccountToken: false",
		"- serviceAccountToken:\n    path: token",
		"secret:\n  secretName: array-login",
		"csi.storage.k8s.io/provisioner-secret-name: array-login",
		`MountVolume.SetUp failed for volume "v" : secret "array-login" not found`,
		"failed to fetch token: serviceaccounts \"default\" not found",
		"error getting secret: secrets \"array-login\" is forbidden",
		"Get https://127.0.0.1:6443/api: connection refused",
		"image: r.test:5000/plugin@sha256:0123abcd",
	} {
		if got := new(Client).Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestRedactSettingsKeepsOnlyTheKeys(t *testing.T) {
	settings := func() map[string]string { return map[string]string{"login": "made-up"} }
	inline := corev1.Volume{CSI: &corev1.CSIVolumeSource{VolumeAttributes: settings()}}
	for _, obj := range []client.Object{
		&storagev1.StorageClass{Parameters: settings()},
		&storagev1.VolumeAttributesClass{Parameters: settings()},
		&groupsnapshotv1.VolumeGroupSnapshotClass{Parameters: settings()},
		&corev1.Pod{Spec: corev1.PodSpec{Volumes: []corev1.Volume{{Name: "other"}, inline}}},
	} {
		RedactSettings(obj)
		if text, err := json.Marshal(obj); err != nil || !strings.Contains(string(text), `"login":"`+redacted) {
			t.Errorf("%s: got %s and %v", Describe(obj), text, err)
		}
	}
}
