// Package shipped makes sense of the manifests that an operator ships: which workload is the operator itself, what
// calls its webhooks, and in what order the rest can be installed.
//
// It is internal to Righting: its exports are no promise.
package shipped

import (
	"cmp"
	"slices"

	"github.com/righting-harness/righting/sim/ref"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// Operator is a workload whose service account the same manifests give a role: so it is a client of the API server,
// and not merely something that the operator needs beside it.
type Operator struct {
	ref.Manifest
	Account  types.NamespacedName
	Template corev1.PodTemplateSpec
}

// Operators finds the operators among objects.
func Operators(objects []ref.Manifest) []Operator {
	bound := boundAccounts(objects)
	var operators []Operator
	for _, object := range objects {
		var workload struct {
			Spec struct {
				Template corev1.PodTemplateSpec `json:"template"`
			} `json:"spec"`
		}
		if !is(object, "apps", "Deployment", "StatefulSet", "DaemonSet") || !convert(object, &workload) {
			continue
		}
		pod := workload.Spec.Template.Spec
		account := types.NamespacedName{Namespace: namespaceOf(object), Name: cmp.Or(pod.ServiceAccountName, pod.DeprecatedServiceAccount, "default")}
		if bound[account] {
			operators = append(operators, Operator{object, account, workload.Spec.Template})
		}
	}
	return operators
}

// bindings returns those among objects that are of some kinds, each with a namespace. Both kinds have the same fields.
func bindings(objects []ref.Manifest, kinds ...string) (found []rbacv1.RoleBinding) {
	for _, object := range objects {
		var binding rbacv1.RoleBinding
		if is(object, rbacv1.GroupName, kinds...) && convert(object, &binding) {
			binding.Namespace = namespaceOf(object)
			found = append(found, binding)
		}
	}
	return found
}

func boundAccounts(objects []ref.Manifest) map[types.NamespacedName]bool {
	bound := map[types.NamespacedName]bool{}
	for _, binding := range bindings(objects, "RoleBinding", "ClusterRoleBinding") {
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				bound[types.NamespacedName{Namespace: cmp.Or(subject.Namespace, binding.Namespace), Name: subject.Name}] = true
			}
		}
	}
	return bound
}

// Sort puts first what other objects need, and last the webhooks, which nothing serves yet.
func Sort(objects []ref.Manifest) {
	rank := func(object ref.Manifest) int {
		switch {
		case is(object, "", "Namespace"), IsCRD(object):
			return 0
		case is(object, "", "ServiceAccount"):
			return 1
		case IsAdmission(object):
			return 3
		}
		return 2
	}
	slices.SortStableFunc(objects, func(a, b ref.Manifest) int { return rank(a) - rank(b) })
}

// IsCRD says whether object defines a kind.
func IsCRD(object ref.Manifest) bool {
	return is(object, "apiextensions.k8s.io", "CustomResourceDefinition")
}

// IsAggregatedAPI says whether object hands a part of the API to a Service, without which discovery then fails.
func IsAggregatedAPI(object ref.Manifest) bool {
	service, _, _ := unstructured.NestedMap(object.Object, "spec", "service")
	return is(object, "apiregistration.k8s.io", "APIService") && service != nil
}

func is(object ref.Manifest, group string, kinds ...string) bool {
	return object.GroupVersionKind().Group == group && slices.Contains(kinds, object.GetKind())
}

// convert fails on a malformed object, which the API server will refuse with a better message.
func convert(object ref.Manifest, into any) bool {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into) == nil
}

func namespaceOf(object ref.Manifest) string { return cmp.Or(object.GetNamespace(), "default") }
