package standins

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/apps/poddisruptionbudget"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

// evictionTime is how long a budget counts a pod as lost after its eviction was allowed, if it is not deleted.
const evictionTime = 2 * time.Minute

// budgets keeps the status by which the API server allows evictions.
type budgets struct{ standIn }

func newBudgets(s *Set) *budgets {
	b := &budgets{}
	b.standIn = s.standIn("disruption-controller", b.sync)
	return b
}

func (b *budgets) observe(c change) {
	if c.Is(budgetKind.Kind) {
		b.queue.Add(c.Key)
	} else if c.Is(podKind.Kind) || c.Kind.Group == appsv1.GroupName {
		b.addAll(budgetKind.Kind, c.GetNamespace())
	}
}

func (b *budgets) sync(ctx context.Context, key string) error {
	budget := budgetKind.Get(b.cache, key)
	if budget == nil {
		return nil
	}
	next := budget.DeepCopy()
	if err := b.assess(key, next); err != nil {
		next.Status.DisruptionsAllowed = 0
		meta.SetStatusCondition(&next.Status.Conditions, metav1.Condition{
			Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.SyncFailedReason,
			Message: err.Error(), ObservedGeneration: next.Status.ObservedGeneration,
		})
	}
	if equality.Semantic.DeepEqual(budget.Status, next.Status) {
		return nil
	}
	return b.api.UpdateStatus(ctx, budgetKind.Kind, next)
}

// assess brings a status up to date, or leaves it as it is.
func (b *budgets) assess(key string, budget *policyv1.PodDisruptionBudget) (err error) {
	spec := budget.Spec
	pods := filter(podKind.List(b.cache, budget.Namespace), func(pod *corev1.Pod) bool { return selects(spec.Selector, pod.Labels) })
	status := policyv1.PodDisruptionBudgetStatus{ObservedGeneration: budget.Generation, Conditions: budget.Status.Conditions, DisruptedPods: map[string]metav1.Time{}}
	switch {
	case spec.MaxUnavailable != nil:
		status.ExpectedPods, err = b.expected(pods)
		status.DesiredHealthy = max(0, status.ExpectedPods-scaled(spec.MaxUnavailable, status.ExpectedPods, true))
	case spec.MinAvailable != nil && spec.MinAvailable.Type == intstr.Int:
		status.ExpectedPods, status.DesiredHealthy = int32(len(pods)), spec.MinAvailable.IntVal
	case spec.MinAvailable != nil:
		status.ExpectedPods, err = b.expected(pods)
		status.DesiredHealthy = scaled(spec.MinAvailable, status.ExpectedPods, true)
	}
	if err != nil {
		return err
	}
	for _, pod := range pods {
		switch at, disrupted := budget.Status.DisruptedPods[pod.Name]; {
		case pod.DeletionTimestamp != nil:
		case disrupted && !b.queue.Reached(key, at.Add(evictionTime)):
			status.DisruptedPods[pod.Name] = at
		case ready(pod):
			status.CurrentHealthy++
		}
	}
	if status.ExpectedPods > 0 {
		status.DisruptionsAllowed = max(0, status.CurrentHealthy-status.DesiredHealthy)
	}
	budget.Status = status
	poddisruptionbudget.UpdateDisruptionAllowedCondition(budget)
	return nil
}

// expected adds up how many pods the controllers of these pods want.
func (b *budgets) expected(pods []*corev1.Pod) (sum int32, err error) {
	seen := map[types.UID]bool{}
	for _, pod := range pods {
		ref := metav1.GetControllerOfNoCopy(pod)
		if ref == nil {
			continue
		}
		owner := b.cache.ByUID(ref.UID)
		if above := controllerOf(owner); above != nil && ref.Kind == replicaSetKind.Kind.Kind && above.Kind == deploymentKind.Kind.Kind {
			owner = b.cache.ByUID(above.UID)
		}
		if owner == nil {
			return 0, fmt.Errorf("found no controllers for pod %q", pod.Name)
		}
		replicas, scales := b.scaleOf(owner)
		if !scales {
			return 0, fmt.Errorf("%s does not implement the scale subresource", owner.Kind.Resource().GroupResource())
		}
		if !seen[owner.GetUID()] {
			seen[owner.GetUID()], sum = true, sum+replicas
		}
	}
	return sum, nil
}

// scaleOf reads what an object's scale subresource would say, if it has one.
func (b *budgets) scaleOf(e *control.Entry) (replicas int32, scales bool) {
	var path string
	if definition := b.cache.Get(definitionKind.GroupKind(), control.Key("", e.Kind.Resource().GroupResource().String())); definition != nil {
		field, _, _ := unstructured.NestedFieldNoCopy(definition.Object, "spec", "versions")
		versions, _ := field.([]any)
		for _, version := range versions {
			if fields, _ := version.(map[string]any); fields["name"] == e.Kind.Version {
				path, _, _ = unstructured.NestedString(fields, "subresources", "scale", "specReplicasPath")
			}
		}
		if path == "" {
			return 0, false
		}
	}
	n, found, _ := unstructured.NestedInt64(e.Object, strings.Split(cmp.Or(path, ".spec.replicas"), ".")[1:]...)
	return int32(n), found || path != ""
}
