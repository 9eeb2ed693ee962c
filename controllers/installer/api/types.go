// Package api holds the installer's one resource.
//
// It is internal to Righting: its exports are no promise.
//
// +kubebuilder:object:generate=true
// +groupName=installer.righting.test
// +versionName=v1alpha1
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is where the resource is served.
var GroupVersion = schema.GroupVersion{Group: "installer.righting.test", Version: "v1alpha1"}

// AddToScheme registers the resource.
func AddToScheme(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(GroupVersion, &StaticPodSet{}, &StaticPodSetList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
}

// StaticPodSet keeps a static pod, the operand, on every node, and updates it one node at a time.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type StaticPodSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitempty"`
}

// StaticPodSetList is a list of StaticPodSets.
//
// +kubebuilder:object:root=true
type StaticPodSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []StaticPodSet `json:"items"`
}

// ManagementState says whether the operator may act.
//
// +kubebuilder:validation:Enum=Managed;Unmanaged
type ManagementState string

// The management states.
const (
	Managed   ManagementState = "Managed"
	Unmanaged ManagementState = "Unmanaged"
)

// Spec is what the user wants.
type Spec struct {
	// +kubebuilder:default=Managed
	ManagementState ManagementState `json:"managementState,omitempty"`
	// Image is the operand's. Each change of it makes a new revision.
	// +kubebuilder:validation:Pattern=`^\S+$`
	Image string `json:"image"`
}

// The condition types.
const (
	// StaticPodsAvailable is true when some node has a revision.
	StaticPodsAvailable = "StaticPodsAvailable"
	// NodeInstallerProgressing is true when some node lacks the latest revision.
	NodeInstallerProgressing = "NodeInstallerProgressing"
	// NodeInstallerDegraded is true when a revision has failed on some node, or its installer keeps failing.
	NodeInstallerDegraded = "NodeInstallerDegraded"
	// InstallerControllerDegraded is true when the last sync ended in an error.
	InstallerControllerDegraded = "InstallerControllerDegraded"
)

// Status is the state of the rollout.
type Status struct {
	LatestAvailableRevision int32 `json:"latestAvailableRevision,omitempty"`
	// LatestManifestHash identifies the content of the latest revision.
	LatestManifestHash string `json:"latestManifestHash,omitempty"`
	// +listType=map
	// +listMapKey=nodeName
	NodeStatuses []NodeStatus `json:"nodeStatuses,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// NodeStatus is one node's part in the rollout. Revision 0 means none.
type NodeStatus struct {
	NodeName string `json:"nodeName"`
	// CurrentRevision is the last one whose operand became ready here.
	CurrentRevision int32 `json:"currentRevision"`
	// TargetRevision is being installed.
	TargetRevision int32 `json:"targetRevision"`
	// LastFailedRevision halts the whole rollout for as long as it is the latest.
	LastFailedRevision       int32    `json:"lastFailedRevision"`
	LastFailedRevisionErrors []string `json:"lastFailedRevisionErrors,omitempty"`
	// Attempts counts the installer pods for the target. It is written before each, so back-off survives a restart.
	Attempts        int32             `json:"attempts,omitempty"`
	LastAttemptTime *metav1.MicroTime `json:"lastAttemptTime,omitempty"`
}

// Installing reports whether the node is on its way to a revision.
func (n NodeStatus) Installing() bool { return n.TargetRevision > n.CurrentRevision }
