package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ControlNode stands for a controller node, which runs no kubelet and so has no Node. Its labels give its platform,
// and an annotation carries its signal.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type ControlNode struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// ControlNodeList is a list of ControlNodes.
//
// +kubebuilder:object:root=true
type ControlNodeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ControlNode `json:"items"`
}
