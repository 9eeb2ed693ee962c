package rbac

import (
	"context"
	"fmt"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// Grant is the writing of a role with these rules, or of a binding to a role.
type Grant struct {
	By        user.Info
	Namespace string
	Role      rbacv1.RoleRef
	Rules     []rbacv1.PolicyRule
	Binds     bool
}

// NotHeld lists what the grant gives and its writer lacks. The verbs escalate and bind lift that limit.
func (g Grant) NotHeld(ctx context.Context) (lacking []string, err error) {
	plural := strings.ToLower(g.Role.Kind) + "s"
	exemption := authorizer.AttributesRecord{User: g.By, Namespace: g.Namespace, ResourceRequest: true,
		Verb: "escalate", APIGroup: rbacv1.GroupName, Resource: plural, Name: g.Role.Name}
	if g.Binds {
		exemption.Verb = "bind"
	}
	if decision, _, err := (Authorizer{}).Authorize(ctx, exemption); err != nil || decision == authorizer.DecisionAllow {
		return nil, err
	}
	db := store.From(ctx)
	if g.Binds {
		var found bool
		if g.Rules, found = rulesOf(db, g.Role, g.Namespace); !found && isDefaultRole(g.Role) {
			return nil, unmodelledRole(ctx, g.Role.Name)
		} else if !found {
			return nil, apierrors.NewNotFound(rbacv1.Resource(plural), g.Role.Name)
		}
	}
	held, unmodelled := heldBy(db, g.By, g.Namespace)
	covered, uncovered := validation.Covers(held, g.Rules)
	if !covered && unmodelled != "" {
		return nil, unmodelledRole(ctx, unmodelled)
	}
	for _, rule := range uncovered {
		lacking = append(lacking, describe(rule))
	}
	return lacking, nil
}

func describe(rule rbacv1.PolicyRule) string {
	if len(rule.NonResourceURLs) > 0 {
		return fmt.Sprintf("{NonResourceURLs:%q, Verbs:%q}", rule.NonResourceURLs, rule.Verbs)
	}
	return fmt.Sprintf("{APIGroups:%q, Resources:%q, Verbs:%q}", rule.APIGroups, rule.Resources, rule.Verbs)
}
