// Package api holds autopilot's resources, and the signal that its Plan controller and its agents exchange.
//
// It is internal to Righting: its exports are no promise.
//
// +kubebuilder:object:generate=true
// +groupName=autopilot.righting.test
// +versionName=v1alpha1
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is where autopilot's resources are served.
var GroupVersion = schema.GroupVersion{Group: "autopilot.righting.test", Version: "v1alpha1"}

// AddToScheme registers autopilot's resources.
func AddToScheme(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(GroupVersion, &Plan{}, &PlanList{}, &ControlNode{}, &ControlNodeList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
}
