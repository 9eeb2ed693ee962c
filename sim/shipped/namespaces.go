package shipped

import (
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/ref"
)

// Place gives the objects that name no namespace the one that they are meant for: that in which a ClusterRoleBinding
// expects a ServiceAccount that names none.
func Place(objects []ref.Manifest) { PlaceIn(expectedNamespace(objects), objects) }

// PlaceIn is as "kubectl apply -n". It cannot tell the kinds that have no namespace, and a server ignores theirs.
func PlaceIn(namespace string, objects []ref.Manifest) {
	for _, object := range objects {
		if object.GetNamespace() == "" && !IsCRD(object) && !IsRemote(object) && !is(object, "", "Namespace") {
			object.SetNamespace(namespace)
		}
	}
}

func expectedNamespace(objects []ref.Manifest) string {
	accounts := map[types.NamespacedName]bool{}
	for _, object := range objects {
		if is(object, "", "ServiceAccount") {
			accounts[types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}] = true
		}
	}
	for _, binding := range bindings(objects, "ClusterRoleBinding") {
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind && accounts[types.NamespacedName{Name: subject.Name}] &&
				!accounts[types.NamespacedName{Namespace: subject.Namespace, Name: subject.Name}] {
				return subject.Namespace
			}
		}
	}
	return ""
}

// AwaitsNamespace says whether a ClusterRoleBinding among objects leaves that of an account for an overlay to fill in.
func AwaitsNamespace(objects []ref.Manifest) bool {
	return slices.ContainsFunc(bindings(objects, "ClusterRoleBinding"), func(binding rbacv1.RoleBinding) bool {
		return slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Kind == rbacv1.ServiceAccountKind && s.Namespace == "" })
	})
}

// MissingNamespaces returns a manifest for each namespace that objects are in and do not define, and that a cluster
// does not begin with.
func MissingNamespaces(objects []ref.Manifest) (missing []ref.Manifest) {
	wanted := map[string]bool{}
	for _, object := range objects {
		wanted[object.GetNamespace()] = true
	}
	for _, object := range objects {
		if is(object, "", "Namespace") {
			delete(wanted, object.GetName())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !slices.Contains([]string{"", ref.DefaultNamespace, "kube-system", "kube-public", "kube-node-lease"}, name) {
			namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
			namespace.SetName(name)
			missing = append(missing, ref.Manifest{Unstructured: namespace})
		}
	}
	return missing
}

// DefinesKinds says whether a role among objects lets an operator make CRDs as it runs.
func DefinesKinds(objects []ref.Manifest) bool {
	allows := func(list []string, word string) bool {
		return slices.Contains(list, word) || slices.Contains(list, "*")
	}
	return slices.ContainsFunc(objects, func(object ref.Manifest) bool {
		var role rbacv1.ClusterRole
		return is(object, rbacv1.GroupName, "ClusterRole") && convert(object, &role) && slices.ContainsFunc(role.Rules, func(r rbacv1.PolicyRule) bool {
			return allows(r.APIGroups, "apiextensions.k8s.io") && allows(r.Resources, "customresourcedefinitions") && allows(r.Verbs, "create")
		})
	})
}
