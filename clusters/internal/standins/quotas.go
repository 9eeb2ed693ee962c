package standins

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"
	resources "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

// quotas keeps the status by which the API server enforces a ResourceQuota.
type quotas struct{ standIn }

func newQuotas(s *Set) *quotas {
	q := &quotas{}
	q.standIn = s.standIn("resourcequota-controller", q.sync)
	return q
}

func (q *quotas) observe(c change) {
	// Admission charges a quota before it stores the object, so a count made at that change would undo the charge.
	charged := c.Is(quotaKind.Kind) && c.before != nil && !c.gone &&
		equality.Semantic.DeepEqual(quotaKind.Of(c.Entry).Spec.Hard, quotaKind.Of(c.Entry).Status.Hard)
	if c.Kind.Namespaced && !charged {
		q.addAll(quotaKind.Kind, c.GetNamespace())
	}
}

func (q *quotas) sync(ctx context.Context, key string) error {
	old := quotaKind.Get(q.cache, key)
	if old == nil {
		return nil
	}
	used := corev1.ResourceList{}
	for name := range old.Spec.Hard {
		used[name] = resource.MustParse("0")
	}
	scopes := scopesOf(old.Spec)
	for _, e := range q.cache.Contents(old.Namespace) {
		if !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool { return !inScope(e, scope) }) {
			used = quota.Add(used, usageOf(e))
		}
	}
	next := old.DeepCopy()
	next.Status = corev1.ResourceQuotaStatus{Hard: old.Spec.Hard, Used: quota.Mask(used, quota.ResourceNames(old.Spec.Hard))}
	if equality.Semantic.DeepEqual(old.Status, next.Status) {
		return nil
	}
	return q.api.UpdateStatus(ctx, quotaKind.Kind, next)
}

func scopesOf(spec corev1.ResourceQuotaSpec) (scopes []corev1.ScopedResourceSelectorRequirement) {
	for _, name := range spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	if spec.ScopeSelector != nil {
		scopes = append(scopes, spec.ScopeSelector.MatchExpressions...)
	}
	return scopes
}

func inScope(e *control.Entry, scope corev1.ScopedResourceSelectorRequirement) bool {
	named := func(name string) bool {
		holds := name != ""
		if scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpNotIn {
			holds = slices.Contains(scope.Values, name)
		}
		return holds == (scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpExists)
	}
	if e.Is(claimKind.Kind) {
		return scope.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass && named(ptr.Deref(claimKind.Of(e).Spec.VolumeAttributesClassName, ""))
	}
	if !e.Is(podKind.Kind) {
		return false
	}
	switch pod := podKind.Of(e); scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return (pod.Spec.ActiveDeadlineSeconds != nil) == (scope.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		return (pod.Status.QOSClass == corev1.PodQOSBestEffort) == (scope.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		return named(pod.Spec.PriorityClassName)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(affinityTerms(pod), func(t corev1.PodAffinityTerm) bool { return len(t.Namespaces) > 0 || t.NamespaceSelector != nil })
	}
	return false
}

func affinityTerms(pod *corev1.Pod) []corev1.PodAffinityTerm {
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	with, without := ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}), ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
	terms := slices.Concat(with.RequiredDuringSchedulingIgnoredDuringExecution, without.RequiredDuringSchedulingIgnoredDuringExecution)
	for _, preferred := range slices.Concat(with.PreferredDuringSchedulingIgnoredDuringExecution, without.PreferredDuringSchedulingIgnoredDuringExecution) {
		terms = append(terms, preferred.PodAffinityTerm)
	}
	return terms
}

// usageOf gives what an object takes up, under every name that a quota may have for it.
func usageOf(e *control.Entry) corev1.ResourceList {
	number := func(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }
	usage := corev1.ResourceList{corev1.ResourceName("count/" + e.Kind.Resource().GroupResource().String()): number(1)}
	if e.Is(podKind.Kind) && finished(podKind.Of(e)) {
		return usage
	}
	if e.Kind.Group == "" {
		usage[corev1.ResourceName(e.Kind.Plural)] = number(1)
	}
	switch {
	case e.Is(podKind.Kind):
		for name, amount := range requestsOf(podKind.Of(e)) {
			if usage["requests."+name] = amount; !strings.Contains(string(name), "/") {
				usage[name] = amount
			}
		}
		for name, amount := range resources.PodLimits(podKind.Of(e), resources.PodResourcesOptions{}) {
			usage["limits."+name] = amount
		}
	case e.Is(claimKind.Kind):
		claim := claimKind.Of(e)
		size, class := *claim.Spec.Resources.Requests.Storage(), corev1.ResourceName(classNameOf(claim)+".storageclass.storage.k8s.io/")
		usage[corev1.ResourceRequestsStorage], usage[class+corev1.ResourceRequestsStorage], usage[class+corev1.ResourcePersistentVolumeClaims] = size, size, number(1)
	case e.Is(serviceKind.Kind):
		spec := serviceKind.Of(e).Spec
		usage[corev1.ResourceServicesNodePorts] = number(int(count(spec.Ports, func(p corev1.ServicePort) bool { return p.NodePort != 0 })))
		if spec.Type == corev1.ServiceTypeLoadBalancer {
			usage[corev1.ResourceServicesLoadBalancers] = number(1)
		}
	}
	return usage
}
