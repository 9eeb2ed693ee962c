package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Bundle is a set of manifests and the clusters that should run them.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
type Bundle struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   BundleSpec   `json:"spec"`
	Status BundleStatus `json:"status,omitzero"`
}

// BundleSpec is a folder of manifests and how to deliver it.
type BundleSpec struct {
	Files    []File `json:"files,omitempty"`
	Delivery `json:",inline"`
}

// File holds one or more manifests.
type File struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Delivery says where manifests go, and how fast.
type Delivery struct {
	// Targets are alternatives: a cluster that matches any of them gets the bundle.
	Targets         []Target        `json:"targets,omitempty"`
	RolloutStrategy RolloutStrategy `json:"rolloutStrategy,omitzero"`
	// Paused stages new deployments and promotes none.
	Paused  bool `json:"paused,omitempty"`
	Options `json:",inline"`
}

// Target names a cluster or a group. With both, a cluster must match both; with neither, every cluster matches.
type Target struct {
	ClusterName  string `json:"clusterName,omitempty"`
	ClusterGroup string `json:"clusterGroup,omitempty"`
}

// Options tell an agent how to deploy. They are part of a deployment's ID.
type Options struct {
	// DefaultNamespace is for manifests that name none. It is "default" by default.
	DefaultNamespace string `json:"defaultNamespace,omitempty"`
	// CorrectDrift undoes changes made in the downstream cluster. Without it they are only shown, as Modified.
	CorrectDrift bool `json:"correctDrift,omitempty"`
}

// RolloutStrategy limits how many clusters a change disturbs at once. Percentages round down, to at least 1.
type RolloutStrategy struct {
	// MaxUnavailable applies to the bundle and to each partition. It is 100% by default.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,3}%$`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// MaxUnavailablePartitions is how many partitions may be over their limit before later ones wait.
	// +kubebuilder:validation:Minimum=0
	MaxUnavailablePartitions int32 `json:"maxUnavailablePartitions,omitempty"`
	// AutoPartitionSize splits a bundle of 200 clusters or more. It is 25% by default.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,3}%$`
	AutoPartitionSize *intstr.IntOrString `json:"autoPartitionSize,omitempty"`
}

// BundleStatus is a roll-up of the bundle's targets.
type BundleStatus struct {
	// DeploymentID is the deployment that the roll-up measures against.
	DeploymentID string `json:"deploymentID,omitempty"`
	Rollup       `json:",inline"`
}

// BundleList is a list of Bundles.
// +kubebuilder:object:root=true
type BundleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Bundle `json:"items"`
}
