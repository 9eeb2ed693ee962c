package builtin

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/utils/ptr"
)

var budgetForm = &form{kind: policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), table: "poddisruptionbudgets.policy"}

// budgetManager records the server as the owner of what an eviction changes in a budget.
var budgetManager = sync.OnceValue(func() *managedfields.FieldManager {
	manager, err := managedfields.NewDefaultFieldManager(typeConverter(), scheme(), scheme(), scheme(), budgetForm.kind, policyv1.SchemeGroupVersion, "status", nil)
	utilruntime.Must(err)
	return manager
})

func (s served) evict(ctx context.Context, name string, obj runtime.Object, create *metav1.CreateOptions) (runtime.Object, error) {
	eviction, pods := obj.(*policyv1.Eviction), s.registry()
	if eviction.Name != name {
		return nil, apierrors.NewBadRequest("name in URL does not match name in Eviction object")
	}
	options := cmp.Or(eviction.DeleteOptions, &metav1.DeleteOptions{})
	if len(options.DryRun) == 0 {
		options.DryRun = create.DryRun
	}
	found, err := pods.Get(ctx, name, &metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if err := spendBudget(store.From(ctx), found.(*corev1.Pod), len(options.DryRun) > 0); err != nil {
		return nil, err
	}
	if len(options.DryRun) == 0 {
		mark := rest.DefaultUpdatedObjectInfo(nil, func(_ context.Context, _, old runtime.Object) (runtime.Object, error) {
			return markEvicted(old.(*corev1.Pod).DeepCopy(), options.Preconditions)
		})
		marked, _, err := s.under("status").Update(ctx, name, mark, nil, nil, false, &metav1.UpdateOptions{})
		if err != nil {
			return nil, err
		}
		if options.Preconditions != nil && options.Preconditions.ResourceVersion != nil {
			options.Preconditions.ResourceVersion = &marked.(*corev1.Pod).ResourceVersion
		}
	}
	if _, _, err := pods.Delete(ctx, name, rest.ValidateAllObjectFunc, options); err != nil {
		return nil, err
	}
	return &metav1.Status{Status: metav1.StatusSuccess}, nil
}

func markEvicted(pod *corev1.Pod, wanted *metav1.Preconditions) (*corev1.Pod, error) {
	if wanted != nil && ptr.Deref(wanted.UID, pod.UID) != pod.UID {
		return nil, apierrors.NewConflict(corev1.Resource("Pod"), pod.Name, fmt.Errorf(
			"the UID in the precondition (%s) does not match the UID in record (%s). The object might have been deleted and then recreated", *wanted.UID, pod.UID))
	}
	if wanted != nil && ptr.Deref(wanted.ResourceVersion, pod.ResourceVersion) != pod.ResourceVersion {
		return nil, apierrors.NewConflict(corev1.Resource("Pod"), pod.Name, fmt.Errorf(
			"the ResourceVersion in the precondition (%s) does not match the ResourceVersion in record (%s). The object might have been modified",
			*wanted.ResourceVersion, pod.ResourceVersion))
	}
	setCondition(pod, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting"})
	return pod, nil
}

// spendBudget takes one disruption from the budget that covers the pod, if the pod counts against one.
func spendBudget(db *store.DB, pod *corev1.Pod, dryRun bool) error {
	if finished(pod) || pod.Status.Phase == corev1.PodPending || pod.DeletionTimestamp != nil {
		return nil
	}
	for {
		before, err := coveringBudget(db, pod)
		budget := Decode[policyv1.PodDisruptionBudget](before)
		if budget == nil || evictsFreely(budget, pod) {
			return err
		}
		if err := refusal(budget); err != nil || dryRun {
			return err
		}
		takeDisruption(&budget.Status, pod.Name)
		budget.SetGroupVersionKind(budgetForm.kind)
		after, err := resource.Pack(budgetForm, budgetManager().UpdateNoErrors(budgetForm.object(before), budget, "kube-apiserver"))
		if err != nil || db.Swap(budgetForm.table, before, after) {
			return err
		}
	}
}

func coveringBudget(db *store.DB, pod *corev1.Pod) (*store.Record, error) {
	var covering *store.Record
	for _, r := range db.List(budgetForm.table, pod.Namespace) {
		selector, err := metav1.LabelSelectorAsSelector(Decode[policyv1.PodDisruptionBudget](r).Spec.Selector)
		if err != nil || !selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		if covering != nil {
			return nil, &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: http.StatusInternalServerError,
				Message: "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support."}}
		}
		covering = r
	}
	return covering, nil
}

// evictsFreely reports whether the pod is unready, and the budget does not protect unready pods just now.
func evictsFreely(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	if ready := condition(pod, corev1.PodReady); ready != nil && ready.Status == corev1.ConditionTrue {
		return false
	}
	return ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow ||
		(budget.Status.DesiredHealthy > 0 && budget.Status.CurrentHealthy >= budget.Status.DesiredHealthy)
}

func refusal(budget *policyv1.PodDisruptionBudget) error {
	status, why, retryAfter := budget.Status, "does not allow evicting pods currently", 0
	switch {
	case status.ObservedGeneration < budget.Generation:
		why, retryAfter = "is still being processed by the server.", 10
	case status.DisruptionsAllowed > 0:
		return nil
	case status.CurrentHealthy <= status.DesiredHealthy:
		why = fmt.Sprintf("needs %d healthy pods and has %d currently", status.DesiredHealthy, status.CurrentHealthy)
	}
	err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retryAfter)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: "The disruption budget " + budget.Name + " " + why}}
	return err
}

func takeDisruption(status *policyv1.PodDisruptionBudgetStatus, pod string) {
	status.DisruptionsAllowed--
	if status.DisruptionsAllowed == 0 {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse,
			Reason: policyv1.InsufficientPodsReason, ObservedGeneration: status.ObservedGeneration})
	}
	if status.DisruptedPods == nil {
		status.DisruptedPods = map[string]metav1.Time{}
	}
	status.DisruptedPods[pod] = metav1.Now()
}
