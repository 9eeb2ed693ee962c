package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RuntimeTask is a list of commands for one node's agent.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
type RuntimeTask struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   TaskSpec   `json:"spec"`
	Status TaskStatus `json:"status,omitempty"`
}

// Active says that the agent may be running the task.
func (t *RuntimeTask) Active() bool { return !t.Spec.Paused && !t.Status.Finished() }

// RuntimeTaskList is a list of RuntimeTasks.
//
// +kubebuilder:object:root=true
type RuntimeTaskList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RuntimeTask `json:"items"`
}

// TaskSpec is the work, and how much of it earlier tasks have done.
type TaskSpec struct {
	Work         `json:",inline"`
	NodeProgress `json:",inline"`
	DryRun       bool `json:"dryRun,omitempty"`
	// Paused holds the task until its group has recorded it.
	Paused bool `json:"paused,omitempty"`
}

// TaskStatus is the agent's report.
type TaskStatus struct {
	Outcome `json:",inline"`
	// CompletedCommands includes those that earlier tasks completed.
	// +kubebuilder:validation:Minimum=0
	CompletedCommands int32 `json:"completedCommands,omitempty"`
}
