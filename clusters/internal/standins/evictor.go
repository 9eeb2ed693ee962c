package standins

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

// orphanQuarantine is how long Kubernetes leaves a pod whose node does not exist.
const orphanQuarantine = 40 * time.Second

// evictor deletes the pods that a node's taints forbid, and those whose node is gone. A pod on a silent node then
// stays terminating, because no kubelet confirms its end.
type evictor struct {
	standIn
	orphans *control.Queue
}

func newEvictor(s *Set) *evictor {
	e := &evictor{}
	e.standIn = s.standIn("eviction-controller", e.sync)
	e.orphans = s.loop.Queue("orphaned pods", e.removeOrphan)
	return e
}

func (e *evictor) observe(c change) {
	switch {
	case c.is(podKind.Kind) && !c.gone:
		e.consider(c.Entry)
	case c.is(nodeKind.Kind):
		for _, pod := range e.cache.List(podKind.GroupKind(), "") {
			e.consider(pod)
		}
	}
}

func evicts(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute }

func (e *evictor) consider(pod *control.Entry) {
	if nodeOf(pod) == "" {
		return
	}
	if node := nodeKind.Get(e.cache, control.Key("", nodeOf(pod))); node == nil {
		e.orphans.AddAfter(pod.Key, orphanQuarantine)
	} else if !pod.Deleting && slices.ContainsFunc(node.Spec.Taints, evicts) {
		e.queue.Add(pod.Key)
	}
}

func (e *evictor) removeOrphan(ctx context.Context, key string) error {
	pod := podKind.Get(e.cache, key)
	if pod == nil || pod.Spec.NodeName == "" || nodeKind.Get(e.cache, control.Key("", pod.Spec.NodeName)) != nil {
		return nil
	}
	return e.api.Delete(ctx, podKind.Kind, pod, atOnce)
}

func (e *evictor) sync(ctx context.Context, key string) error {
	pod := podKind.Get(e.cache, key)
	if pod == nil || pod.DeletionTimestamp != nil {
		return nil
	}
	node := nodeKind.Get(e.cache, control.Key("", pod.Spec.NodeName))
	if node == nil {
		return nil
	}
	for _, taint := range filter(node.Spec.Taints, evicts) {
		since := pod.CreationTimestamp.Time
		if taint.TimeAdded != nil && taint.TimeAdded.After(since) {
			since = taint.TimeAdded.Time
		}
		if tolerated, limited := tolerationTime(pod, taint); limited && e.queue.Reached(key, since.Add(tolerated)) {
			return e.api.Delete(ctx, podKind.Kind, pod, gracefully)
		}
	}
	return nil
}

func tolerationTime(pod *corev1.Pod, taint corev1.Taint) (tolerated time.Duration, limited bool) {
	switch toleration := tolerationOf(&pod.Spec, taint); {
	case toleration != nil && toleration.TolerationSeconds == nil:
		return 0, false
	case toleration != nil:
		return seconds(*toleration.TolerationSeconds), true
	}
	return 0, true
}
