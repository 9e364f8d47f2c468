package kube

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	groupsnapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const redacted = "[redacted]"

var (
	// Private keys and JSON web tokens, wherever they stand.
	secretText = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$)|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
	// Values of fields named as credentials, as some drivers take in class parameters and log.
	secretField = regexp.MustCompile(`(?i)((?:password|passwd|passphrase|secret|\btoken|[_-]token|(?:auth|api|access|session)token|(?:api|access|private|user|secret|account)[_-]?key|key-data)\\?"?\s*[:=][ \t]*|bearer\s+)(?:(\\?")[^"\\\n]+|(')[^'\n]+|[^\s",\\]+)`)
	// Kubernetes' own messages, in which what follows such a name is a kind of object.
	notSecret = regexp.MustCompile(`: (secrets|serviceaccounts)$`)
	// A password in a URL.
	secretURL = regexp.MustCompile(`(://[^/\s:@]*:)[^/\s@]+@`)
)

func secretsOf(config *rest.Config) []string {
	secrets := []string{config.BearerToken, config.Password, base64.StdEncoding.EncodeToString(config.KeyData)}
	if provider := config.AuthProvider; provider != nil {
		secrets = append(secrets, provider.Config["id-token"], provider.Config["refresh-token"], provider.Config["client-secret"])
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < 6 })
}

// Redact removes the kubeconfig's credentials, and whatever else looks like one, from text.
func (c *Client) Redact(text string) string {
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	text = secretText.ReplaceAllString(text, redacted)
	text = secretURL.ReplaceAllString(text, "${1}"+redacted+"@")
	return secretField.ReplaceAllStringFunc(text, func(field string) string {
		if notSecret.MatchString(field) {
			return field
		}
		return secretField.ReplaceAllString(field, "${1}${2}${3}"+redacted)
	})
}

// RedactSettings removes the values that an object has from another's class or driver file, as any of them may be a credential.
func RedactSettings(obj client.Object) {
	var settings map[string]string
	var options []string
	switch obj := obj.(type) {
	case *storagev1.StorageClass:
		settings, options, obj.Annotations = obj.Parameters, obj.MountOptions, nil
	case *snapshotv1.VolumeSnapshotClass:
		settings, obj.Annotations = obj.Parameters, nil
	case *groupsnapshotv1.VolumeGroupSnapshotClass:
		settings, obj.Annotations = obj.Parameters, nil
	case *storagev1.VolumeAttributesClass:
		settings, obj.Annotations = obj.Parameters, nil
	case *corev1.Pod:
		for _, volume := range obj.Spec.Volumes {
			if volume.CSI != nil {
				redactValues(volume.CSI.VolumeAttributes)
			}
		}
	case *corev1.PersistentVolume:
		if options = obj.Spec.MountOptions; obj.Spec.CSI != nil {
			settings = obj.Spec.CSI.VolumeAttributes
		}
	}
	redactValues(settings)
	for i, option := range options {
		if name, _, valued := strings.Cut(option, "="); valued {
			options[i] = name + "=" + redacted
		}
	}
}

func redactValues(settings map[string]string) {
	for key := range settings {
		settings[key] = redacted
	}
}
