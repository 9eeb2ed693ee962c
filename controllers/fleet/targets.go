package fleet

import (
	"cmp"
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// target is a cluster that should run a bundle.
type target struct {
	cluster string
	agent   presence
	// deployment is nil until one is made.
	deployment *api.BundleDeployment
}

// selectorError is a mistake in a ClusterGroup that a bundle targets. It is not taken for an empty group.
type selectorError struct {
	group string
	error
}

func (e selectorError) Error() string { return "ClusterGroup " + e.group + ": " + e.error.Error() }

// findTargets returns a bundle's targets in rollout order, and its deployments on clusters that are targets no more.
func findTargets(ctx context.Context, from client.Reader, bundle *api.Bundle) (targets []target, strays []*api.BundleDeployment, err error) {
	matches, err := matcher(ctx, from, bundle.Spec.Targets)
	if err != nil {
		return nil, nil, err
	}
	var clusters api.ClusterList
	if err := from.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return nil, nil, err
	}
	var deployments api.BundleDeploymentList
	if err := from.List(ctx, &deployments, client.MatchingFields{byBundle: bundle.Name}); err != nil {
		return nil, nil, err
	}

	unclaimed := make(map[string]*api.BundleDeployment, len(deployments.Items))
	for i := range deployments.Items {
		unclaimed[deployments.Items[i].Namespace] = &deployments.Items[i]
	}
	for i := range clusters.Items {
		if cluster := &clusters.Items[i]; matches(cluster) {
			namespace := api.ClusterNamespace(cluster.Name)
			targets = append(targets, target{cluster: cluster.Name, agent: presenceOf(cluster), deployment: unclaimed[namespace]})
			delete(unclaimed, namespace)
		}
	}
	slices.SortFunc(targets, func(a, b target) int { return cmp.Compare(a.cluster, b.cluster) })
	for _, namespace := range slices.Sorted(maps.Keys(unclaimed)) {
		strays = append(strays, unclaimed[namespace])
	}
	return targets, strays, nil
}

func matcher(ctx context.Context, from client.Reader, targets []api.Target) (func(*api.Cluster) bool, error) {
	groups := map[string]labels.Selector{"": labels.Everything()}
	for _, t := range targets {
		if groups[t.ClusterGroup] != nil {
			continue
		}
		var group api.ClusterGroup
		err := from.Get(ctx, client.ObjectKey{Name: t.ClusterGroup}, &group)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err != nil {
			groups[t.ClusterGroup] = labels.Nothing()
		} else if groups[t.ClusterGroup], err = metav1.LabelSelectorAsSelector(&group.Spec.Selector); err != nil {
			return nil, selectorError{group.Name, err}
		}
	}
	return func(cluster *api.Cluster) bool {
		return slices.ContainsFunc(targets, func(t api.Target) bool {
			return (t.ClusterName == "" || t.ClusterName == cluster.Name) && groups[t.ClusterGroup].Matches(labels.Set(cluster.Labels))
		})
	}, nil
}
