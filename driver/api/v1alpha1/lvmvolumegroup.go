package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LVMVolumeGroup asks one node for a volume group on backing files.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=lvg
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=`.spec.local.nodeName`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Node,type=string,JSONPath=`.spec.local.nodeName`
// +kubebuilder:printcolumn:name=Size,type=string,JSONPath=`.status.vgSize`
// +kubebuilder:printcolumn:name=Free,type=string,JSONPath=`.status.vgFree`
// +kubebuilder:printcolumn:name=Activation,type=string,JSONPath=`.status.activation`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type LVMVolumeGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec LVMVolumeGroupSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={phase: Pending}
	Status LVMVolumeGroupStatus `json:"status,omitzero"`
}

// LVMVolumeGroupList is a list of LVMVolumeGroups.
//
// +kubebuilder:object:root=true
type LVMVolumeGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []LVMVolumeGroup `json:"items"`
}

const (
	// GroupTypeLocal is the only type of LVMVolumeGroup.
	GroupTypeLocal = "Local"
	// NodeNameField selects the LVMVolumeGroups of one node.
	NodeNameField = "spec.local.nodeName"
	// ConditionThinPoolsReady is present on a group that has thin pools. The group serves Thick volumes either way.
	ConditionThinPoolsReady = "ThinPoolsReady"
)

// LVMVolumeGroupSpec is the wanted group. Devices and pools can be added and can grow.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.thinPools) || oldSelf.thinPools.all(o, has(self.thinPools) && self.thinPools.exists(p, p.name == o.name))",message="thinPools cannot be removed",fieldPath=".thinPools"
type LVMVolumeGroupSpec struct {
	// +kubebuilder:validation:Enum=Local
	Type  string    `json:"type"`
	Local LocalSpec `json:"local"`
	// ActualVGNameOnTheNode starts the volume group's name. The driver adds a suffix, because nodes may share a kernel.
	//
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9][a-zA-Z0-9_.+-]*$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="actualVGNameOnTheNode is immutable"
	ActualVGNameOnTheNode string `json:"actualVGNameOnTheNode"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="oldSelf.all(o, self.exists(d, d.name == o.name))",message="fileDevices cannot be removed"
	// +listType=map
	// +listMapKey=name
	FileDevices []FileDevice `json:"fileDevices"`
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	ThinPools []ThinPool `json:"thinPools,omitempty"`
}

// LocalSpec names the group's node.
type LocalSpec struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="nodeName is immutable"
	NodeName string `json:"nodeName"`
}

// FileDevice is a sparse backing file, on a loop device.
type FileDevice struct {
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9][a-zA-Z0-9_.-]*$`
	Name string `json:"name"`
	// Directory is an absolute path. One outside /var/lib/plimsoll is kept below /var/lib/plimsoll/root on the node.
	//
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/[^\x00-\x1f]*$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="directory is immutable"
	Directory string `json:"directory"`
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="!quantity(string(self)).isLessThan(quantity('1Gi')) && !quantity(string(self)).isGreaterThan(quantity('16Ti'))",message="size must be at least 1Gi and at most 16Ti"
	// +kubebuilder:validation:XValidation:rule="!quantity(string(self)).isLessThan(quantity(string(oldSelf)))",message="size cannot shrink"
	Size resource.Quantity `json:"size"`
}

// ThinPool is a pool for Thin volumes.
type ThinPool struct {
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9][a-zA-Z0-9_.+-]*$`
	Name string `json:"name"`
	// Size is a quantity, or a percentage of the group.
	//
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([1-9][0-9]?|100)%$') || (isQuantity(self) && quantity(self).isGreaterThan(quantity('0')) && !quantity(self).isGreaterThan(quantity('256Ti')))",message="size must be a percentage from 1% to 100%, or a positive quantity of at most 256Ti"
	Size string `json:"size"`
	// AllocationLimit caps the sum of the pool's volumes, as a percentage of the pool's size.
	//
	// +kubebuilder:default="150%"
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]{0,3}%$`
	AllocationLimit string `json:"allocationLimit,omitempty"`
}

// GroupPhase sums up the state of an LVMVolumeGroup.
//
// +kubebuilder:validation:Enum=Pending;Ready;NotReady;Terminating
type GroupPhase string

// The phases of an LVMVolumeGroup.
const (
	GroupPending     GroupPhase = "Pending"
	GroupReady       GroupPhase = "Ready"
	GroupNotReady    GroupPhase = "NotReady"
	GroupTerminating GroupPhase = "Terminating"
)

// LVMVolumeGroupStatus is what the group's node last reported.
type LVMVolumeGroupStatus struct {
	Phase              GroupPhase `json:"phase,omitempty"`
	ObservedGeneration int64      `json:"observedGeneration,omitempty"`
	// Activation is how logical volumes become block devices: device-mapper or loop.
	Activation string `json:"activation,omitempty"`
	// VGName is the volume group's real name.
	VGName string `json:"vgName,omitempty"`
	// +optional
	VGSize resource.Quantity `json:"vgSize"`
	// +optional
	VGFree resource.Quantity `json:"vgFree"`
	// LargestVolume is the largest Thick volume that fits.
	//
	// +optional
	LargestVolume resource.Quantity `json:"largestVolume"`
	// LargestContiguous is the longest run of free extents.
	//
	// +optional
	LargestContiguous resource.Quantity `json:"largestContiguous"`
	// Volumes counts volumes and snapshots, with those that are being wiped.
	Volumes int32 `json:"volumes,omitempty"`
	// +listType=map
	// +listMapKey=name
	ThinPools []ThinPoolStatus `json:"thinPools,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ThinPoolStatus is a thin pool's use.
type ThinPoolStatus struct {
	Name  string `json:"name"`
	Ready bool   `json:"ready"`
	// Message says why the pool is not ready.
	Message    string            `json:"message,omitempty"`
	ActualSize resource.Quantity `json:"actualSize"`
	// UsedSize is what the pool has mapped.
	UsedSize resource.Quantity `json:"usedSize"`
	// AllocatedSize is the sum of the sizes of the pool's volumes.
	AllocatedSize resource.Quantity `json:"allocatedSize"`
	// AvailableSpace is what the allocation limit leaves for new volumes.
	AvailableSpace resource.Quantity `json:"availableSpace"`
}
