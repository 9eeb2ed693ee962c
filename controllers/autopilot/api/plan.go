package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PlanName is the name of the only Plan that is carried out, so that two can never compete for a node.
const PlanName = "autopilot"

// Plan asks for nodes to be updated. Only the Plan named "autopilot" is carried out.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`
type Plan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PlanSpec   `json:"spec"`
	Status PlanStatus `json:"status,omitempty"`
}

// PlanList is a list of Plans.
//
// +kubebuilder:object:root=true
type PlanList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Plan `json:"items"`
}

// PlanSpec is what the user asks for. Any edit begins a new attempt.
type PlanSpec struct {
	// ID is the user's name for the Plan. Changing it retries a Plan that needs no other edit.
	ID string `json:"id"`
	// Commands run in order.
	// +kubebuilder:validation:MinItems=1
	Commands []Command `json:"commands"`
}

// Command is one step of a Plan.
type Command struct {
	Update Update `json:"update"`
}

// Update moves some nodes to a version.
type Update struct {
	// +kubebuilder:validation:MinLength=1
	Version string `json:"version"`
	// ForceUpdate reinstalls a node that already runs the version.
	ForceUpdate bool `json:"forceUpdate,omitempty"`
	// Platforms holds the binary for each "OS-ARCH", such as "linux-amd64".
	Platforms map[string]Artifact `json:"platforms"`
	Targets   Targets             `json:"targets"`
}

// Artifact is a binary to download.
type Artifact struct {
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// Targets names the nodes of an update. Controllers go first, one at a time.
type Targets struct {
	Controllers *TargetGroup `json:"controllers,omitempty"`
	Workers     *TargetGroup `json:"workers,omitempty"`
}

// TargetGroup is the controllers or the workers of an update.
type TargetGroup struct {
	Discovery Discovery `json:"discovery"`
	Limits    *Limits   `json:"limits,omitempty"`
}

// Concurrent is how many of the group may be updated at once.
func (g *TargetGroup) Concurrent() int {
	if g == nil || g.Limits == nil {
		return 1
	}
	return int(g.Limits.Concurrent)
}

// Limits bounds the disruption. It applies to workers only.
type Limits struct {
	// +kubebuilder:validation:Minimum=1
	Concurrent int32 `json:"concurrent"`
}

// Discovery finds nodes by name, by label, or both.
type Discovery struct {
	Static   *StaticNodes          `json:"static,omitempty"`
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// StaticNodes lists nodes by name.
type StaticNodes struct {
	Nodes []string `json:"nodes"`
}

// PlanState is how far a Plan, or one of its commands, has come.
type PlanState string

// The states of a Plan. All but the first two last until the Plan is edited.
const (
	SchedulableWait   PlanState = "SchedulableWait"
	Schedulable       PlanState = "Schedulable"
	PlanCompleted     PlanState = "Completed"
	ApplyFailed       PlanState = "ApplyFailed"
	IncompleteTargets PlanState = "IncompleteTargets"
	MissingSignalNode PlanState = "MissingSignalNode"
)

// Failed says that the attempt has stopped short, and waits for the user.
func (s PlanState) Failed() bool {
	return s == ApplyFailed || s == IncompleteTargets || s == MissingSignalNode
}

// Final says that nothing more will be done in this attempt.
func (s PlanState) Final() bool { return s == PlanCompleted || s.Failed() }

// TargetState is how far one node has come, as the Plan sees it.
type TargetState string

// The states of a target.
const (
	SignalPending         TargetState = "SignalPending"
	SignalSent            TargetState = "SignalSent"
	SignalCompleted       TargetState = "SignalCompleted"
	SignalApplyFailed     TargetState = "SignalApplyFailed"
	SignalMissingNode     TargetState = "SignalMissingNode"
	SignalMissingPlatform TargetState = "SignalMissingPlatform"
)

// PlanStatus is the progress of the latest attempt.
type PlanStatus struct {
	// Attempt names this attempt. Its signals carry the same name.
	Attempt            string    `json:"attempt,omitempty"`
	ObservedGeneration int64     `json:"observedGeneration,omitempty"`
	State              PlanState `json:"state,omitempty"`
	// Message says why the Plan failed, or what holds it up.
	Message  string          `json:"message,omitempty"`
	Commands []CommandStatus `json:"commands,omitempty"`
}

// CommandStatus is the progress of the command at the same index in the spec.
type CommandStatus struct {
	State       PlanState `json:"state"`
	Controllers []Target  `json:"controllers,omitempty"`
	Workers     []Target  `json:"workers,omitempty"`
}

// Target is one node of a command.
type Target struct {
	Name  string      `json:"name"`
	State TargetState `json:"state"`
	// Message says why the node failed.
	Message string `json:"message,omitempty"`
}
