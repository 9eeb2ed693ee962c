package standins

import (
	"cmp"
	"context"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
)

// wasScaled reports whether a set that has pods was sized for another number of replicas.
func (r *rollout) wasScaled() bool {
	return slices.ContainsFunc(r.sets(), func(set *appsv1.ReplicaSet) bool {
		return inUse(set) && set.Annotations[desiredReplicas] != "" && noted(set, desiredReplicas) != *r.Spec.Replicas
	})
}

// scale gives a Deployment its size without taking its rollout further.
func (d *deployments) scale(ctx context.Context, r *rollout) error {
	sets, wanted := filter(r.sets(), inUse), *r.Spec.Replicas
	if all := r.sets(); len(sets) == 0 && len(all) > 0 {
		sets = all[len(all)-1:]
	}
	switch {
	case len(sets) == 0, len(sets) == 1 && wantedReplicas(sets[0]) == wanted && !r.wasScaled():
		return nil
	case len(sets) == 1:
		return d.resize(ctx, r, sets[0], wanted)
	case r.current != nil && wantedReplicas(r.current) == wanted && noted(r.current, desiredReplicas) == wanted && availableReplicas(r.current) == wanted:
		return d.empty(ctx, r, r.old)
	case r.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		return nil
	}
	for i, size := range r.shares(sets) {
		if err := d.resize(ctx, r, sets[i], size); err != nil {
			return err
		}
	}
	return nil
}

// shares sorts sets by size, and gives each a new size in proportion. What rounding leaves goes to the largest.
func (r *rollout) shares(sets []*appsv1.ReplicaSet) []int32 {
	surge, _ := r.limits()
	var allowed int32
	if *r.Spec.Replicas > 0 {
		allowed = *r.Spec.Replicas + surge
	}
	left := allowed - total(sets, wantedReplicas)
	growing := left > 0
	slices.SortStableFunc(sets, func(a, b *appsv1.ReplicaSet) int {
		age := a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		if growing {
			age = -age
		}
		return cmp.Or(cmp.Compare(wantedReplicas(b), wantedReplicas(a)), age)
	})
	sizes := make([]int32, len(sets))
	for i, set := range sets {
		size, before := wantedReplicas(set), cmp.Or(noted(set, maxReplicas), r.Status.Replicas, 1)
		switch more := int32(math.Round(float64(size)*float64(allowed)/float64(before))) - size; {
		case left == 0:
			sizes[i] = size
		case growing:
			sizes[i] = size + min(more, left)
		default:
			sizes[i] = size + max(more, left)
		}
		left -= sizes[i] - size
	}
	sizes[0] = max(0, sizes[0]+left)
	return sizes
}
