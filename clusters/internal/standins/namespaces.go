package standins

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

// namespaces empties a deleted namespace, and lets it go only when nothing is left in it.
type namespaces struct{ standIn }

func newNamespaces(s *Set) *namespaces {
	n := &namespaces{}
	n.standIn = s.standIn("namespace-controller", n.sync)
	return n
}

func (n *namespaces) observe(c change) {
	key := c.Key
	if !c.Is(namespaceKind.Kind) {
		key = control.Key("", c.GetNamespace())
	}
	if namespace := n.cache.Get(namespaceKind.GroupKind(), key); namespace != nil && namespace.Deleting {
		n.queue.AddAfter(key, collectTime)
	}
}

func (n *namespaces) sync(ctx context.Context, key string) error {
	if err := n.cache.CatchUp(ctx); err != nil {
		return err
	}
	namespace := namespaceKind.Get(n.cache, key).DeepCopy()
	if namespace == nil || namespace.DeletionTimestamp == nil || !slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes) {
		return nil
	}
	contents := n.cache.Contents(namespace.Name)
	if len(contents) == 0 {
		if err := n.api.DeleteAll(ctx, eventKind.Kind, namespace.Name); err != nil {
			return err
		}
		namespace.Spec.Finalizers = filter(namespace.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f != corev1.FinalizerKubernetes })
		return n.api.Subresource(ctx, http.MethodPut, namespaceKind.Kind, namespace, "finalize")
	}
	// Kubernetes touches nothing else while there are pods.
	if pods := n.cache.List(podKind.GroupKind(), namespace.Name); len(pods) > 0 {
		contents = pods
	}
	untouched := filter(contents, func(e *control.Entry) bool { return !e.Deleting })
	for _, e := range untouched {
		if err := n.api.Delete(ctx, e.Kind, e, propagating(metav1.DeletePropagationBackground)); err != nil {
			return err
		}
	}
	if len(untouched) > 0 {
		return nil
	}
	return n.sayWhatRemains(ctx, namespace, contents)
}

func (n *namespaces) sayWhatRemains(ctx context.Context, namespace *corev1.Namespace, contents []*control.Entry) error {
	kinds, finalizers := map[string]int{}, map[string]int{}
	for _, e := range contents {
		kinds[e.Kind.Plural+"."+e.Kind.Group]++
		for _, finalizer := range e.GetFinalizers() {
			finalizers[finalizer]++
		}
	}
	var conditions []corev1.NamespaceCondition
	add := func(kind corev1.NamespaceConditionType, reason, intro, each string, counts map[string]int) {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			parts = append(parts, fmt.Sprintf("%s %s %d resource instances", name, each, counts[name]))
		}
		if len(parts) > 0 {
			conditions = append(conditions, corev1.NamespaceCondition{
				Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: intro + strings.Join(parts, ", "), LastTransitionTime: now(),
			})
		}
	}
	add(corev1.NamespaceContentRemaining, "SomeResourcesRemain", "Some resources are remaining: ", "has", kinds)
	add(corev1.NamespaceFinalizersRemaining, "SomeFinalizersRemain", "Some content in the namespace has finalizers remaining: ", "in", finalizers)
	if slices.EqualFunc(conditions, namespace.Status.Conditions, func(a, b corev1.NamespaceCondition) bool { return a.Message == b.Message }) {
		return nil
	}
	namespace.Status.Conditions = conditions
	return n.api.UpdateStatus(ctx, namespaceKind.Kind, namespace)
}
