// Package v1alpha1 holds the resources of the fleet reference system. All of them live in the management cluster.
//
// It is internal to Righting: its exports are no promise.
//
// +kubebuilder:object:generate=true
// +groupName=fleet.righting.test
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of these resources.
var GroupVersion = schema.GroupVersion{Group: "fleet.righting.test", Version: "v1alpha1"}

// NewScheme returns a scheme that knows these resources.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(GroupVersion,
		&GitRepo{}, &GitRepoList{},
		&Bundle{}, &BundleList{},
		&BundleDeployment{}, &BundleDeploymentList{},
		&Cluster{}, &ClusterList{},
		&ClusterGroup{}, &ClusterGroupList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return scheme
}
