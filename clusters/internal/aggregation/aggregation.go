// Package aggregation does the work of the controller that fills in aggregating ClusterRoles.
//
// It is internal to Righting: its exports are no promise.
package aggregation

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Manager is the field manager that owns the rules of such a role.
const Manager = "clusterrole-aggregation-controller"

// Outdated takes all of a cluster's ClusterRoles, by name. It returns copies of those whose rules must change, with
// the rules at which they come to rest.
func Outdated(roles []*rbacv1.ClusterRole) (changed []*rbacv1.ClusterRole) {
	for _, role := range roles {
		if role.AggregationRule == nil {
			continue
		}
		if rules := gather(nil, role, roles, map[string]bool{}); !slices.EqualFunc(rules, role.Rules, same) {
			role = role.DeepCopy()
			role.Rules = rules
			changed = append(changed, role)
		}
	}
	return changed
}

func gather(rules []rbacv1.PolicyRule, role *rbacv1.ClusterRole, all []*rbacv1.ClusterRole, visited map[string]bool) []rbacv1.PolicyRule {
	visited[role.Name] = true
	if role.AggregationRule == nil {
		for _, rule := range role.Rules {
			if !slices.ContainsFunc(rules, func(other rbacv1.PolicyRule) bool { return same(rule, other) }) {
				rules = append(rules, rule)
			}
		}
		return rules
	}
	for _, wanted := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&wanted)
		for _, other := range all {
			if err == nil && !visited[other.Name] && selector.Matches(labels.Set(other.Labels)) {
				rules = gather(rules, other, all, visited)
			}
		}
	}
	return rules
}

func same(a, b rbacv1.PolicyRule) bool {
	return slices.Equal(a.Resources, b.Resources) && slices.Equal(a.Verbs, b.Verbs) && slices.Equal(a.APIGroups, b.APIGroups) &&
		slices.Equal(a.ResourceNames, b.ResourceNames) && slices.Equal(a.NonResourceURLs, b.NonResourceURLs)
}
