package standins

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

const (
	// orphanQuarantine is how long Kubernetes leaves a pod whose node does not exist.
	orphanQuarantine = 40 * time.Second
	// podCollection is how often it looks for pods that are terminating on a node that is out of service.
	podCollection = 20 * time.Second
)

// evictor deletes the pods that a node's taints forbid, and those whose node is gone. A pod on a silent node then
// stays terminating, because no kubelet confirms its end, until someone declares the node out of service.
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
	case c.Is(podKind.Kind) && !c.gone:
		e.consider(c.Entry)
	case c.Is(nodeKind.Kind):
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
	} else if pod.Deleting && outOfService(node) {
		e.orphans.AddAfter(pod.Key, podCollection)
	} else if !pod.Deleting && slices.ContainsFunc(node.Spec.Taints, evicts) {
		e.queue.Add(pod.Key)
	}
}

func (e *evictor) removeOrphan(ctx context.Context, key string) error {
	pod := podKind.Get(e.cache, key)
	if pod == nil || pod.Spec.NodeName == "" {
		return nil
	}
	node := nodeKind.Get(e.cache, control.Key("", pod.Spec.NodeName))
	if node != nil && (pod.DeletionTimestamp == nil || !outOfService(node)) {
		return nil
	}
	if !finished(pod) {
		pod = pod.DeepCopy()
		if pod.Status.Phase = corev1.PodFailed; node == nil {
			markDisrupted(&pod.Status, "DeletionByPodGC", "PodGC: node no longer exists")
		}
		if err := e.api.UpdateStatus(ctx, podKind.Kind, pod); err != nil {
			return err
		}
	}
	return e.release(ctx, pod)
}

func outOfService(node *corev1.Node) bool {
	return !isReady(node) && slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeOutOfService })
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
			pod = pod.DeepCopy()
			markDisrupted(&pod.Status, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint")
			if err := e.api.UpdateStatus(ctx, podKind.Kind, pod); err != nil {
				return err
			}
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
