package admit

import (
	"context"
	"fmt"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/rbac"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"
)

// escalation refuses a role or a binding that grants what its writer does not hold.
func escalation(ctx context.Context, a admission.Attributes) error {
	if a.GetResource().Group != rbacv1.GroupName || a.GetObject() == nil || rbac.Privileged(a.GetUserInfo()) || onlyCollected(a) {
		return nil
	}
	grant := rbac.Grant{By: a.GetUserInfo(), Namespace: a.GetNamespace(), Role: rbacv1.RoleRef{Kind: a.GetKind().Kind, Name: a.GetName()}}
	switch obj := a.GetObject().(type) {
	case *rbacv1.Role:
		grant.Rules = obj.Rules
	case *rbacv1.ClusterRole:
		grant.Rules = obj.Rules
	case *rbacv1.RoleBinding:
		grant.Role, grant.Binds = obj.RoleRef, true
	case *rbacv1.ClusterRoleBinding:
		grant.Role, grant.Binds = obj.RoleRef, true
	}
	lacking, err := grant.NotHeld(ctx)
	if err != nil || len(lacking) == 0 {
		return err
	}
	return apierrors.NewForbidden(a.GetResource().GroupResource(), a.GetName(), fmt.Errorf(
		"user %q (groups=%q) is attempting to grant RBAC permissions not currently held:\n%s", grant.By.GetName(), grant.By.GetGroups(), strings.Join(lacking, "\n")))
}

// onlyCollected reports whether an update changes no more than a garbage collector would.
func onlyCollected(a admission.Attributes) bool {
	if a.GetOldObject() == nil {
		return false
	}
	rest := a.GetObject().DeepCopyObject()
	now, was := rest.(metav1.Object), a.GetOldObject().(metav1.Object)
	now.SetOwnerReferences(was.GetOwnerReferences())
	now.SetFinalizers(was.GetFinalizers())
	now.SetManagedFields(was.GetManagedFields())
	return equality.Semantic.DeepEqual(rest, a.GetOldObject())
}
