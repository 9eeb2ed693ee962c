// Package rbac authorises requests by a cluster's Roles and bindings.
//
// It is internal to Righting: its exports are no promise.
package rbac

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	rbacv1 "k8s.io/api/rbac/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/component-helpers/auth/rbac/validation"
)

const (
	roles               = "roles." + rbacv1.GroupName
	roleBindings        = "rolebindings." + rbacv1.GroupName
	clusterRoles        = builtin.ClusterRoles
	clusterRoleBindings = "clusterrolebindings." + rbacv1.GroupName
)

// everyonesRules are what the real server's default bindings give to any user.
var everyonesRules = []rbacv1.PolicyRule{
	{Verbs: []string{"get"}, NonResourceURLs: []string{"/api", "/api/*", "/apis", "/apis/*", "/healthz", "/livez", "/readyz", "/openapi", "/openapi/*", "/version", "/version/"}},
	{Verbs: []string{"create"}, APIGroups: []string{"authorization.k8s.io"}, Resources: []string{"selfsubjectaccessreviews", "selfsubjectrulesreviews"}},
	{Verbs: []string{"create"}, APIGroups: []string{"authentication.k8s.io"}, Resources: []string{"selfsubjectreviews"}},
}

// Privileged reports whether a user may do anything.
func Privileged(who user.Info) bool {
	return slices.Contains(who.GetGroups(), user.SystemPrivilegedGroup)
}

// Authorizer judges by the cluster that the context names.
type Authorizer struct{}

// Authorize returns an error only if the answer depends on a default role that is not modelled.
func (Authorizer) Authorize(ctx context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
	if Privileged(a.GetUser()) || allows(everyonesRules, a) {
		return authorizer.DecisionAllow, "", nil
	}
	var missing []error
	var unmodelled string
	db := store.From(ctx)
	for _, role := range boundRoles(db, a.GetUser(), a.GetNamespace()) {
		granted, found := rulesOf(db, role, a.GetNamespace())
		switch {
		case allows(granted, a):
			return authorizer.DecisionAllow, "", nil
		case !found && isDefaultRole(role):
			unmodelled = role.Name
		case !found:
			missing = append(missing, fmt.Errorf("%s.%s %q not found", strings.ToLower(role.Kind), rbacv1.GroupName, role.Name))
		}
	}
	if unmodelled != "" {
		return authorizer.DecisionNoOpinion, "", unmodelledRole(ctx, unmodelled)
	}
	if len(missing) > 0 {
		return authorizer.DecisionNoOpinion, "RBAC: " + utilerrors.NewAggregate(missing).Error(), nil
	}
	return authorizer.DecisionNoOpinion, "", nil
}

// Rules implements resource.Judge.
func (Authorizer) Rules(ctx context.Context, who user.Info, namespace string) ([]rbacv1.PolicyRule, error) {
	held, unmodelled := heldBy(store.From(ctx), who, namespace)
	if unmodelled != "" {
		return nil, unmodelledRole(ctx, unmodelled)
	}
	return held, nil
}

// heldBy also names a role of the user's whose rules are not known, if there is one.
func heldBy(db *store.DB, who user.Info, namespace string) (held []rbacv1.PolicyRule, unmodelled string) {
	if rules.Upstream == nil { // which has bindings that say the same
		held = slices.Clone(everyonesRules)
		if Privileged(who) {
			everything, _ := rulesOf(db, rbacv1.RoleRef{Name: "cluster-admin"}, "")
			held = append(held, everything...)
		}
	}
	for _, role := range boundRoles(db, who, namespace) {
		more, found := rulesOf(db, role, namespace)
		if held = append(held, more...); !found && isDefaultRole(role) {
			unmodelled = role.Name
		}
	}
	return held, unmodelled
}

func unmodelledRole(ctx context.Context, name string) error {
	return resource.Unmodelled(ctx, "the default ClusterRole "+name+" "+rules.Cure)
}

// isDefaultRole reports whether a missing role may be one that only package upstream brings.
func isDefaultRole(role rbacv1.RoleRef) bool {
	return rules.Upstream == nil && role.Kind == "ClusterRole" && (role.Name == "admin" || role.Name == "edit" || role.Name == "view" || strings.HasPrefix(role.Name, "system:"))
}

func boundRoles(db *store.DB, who user.Info, namespace string) []rbacv1.RoleRef {
	var bound []rbacv1.RoleRef
	for _, r := range db.List(clusterRoleBindings, "") {
		if binding := builtin.Shared[rbacv1.ClusterRoleBinding](r); includes(binding.Subjects, who, "") {
			bound = append(bound, binding.RoleRef)
		}
	}
	if namespace == "" {
		return bound
	}
	for _, r := range db.List(roleBindings, namespace) {
		if binding := builtin.Shared[rbacv1.RoleBinding](r); includes(binding.Subjects, who, namespace) {
			bound = append(bound, binding.RoleRef)
		}
	}
	return bound
}

func includes(subjects []rbacv1.Subject, who user.Info, namespace string) bool {
	return slices.ContainsFunc(subjects, func(s rbacv1.Subject) bool {
		switch {
		case s.Kind == rbacv1.UserKind:
			return s.Name == who.GetName()
		case s.Kind == rbacv1.GroupKind:
			return slices.Contains(who.GetGroups(), s.Name)
		case s.Namespace == "":
			s.Namespace = namespace
		}
		return serviceaccount.MatchesUsername(s.Namespace, s.Name, who.GetName())
	})
}

func rulesOf(db *store.DB, role rbacv1.RoleRef, namespace string) ([]rbacv1.PolicyRule, bool) {
	if role.Kind == "Role" {
		if found := builtin.Shared[rbacv1.Role](db.Get(roles, store.Key{Namespace: namespace, Name: role.Name})); found != nil {
			return found.Rules, true
		}
	} else if found := builtin.Shared[rbacv1.ClusterRole](db.Get(clusterRoles, store.Key{Name: role.Name})); found != nil {
		return found.Rules, true
	}
	return nil, false
}

// allows asks whether the rules cover the rule that would allow just this request.
func allows(granted []rbacv1.PolicyRule, a authorizer.Attributes) bool {
	if !slices.ContainsFunc(granted, func(rule rbacv1.PolicyRule) bool { // a quick way out for most roles
		return slices.Contains(rule.Verbs, a.GetVerb()) || slices.Contains(rule.Verbs, rbacv1.VerbAll)
	}) {
		return false
	}
	asked := rbacv1.PolicyRule{Verbs: []string{a.GetVerb()}}
	if a.IsResourceRequest() {
		asked.APIGroups, asked.ResourceNames = []string{a.GetAPIGroup()}, []string{a.GetName()}
		asked.Resources = []string{strings.TrimSuffix(a.GetResource()+"/"+a.GetSubresource(), "/")}
	} else {
		asked.NonResourceURLs = []string{a.GetPath()}
	}
	covered, _ := validation.Covers(granted, []rbacv1.PolicyRule{asked})
	return covered
}
