package api

// Command is one thing that an agent does to its node. Each is safe to repeat.
//
// +kubebuilder:validation:Enum=fetch-kubeadm;upgrade-apply;upgrade-node;upgrade-kubelet;upgrade-kube-proxy
type Command string

// The commands.
const (
	FetchKubeadm     Command = "fetch-kubeadm"
	UpgradeApply     Command = "upgrade-apply"
	UpgradeNode      Command = "upgrade-node"
	UpgradeKubelet   Command = "upgrade-kubelet"
	UpgradeKubeProxy Command = "upgrade-kube-proxy"
)

// Work is what each node of a step does.
type Work struct {
	Version  string    `json:"version"`
	Commands []Command `json:"commands"`
}

// NodeProgress is how far one node has come through a step's commands.
type NodeProgress struct {
	Node string `json:"node"`
	// +kubebuilder:validation:Minimum=0
	CompletedCommands int32 `json:"completedCommands,omitempty"`
}

// Phase is the state of an Operation, a step, a group or a task.
type Phase string

// The phases. An Operation leaves Failed when its user asks for a retry; nothing leaves Succeeded.
const (
	Pending   Phase = "Pending"
	Running   Phase = "Running"
	Succeeded Phase = "Succeeded"
	Failed    Phase = "Failed"
)

// Reason is the kind of a failure.
type Reason string

// The reasons.
const (
	// UnsupportedVersion means that there is no safe way to the version.
	UnsupportedVersion Reason = "UnsupportedVersion"
	// CommandFailed means that a command failed on a node.
	CommandFailed Reason = "CommandFailed"
	// OutcomeUnknown means that a group or a task was deleted before its result was recorded.
	OutcomeUnknown Reason = "OutcomeUnknown"
	// InvalidGroup means that the Operation owns a group that is no part of its plan.
	InvalidGroup Reason = "InvalidGroup"
	// NotAtTarget means that the plan is done, and part of the cluster is on another version nonetheless.
	NotAtTarget Reason = "NotAtTarget"
)

// Outcome is a phase, and the cause of it.
type Outcome struct {
	Phase   Phase  `json:"phase,omitempty"`
	Reason  Reason `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Finished says that the work has succeeded or failed.
func (o Outcome) Finished() bool { return o.Phase == Succeeded || o.Phase == Failed }
