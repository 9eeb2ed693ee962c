package standins

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
)

type replicaSets struct{ standIn }

func newReplicaSets(s *Set) *replicaSets {
	r := &replicaSets{}
	r.standIn = s.standIn("replicaset-controller", r.sync)
	return r
}

func (r *replicaSets) observe(c change) { r.observeFamily(c, replicaSetKind.Kind, podKind.Kind) }

func (r *replicaSets) sync(ctx context.Context, key string) error {
	set := replicaSetKind.Get(r.cache, key)
	if set == nil {
		return nil
	}
	owned, err := children(ctx, r.standIn, podKind, set, set.Spec.Selector)
	if err != nil {
		return err
	}
	pods := filter(owned, active)
	reason, scaleErr := r.scale(ctx, set, pods)

	next := set.DeepCopy()
	template := labels.SelectorFromValidatedSet(set.Spec.Template.Labels)
	next.Status = appsv1.ReplicaSetStatus{
		ObservedGeneration:   set.Generation,
		Replicas:             int32(len(pods)),
		FullyLabeledReplicas: count(pods, func(p *corev1.Pod) bool { return template.Matches(labels.Set(p.Labels)) }),
		ReadyReplicas:        count(pods, ready),
		AvailableReplicas:    count(pods, func(p *corev1.Pod) bool { return r.available(key, p, set.Spec.MinReadySeconds) }),
		TerminatingReplicas:  new(count(owned, terminating)),
	}
	if scaleErr != nil {
		// The first message stays: each names another generated pod, and a new status would cut the back-off short.
		if next.Status.Conditions = set.Status.Conditions; len(set.Status.Conditions) == 0 {
			next.Status.Conditions = []appsv1.ReplicaSetCondition{{
				Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue,
				Reason: reason, Message: scaleErr.Error(), LastTransitionTime: now(),
			}}
		}
	}
	if equality.Semantic.DeepEqual(set.Status, next.Status) {
		return scaleErr
	}
	return errors.Join(scaleErr, r.api.UpdateStatus(ctx, replicaSetKind.Kind, next))
}

func (r *replicaSets) scale(ctx context.Context, set *appsv1.ReplicaSet, pods []*corev1.Pod) (reason string, err error) {
	if set.DeletionTimestamp != nil {
		return "", nil
	}
	missing := int(*set.Spec.Replicas) - len(pods)
	for range missing {
		if _, err := r.api.Create(ctx, podKind.Kind, podFrom(&set.Spec.Template, set, nil)); err != nil {
			return "FailedCreate", err
		}
	}
	for _, pod := range leastUsefulFirst(pods)[:max(0, -missing)] {
		if err := r.api.Delete(ctx, podKind.Kind, pod, gracefully); err != nil {
			return "FailedDelete", err
		}
	}
	return "", nil
}

// leastUsefulFirst orders pods as a scale-down takes them: by how far they have come, their stated cost, and their youth.
func leastUsefulFirst(pods []*corev1.Pod) []*corev1.Pod {
	progress := func(p *corev1.Pod) int32 {
		return oneIf(p.Spec.NodeName != "") + oneIf(p.Status.Phase == corev1.PodRunning) + oneIf(ready(p))
	}
	cost := func(p *corev1.Pod) int {
		n, _ := strconv.Atoi(p.Annotations[corev1.PodDeletionCost]) // none is 0
		return n
	}
	return slices.SortedStableFunc(slices.Values(pods), func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(progress(a), progress(b)), cmp.Compare(cost(a), cost(b)), b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
	})
}
