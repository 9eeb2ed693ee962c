package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Cluster stands for a downstream cluster. Its labels put it in groups.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Status ClusterStatus `json:"status,omitzero"`
}

// ClusterNamespace is the namespace of the management cluster that holds a cluster's BundleDeployments.
func ClusterNamespace(cluster string) string { return "cluster-" + cluster }

// ClusterStatus is the agent's heartbeat, the controller's view of it, and a roll-up of the cluster's bundles.
type ClusterStatus struct {
	Agent    AgentStatus `json:"agent,omitzero"`
	Liveness Liveness    `json:"liveness,omitzero"`
	Rollup   `json:",inline"`
}

// AgentStatus is written by the agent alone.
type AgentStatus struct {
	// LastSeen is the time of the last check-in by the agent's clock, which may be wrong.
	LastSeen metav1.MicroTime `json:"lastSeen,omitzero"`
}

// Liveness is written by the controller alone.
type Liveness struct {
	// Heartbeat is the last value of agent.lastSeen that the controller noticed.
	Heartbeat metav1.MicroTime `json:"heartbeat,omitzero"`
	// NoticedAt is when it did so, by its own clock.
	NoticedAt metav1.MicroTime `json:"noticedAt,omitzero"`
	Offline   bool             `json:"offline,omitempty"`
}

// ClusterList is a list of Clusters.
// +kubebuilder:object:root=true
type ClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Cluster `json:"items"`
}
