package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BundleDeployment is one bundle on one cluster. It has the bundle's name, and lives in the cluster's namespace.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.display.state`
type BundleDeployment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   BundleDeploymentSpec   `json:"spec"`
	Status BundleDeploymentStatus `json:"status,omitzero"`
}

// BundleDeploymentSpec is what the controller wants of an agent.
type BundleDeploymentSpec struct {
	Cluster string `json:"cluster"`
	GitRepo string `json:"gitRepo,omitempty"`
	// StagedDeploymentID is the bundle's newest deployment, which may be waiting for its turn.
	StagedDeploymentID string `json:"stagedDeploymentID"`
	// DeploymentID is a hash of Files and Options. It is not the commit: a revert brings back an earlier ID.
	DeploymentID string  `json:"deploymentID,omitempty"`
	Files        []File  `json:"files,omitempty"`
	Options      Options `json:"options,omitzero"`
	// PromotedOffline says that the cluster has been offline since before it was given this deployment, which
	// therefore cannot be the cause.
	PromotedOffline bool `json:"promotedOffline,omitempty"`
}

// BundleDeploymentStatus keeps what the agent said apart from what the controller makes of it.
type BundleDeploymentStatus struct {
	Report  Report     `json:"report,omitzero"`
	Display Assessment `json:"display,omitzero"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Report is an agent's account of one attempt. No field is left out of its JSON, so a merge patch replaces all of it.
type Report struct {
	// DeploymentID is the deployment that the rest of the report is about.
	// +optional
	DeploymentID string `json:"deploymentID"`
	// AppliedDeploymentID is the deployment that the cluster holds in full, if any.
	// +optional
	AppliedDeploymentID string `json:"appliedDeploymentID"`
	// +optional
	Error string `json:"error"`
	// +optional
	Ready bool `json:"ready"`
	// +optional
	NonModified bool `json:"nonModified"`
	// +optional
	NonReadyStatus []string `json:"nonReadyStatus"`
	// +optional
	ModifiedStatus []string `json:"modifiedStatus"`
}

// BundleDeploymentList is a list of BundleDeployments.
// +kubebuilder:object:root=true
type BundleDeploymentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BundleDeployment `json:"items"`
}
