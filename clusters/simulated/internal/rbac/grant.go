package rbac

import (
	"context"
	"fmt"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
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
	if g.Binds {
		var found bool
		if g.Rules, found = rulesOf(store.From(ctx), g.Role, g.Namespace); !found && isDefaultRole(g.Role) {
			return nil, resource.Unmodelled(ctx, "the default ClusterRole "+g.Role.Name)
		} else if !found {
			return nil, apierrors.NewNotFound(rbacv1.Resource(plural), g.Role.Name)
		}
	}
	for _, rule := range g.Rules {
		for _, asked := range requestsOf(rule) {
			asked.User, asked.Namespace = g.By, g.Namespace
			if decision, _, err := (Authorizer{}).Authorize(ctx, asked); err != nil {
				return nil, err
			} else if decision != authorizer.DecisionAllow {
				lacking = append(lacking, describe(asked))
			}
		}
	}
	return lacking, nil
}

// requestsOf lists all that a rule allows. A wildcard stays one, so only a wildcard covers it.
func requestsOf(rule rbacv1.PolicyRule) (all []authorizer.AttributesRecord) {
	names := rule.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	for _, verb := range rule.Verbs {
		for _, path := range rule.NonResourceURLs {
			all = append(all, authorizer.AttributesRecord{Verb: verb, Path: path})
		}
		for _, group := range rule.APIGroups {
			for _, target := range rule.Resources {
				plural, subresource, _ := strings.Cut(target, "/")
				for _, name := range names {
					all = append(all, authorizer.AttributesRecord{ResourceRequest: true, Verb: verb, APIGroup: group, Resource: plural, Subresource: subresource, Name: name})
				}
			}
		}
	}
	return all
}

func describe(a authorizer.AttributesRecord) string {
	if !a.ResourceRequest {
		return fmt.Sprintf("{NonResourceURLs:[%q], Verbs:[%q]}", a.Path, a.Verb)
	}
	return fmt.Sprintf("{APIGroups:[%q], Resources:[%q], Verbs:[%q]}", a.APIGroup, strings.TrimSuffix(a.Resource+"/"+a.Subresource, "/"), a.Verb)
}
