package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// State says in one word how a deployment, or the worst of many, is doing.
type State string

// The states, from best to worst.
const (
	Ready       State = "Ready"
	NotReady    State = "NotReady"
	Pending     State = "Pending"
	OutOfSync   State = "OutOfSync"
	Modified    State = "Modified"
	WaitApplied State = "WaitApplied"
	WaitCheckIn State = "WaitCheckIn"
	Offline     State = "Offline"
	ErrApplied  State = "ErrApplied"
	// GitError belongs to a GitRepo alone.
	GitError State = "GitError"
)

// ConditionReady is the one condition of every resource here.
const ConditionReady = "Ready"

// Assessment is the controller's reading of one bundle on one cluster.
type Assessment struct {
	Bundle  string `json:"bundle"`
	Cluster string `json:"cluster"`
	// DeploymentID is the deployment that was wanted there when the assessment was made.
	DeploymentID string `json:"deploymentID,omitempty"`
	State        State  `json:"state"`
	// Error is the agent's own text.
	Error string `json:"error,omitempty"`
	// Details are the agent's lines on objects that are modified or not ready.
	Details []string `json:"details,omitempty"`
}

// Summary counts assessments.
type Summary struct {
	DesiredReady int32           `json:"desiredReady"`
	Counts       map[State]int32 `json:"counts,omitempty"`
	// NonReady holds the worst ten.
	NonReady []Assessment `json:"nonReady,omitempty"`
}

// Rollup is the status that GitRepo, Bundle, Cluster and ClusterGroup have in common.
type Rollup struct {
	State State `json:"state,omitempty"`
	// +optional
	ReadyClusters int32 `json:"readyClusters"`
	// +optional
	DesiredReadyClusters int32 `json:"desiredReadyClusters"`
	// +optional
	Summary Summary `json:"summary"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
