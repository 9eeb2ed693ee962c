// Package rules is the seam through which Kubernetes' own rules for built-in kinds reach the server, in a program
// that links package upstream.
//
// It is internal to Righting: its exports are no promise.
package rules

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Upstream is nil unless package upstream is linked. It is set before any cluster is made, and never again.
var Upstream Set

// Cure ends the refusal of what only package upstream can answer.
const Cure = `without the import of "github.com/righting-harness/righting/clusters/simulated/upstream"`

// Set is what kube-apiserver does to built-in objects. It takes them in their public versions.
type Set interface {
	// AddToScheme adds the kinds that k8s.io/api lacks, and the conversions between versions of a kind.
	AddToScheme(*runtime.Scheme) error
	// Default leaves an object as decoding and encoding it would.
	Default(runtime.Object)
	// Strategy returns that of a kind, or of one of its subresources.
	Strategy(kind schema.GroupKind, subresource string) Strategy
	// RBAC returns the roles and bindings of a new cluster.
	RBAC() []runtime.Object
	// ApplyLimits gives a new pod the defaults of a LimitRange, and CheckLimits judges a pod or a claim by one.
	ApplyLimits(*corev1.LimitRange, *corev1.Pod) error
	CheckLimits(*corev1.LimitRange, runtime.Object) error
	// CheckSecurity judges a pod by the Pod Security level that the labels of its namespace enforce.
	CheckSecurity(namespaceLabels map[string]string, pod *corev1.Pod) error
}

// Strategy tells the generic registry how to treat the objects of an endpoint.
type Strategy interface {
	rest.RESTCreateStrategy
	rest.RESTUpdateStrategy
	rest.GarbageCollectionDeleteStrategy
	rest.DeclarativeValidationStrategy
	// ResetFields hides from field managers what the endpoint cannot change.
	ResetFields() map[fieldpath.APIVersion]fieldpath.Filter
}
