// Package usage says what an object takes up of a ResourceQuota. Admission charges by it, and a stand-in recounts by it.
//
// It is internal to Righting: its exports are no promise.
package usage

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	resources "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
)

func number(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

// Of gives what an object takes up, under every name that a quota may have for it. Pods, claims and Services must
// come in their Go types.
func Of(kind schema.GroupResource, obj runtime.Object) corev1.ResourceList {
	usage := corev1.ResourceList{corev1.ResourceName("count/" + kind.String()): number(1)}
	if pod, isPod := obj.(*corev1.Pod); isPod && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed) {
		return usage
	}
	if kind.Group == "" {
		usage[corev1.ResourceName(kind.Resource)] = number(1)
	}
	switch obj := obj.(type) {
	case *corev1.Pod:
		for name, amount := range resources.PodRequests(obj, resources.PodResourcesOptions{}) {
			if usage["requests."+name] = amount; !strings.Contains(string(name), "/") {
				usage[name] = amount
			}
		}
		for name, amount := range resources.PodLimits(obj, resources.PodResourcesOptions{}) {
			usage["limits."+name] = amount
		}
	case *corev1.PersistentVolumeClaim:
		size, class := *obj.Spec.Resources.Requests.Storage(), corev1.ResourceName(volume.GetPersistentVolumeClaimClass(obj)+".storageclass.storage.k8s.io/")
		usage[corev1.ResourceRequestsStorage], usage[class+corev1.ResourceRequestsStorage], usage[class+corev1.ResourcePersistentVolumeClaims] = size, size, number(1)
	case *corev1.Service:
		usage[corev1.ResourceServicesNodePorts] = number(len(slices.DeleteFunc(slices.Clone(obj.Spec.Ports), func(p corev1.ServicePort) bool { return p.NodePort == 0 })))
		if obj.Spec.Type == corev1.ServiceTypeLoadBalancer {
			usage[corev1.ResourceServicesLoadBalancers] = number(1)
		}
	}
	return usage
}

// Covers reports whether an object is within all the scopes of a quota.
func Covers(spec corev1.ResourceQuotaSpec, obj runtime.Object) bool {
	scopes := slices.Clone(ptr.Deref(spec.ScopeSelector, corev1.ScopeSelector{}).MatchExpressions)
	for _, name := range spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool { return !inScope(obj, scope) })
}

func inScope(obj runtime.Object, scope corev1.ScopedResourceSelectorRequirement) bool {
	named := func(name string) bool {
		holds := name != ""
		if scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpNotIn {
			holds = slices.Contains(scope.Values, name)
		}
		return holds == (scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpExists)
	}
	if claim, isClaim := obj.(*corev1.PersistentVolumeClaim); isClaim {
		return scope.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass && named(ptr.Deref(claim.Spec.VolumeAttributesClassName, ""))
	}
	pod, isPod := obj.(*corev1.Pod)
	if !isPod {
		return false
	}
	switch scope.ScopeName {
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
