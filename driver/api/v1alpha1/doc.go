// Package v1alpha1 holds the two resources that configure the bundled driver. They share their group, names and fields
// with Deckhouse's sds-local-volume module, so that its LocalStorageClasses apply unchanged.
//
// +kubebuilder:object:generate=true
// +groupName=storage.deckhouse.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:generate go tool -modfile=../../../tools/controller-gen.mod controller-gen object crd paths=. output:crd:dir=../../deploy/crds

// GroupVersion is that of both resources.
var GroupVersion = schema.GroupVersion{Group: "storage.deckhouse.io", Version: "v1alpha1"}

// ConditionReady is the type of the condition that both resources have.
const ConditionReady = "Ready"

// MaxMessage is the most characters that a condition's message holds.
const MaxMessage = 32768

// AddToScheme registers both resources.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &LocalStorageClass{}, &LocalStorageClassList{}, &LVMVolumeGroup{}, &LVMVolumeGroupList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}

// Message cuts a text to MaxMessage characters, since the API server would refuse the whole status otherwise.
func Message(text string) string {
	if runes := []rune(text); len(runes) > MaxMessage {
		return string(runes[:MaxMessage-1]) + "…"
	}
	return text
}
