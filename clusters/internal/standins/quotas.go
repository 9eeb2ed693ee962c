package standins

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/clusters/internal/usage"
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
	for _, e := range q.cache.Contents(old.Namespace) {
		if obj := measurable(e); usage.Covers(old.Spec, obj) {
			used = quota.Add(used, usage.Of(e.Kind.Resource().GroupResource(), obj))
		}
	}
	next := old.DeepCopy()
	next.Status = corev1.ResourceQuotaStatus{Hard: old.Spec.Hard, Used: quota.Mask(used, quota.ResourceNames(old.Spec.Hard))}
	if equality.Semantic.DeepEqual(old.Status, next.Status) {
		return nil
	}
	return q.api.UpdateStatus(ctx, quotaKind.Kind, next)
}

// measurable gives an object in its Go type, where its usage depends on its content.
func measurable(e *control.Entry) runtime.Object {
	switch {
	case e.Is(podKind.Kind):
		return podKind.Of(e)
	case e.Is(claimKind.Kind):
		return claimKind.Of(e)
	case e.Is(serviceKind.Kind):
		return serviceKind.Of(e)
	}
	return e.Unstructured
}
