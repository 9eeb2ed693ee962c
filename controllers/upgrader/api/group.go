package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// RuntimeTaskGroup is one attempt at a step. A retry makes another.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
type RuntimeTaskGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   GroupSpec   `json:"spec"`
	Status GroupStatus `json:"status,omitempty"`
}

// RuntimeTaskGroupList is a list of RuntimeTaskGroups.
//
// +kubebuilder:object:root=true
type RuntimeTaskGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RuntimeTaskGroup `json:"items"`
}

// GroupSpec is a step, and where each of its nodes begins.
type GroupSpec struct {
	Step   string `json:"step"`
	Work   `json:",inline"`
	Nodes  []NodeProgress `json:"nodes"`
	DryRun bool           `json:"dryRun,omitempty"`
	// Paused holds the group until its Operation has recorded it.
	Paused bool `json:"paused,omitempty"`
}

// GroupStatus is the record of a group's tasks. It outlives them.
type GroupStatus struct {
	Outcome `json:",inline"`
	// Tasks has an entry for each node, in the order of the spec.
	Tasks []TaskRecord `json:"tasks,omitempty"`
}

// TaskRecord is what a group knows of one task.
type TaskRecord struct {
	NodeProgress `json:",inline"`
	Outcome      `json:",inline"`
	// UID is set before the task can run.
	UID types.UID `json:"uid,omitempty"`
}
