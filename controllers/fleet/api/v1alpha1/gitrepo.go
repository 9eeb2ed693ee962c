package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GitRepo asks for the manifests in a Git repository to be deployed to a set of clusters.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,path=gitrepos
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
type GitRepo struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   GitRepoSpec   `json:"spec"`
	Status GitRepoStatus `json:"status,omitzero"`
}

// GitRepoSpec says where the manifests are and where they go.
type GitRepoSpec struct {
	// Repo is an http or https URL.
	Repo string `json:"repo"`
	// +kubebuilder:default=main
	Branch string `json:"branch,omitempty"`
	// Paths are folders of the repository. Each becomes a Bundle.
	// +kubebuilder:validation:MinItems=1
	Paths []string `json:"paths"`
	// PollingInterval is 15s by default.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(ms|s|m|h)){1,4}$`
	PollingInterval *metav1.Duration `json:"pollingInterval,omitempty"`

	Delivery `json:",inline"`
}

// GitRepoStatus is the result of the last poll, and a roll-up of the repository's BundleDeployments.
type GitRepoStatus struct {
	Poll   Poll `json:"poll,omitzero"`
	Rollup `json:",inline"`
}

// Poll is the result of a look at the repository.
type Poll struct {
	// ObservedGeneration is the generation of the spec that was polled.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Commit is the last one that was turned into Bundles.
	Commit string `json:"commit,omitempty"`
	// Error says why the Bundles may be behind the repository.
	Error string `json:"error,omitempty"`
}

// GitRepoList is a list of GitRepos.
// +kubebuilder:object:root=true
type GitRepoList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GitRepo `json:"items"`
}
