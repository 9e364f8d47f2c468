package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/params"
)

// LocalStorageClass asks for a StorageClass of the same name, whose volumes live in the chosen volume groups.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=lsc
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type LocalStorageClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec LocalStorageClassSpec `json:"spec"`
	// +optional
	Status LocalStorageClassStatus `json:"status,omitzero"`
}

// LocalStorageClassList is a list of LocalStorageClasses.
//
// +kubebuilder:object:root=true
type LocalStorageClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []LocalStorageClass `json:"items"`
}

// LocalStorageClassSpec is the wanted class.
type LocalStorageClassSpec struct {
	// +kubebuilder:validation:Enum=Delete;Retain
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="reclaimPolicy is immutable"
	ReclaimPolicy corev1.PersistentVolumeReclaimPolicy `json:"reclaimPolicy"`
	// +kubebuilder:validation:Enum=Immediate;WaitForFirstConsumer
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="volumeBindingMode is immutable"
	VolumeBindingMode storagev1.VolumeBindingMode `json:"volumeBindingMode"`
	// +kubebuilder:validation:Enum=ext4;xfs
	// +kubebuilder:default=ext4
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="fsType is immutable"
	FSType string  `json:"fsType,omitempty"`
	LVM    LVMSpec `json:"lvm"`
}

// VolumeType says how a volume gets its extents.
//
// +kubebuilder:validation:Enum=Thick;Thin
type VolumeType string

// The volume types.
const (
	Thick VolumeType = "Thick"
	Thin  VolumeType = "Thin"
)

// LVMSpec says which logical volumes to make, and where.
//
// +kubebuilder:validation:XValidation:rule="self.type != 'Thin' || !has(self.thick) || !has(self.thick.contiguous)",message="thick.contiguous is not allowed with type Thin",fieldPath=".thick.contiguous"
// +kubebuilder:validation:XValidation:rule="(has(self.thick) && has(self.thick.contiguous)) == (has(oldSelf.thick) && has(oldSelf.thick.contiguous))",message="thick.contiguous is immutable, and cannot be added or removed",fieldPath=".thick.contiguous"
// +kubebuilder:validation:XValidation:rule="self.type != 'Thin' || !has(self.volumeCleanup) || self.volumeCleanup != 'Discard'",message="volumeCleanup Discard is not allowed with type Thin",fieldPath=".volumeCleanup"
// +kubebuilder:validation:XValidation:rule="self.type != 'Thin' || self.lvmVolumeGroups.all(e, has(e.thin))",message="thin.poolName is required in every entry with type Thin",fieldPath=".lvmVolumeGroups"
// +kubebuilder:validation:XValidation:rule="self.type != 'Thick' || self.lvmVolumeGroups.all(e, !has(e.thin))",message="thin.poolName is not allowed with type Thick",fieldPath=".lvmVolumeGroups"
type LVMSpec struct {
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="type is immutable"
	Type  VolumeType `json:"type"`
	Thick *ThickSpec `json:"thick,omitempty"`
	// VolumeCleanup is how a volume's bytes are destroyed when it is deleted.
	//
	// +kubebuilder:validation:Enum=RandomFillSinglePass;RandomFillThreePass;Discard
	VolumeCleanup params.Cleanup `json:"volumeCleanup,omitempty"`

	// The last rule builds a map, which fails on a repeated key. Comparing all pairs would pass the API server's cost
	// limit on a full list.

	// LVMVolumeGroups chooses the groups, at most one on a node.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:XValidation:rule="!self.exists(e, has(e.name) && !has(e.labelSelector)) || !self.exists(e, has(e.labelSelector) && !has(e.name))",message="lvmVolumeGroups must use name in every entry or labelSelector in every entry"
	// +kubebuilder:validation:XValidation:rule="self.transformMapEntry(i, e, has(e.name), {e.name: i}).size() <= self.size()",message="each name may appear in lvmVolumeGroups at most once"
	// +listType=atomic
	LVMVolumeGroups []GroupChoice `json:"lvmVolumeGroups"`
}

// ThickSpec holds the settings of Thick volumes.
type ThickSpec struct {
	// Contiguous puts each volume in one run of extents.
	//
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="thick.contiguous is immutable"
	Contiguous *bool `json:"contiguous,omitempty"`
}

// GroupChoice chooses LVMVolumeGroups, by name or by label.
//
// +kubebuilder:validation:XValidation:rule="has(self.name) != has(self.labelSelector)",message="an entry needs exactly one of name and labelSelector"
type GroupChoice struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name          string         `json:"name,omitempty"`
	LabelSelector *LabelSelector `json:"labelSelector,omitempty"`
	Thin          *ThinChoice    `json:"thin,omitempty"`
}

// ThinChoice names a thin pool that each chosen group must have.
type ThinChoice struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	PoolName string `json:"poolName"`
}

// LabelSelector is the usual label selector, with rules that the API server can enforce.
type LabelSelector struct {
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	MatchExpressions []LabelRequirement `json:"matchExpressions,omitempty"`
}

// LabelRequirement is one test of a label.
//
// +kubebuilder:validation:XValidation:rule="(self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && self.values.size() > 0)",message="values are required for In and NotIn, and not allowed for Exists and DoesNotExist",fieldPath=".values"
type LabelRequirement struct {
	// +kubebuilder:validation:MinLength=1
	Key string `json:"key"`
	// +kubebuilder:validation:Enum=In;NotIn;Exists;DoesNotExist
	Operator metav1.LabelSelectorOperator `json:"operator"`
	// +listType=atomic
	Values []string `json:"values,omitempty"`
}

// ClassPhase is the outcome of the controller's last pass over a LocalStorageClass.
//
// +kubebuilder:validation:Enum=Created;Failed
type ClassPhase string

// The phases of a LocalStorageClass.
const (
	ClassCreated ClassPhase = "Created"
	ClassFailed  ClassPhase = "Failed"
)

// The reasons of a Ready condition.
const (
	ReasonReconciled      = "Reconciled"
	ReasonReconcileFailed = "ReconcileFailed"
	ReasonDeleting        = "Deleting"
)

// LocalStorageClassStatus is absent until the controller's first pass.
type LocalStorageClassStatus struct {
	Phase ClassPhase `json:"phase,omitempty"`
	// Reason says why the phase is Failed.
	//
	// +kubebuilder:validation:MaxLength=32768
	Reason             string `json:"reason,omitempty"`
	ObservedGeneration int64  `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
