package upstream

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"
)

func (set) RBAC() []runtime.Object {
	all := slices.Concat(copies(bootstrappolicy.ClusterRoles()), copies(bootstrappolicy.ControllerRoles()),
		copies(bootstrappolicy.ClusterRoleBindings()), copies(bootstrappolicy.ControllerRoleBindings()))
	for _, roles := range bootstrappolicy.NamespaceRoles() {
		all = append(all, copies(roles)...)
	}
	for _, bindings := range bootstrappolicy.NamespaceRoleBindings() {
		all = append(all, copies(bindings)...)
	}
	return all
}

func copies[T any, P interface {
	*T
	runtime.Object
}](items []T) []runtime.Object {
	all := make([]runtime.Object, len(items))
	for i := range items {
		all[i] = P(&items[i]).DeepCopyObject()
	}
	return all
}
