package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Operation asks for the cluster to be upgraded.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.planned) || (self.spec.upgrade == oldSelf.spec.upgrade && self.spec.executionMode == oldSelf.spec.executionMode)",message="the Operation has been planned, so only spec.retry can change: delete it and create another"
type Operation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   OperationSpec   `json:"spec"`
	Status OperationStatus `json:"status,omitempty"`
}

// OperationList is a list of Operations.
//
// +kubebuilder:object:root=true
type OperationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Operation `json:"items"`
}

// OperationSpec is what the user asks for. An edit made after a failure is consent to go on.
type OperationSpec struct {
	Upgrade Upgrade `json:"upgrade"`
	// +kubebuilder:default=Auto
	ExecutionMode ExecutionMode `json:"executionMode,omitempty"`
	// Retry is raised to resume a failed Operation at the command that failed.
	Retry int32 `json:"retry,omitempty"`
}

// Upgrade says where to go.
type Upgrade struct {
	// KubernetesVersion has the form v1.29.1.
	KubernetesVersion string `json:"kubernetesVersion"`
}

// ExecutionMode says whether commands are really run.
//
// +kubebuilder:validation:Enum=Auto;DryRun
type ExecutionMode string

// The execution modes.
const (
	Auto   ExecutionMode = "Auto"
	DryRun ExecutionMode = "DryRun"
)

// OperationStatus holds the plan, and the record of what has been done. It outlives the groups and the tasks.
type OperationStatus struct {
	Outcome            `json:",inline"`
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Planned says that the plan is stored, even if it has no steps. From then until it succeeds or is deleted, the
	// Operation has the cluster to itself.
	Planned bool `json:"planned,omitempty"`
	// Steps run in this order, which is not that of their names: v1.10 sorts before v1.9.
	Steps []Step `json:"steps,omitempty"`
}

// Step is the same work on some nodes, one after another.
type Step struct {
	Name    string `json:"name"`
	Work    `json:",inline"`
	Nodes   []NodeProgress `json:"nodes"`
	Outcome `json:",inline"`
	// Group is the group that is carrying out the step, or that failed to.
	Group *GroupReference `json:"group,omitempty"`
}

// GroupReference names one group, and no later one of the same name.
type GroupReference struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
}
