package api

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// SignalAnnotation holds a node's Signal as JSON, on its ControlNode or its Node.
const SignalAnnotation = "autopilot.righting.test/signal"

// Phase is how far a node has come with its signal.
type Phase string

// The phases in order, then the two failures. Both failures come before the node is cordoned.
const (
	Signalled      Phase = ""
	Downloading    Phase = "Downloading"
	Cordoning      Phase = "Cordoning"
	ApplyingUpdate Phase = "ApplyingUpdate"
	Restart        Phase = "Restart"
	UnCordoning    Phase = "UnCordoning"
	Completed      Phase = "Completed"
	FailedDownload Phase = "FailedDownload"
	Failed         Phase = "Failed"
)

// Signal is an order from the Plan controller, and the agent's report on it. It stays on the node until the next.
//
// +kubebuilder:object:generate=false
type Signal struct {
	PlanID  string    `json:"planId"`
	PlanUID types.UID `json:"planUid"`
	Attempt string    `json:"attempt"`
	// Command is an index into the Plan's commands.
	Command     int    `json:"command"`
	Version     string `json:"version"`
	ForceUpdate bool   `json:"forceUpdate,omitempty"`
	Artifact

	// The agent writes these two.
	Phase   Phase  `json:"phase,omitempty"`
	Message string `json:"message,omitempty"`
}

// Failed says that the node has given up.
func (s *Signal) Failed() bool { return s.Phase == FailedDownload || s.Phase == Failed }

// InFlight says that there is a signal, and that the node has not finished with it.
func (s *Signal) InFlight() bool { return s != nil && s.Phase != Completed && !s.Failed() }

// Committed says that the node has begun to change itself, and must be left to finish.
func (s *Signal) Committed() bool {
	return s.InFlight() && s.Phase != Signalled && s.Phase != Downloading
}

// ParseSignal reads the annotation's value. One that is missing or unreadable is no signal, and will be replaced.
func ParseSignal(annotation string) *Signal {
	var signal Signal
	if json.Unmarshal([]byte(annotation), &signal) != nil {
		return nil
	}
	return &signal
}

// SignalOf returns a node's signal, or nil.
func SignalOf(node metav1.Object) *Signal {
	return ParseSignal(node.GetAnnotations()[SignalAnnotation])
}

// SetSignal replaces a node's signal.
func SetSignal(node metav1.Object, signal *Signal) error {
	value, err := json.Marshal(signal)
	if err != nil {
		return fmt.Errorf("encoding the signal of %s: %w", node.GetName(), err)
	}
	annotations := node.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[SignalAnnotation] = string(value)
	node.SetAnnotations(annotations)
	return nil
}
