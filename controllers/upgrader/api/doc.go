// Package api holds the upgrader's resources. An Operation owns a RuntimeTaskGroup for each step of its plan, and a
// group owns a RuntimeTask for each of its nodes.
//
// It is internal to Righting: its exports are no promise.
//
// +kubebuilder:object:generate=true
// +groupName=upgrader.righting.test
// +versionName=v1alpha1
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is where the upgrader's resources are served.
var GroupVersion = schema.GroupVersion{Group: "upgrader.righting.test", Version: "v1alpha1"}

const (
	// ControlPlaneLabel marks a Node of the control plane.
	ControlPlaneLabel = "upgrader.righting.test/control-plane"
	// OperationLabel holds the UID of the Operation that a group or a task is part of.
	OperationLabel = "upgrader.righting.test/operation"
	// GroupLabel holds the UID of a task's group.
	GroupLabel = "upgrader.righting.test/group"
	// NodeLabel holds the name of a task's node.
	NodeLabel = "upgrader.righting.test/node"
)

// AddToScheme registers the upgrader's resources.
func AddToScheme(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(GroupVersion,
		&Operation{}, &OperationList{}, &RuntimeTaskGroup{}, &RuntimeTaskGroupList{}, &RuntimeTask{}, &RuntimeTaskList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
}
