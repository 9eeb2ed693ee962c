package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
)

// failedPod keeps numbered pods. The buggy form is content that a pod exists, even one that a node's shutdown has left
// in a terminal phase, from which it never runs again.
func failedPod(e *Env, mgr ctrl.Manager) error {
	sync := func(ctx context.Context, s *PodSet) (time.Duration, error) {
		wanted, ready := map[string]bool{}, true
		for i := range s.Spec.Replicas {
			pod := newPod(s, fmt.Sprintf("-%d", i), s.Spec.Image)
			if err := e.ensure(ctx, s, pod); err != nil {
				return 0, err
			}
			ended := pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
			wanted[pod.Name] = pod.Spec.Containers[0].Image == s.Spec.Image && (!ended || e.Buggy)
			ready = ready && podReady(pod)
		}
		pods, err := podsOf(ctx, e, s)
		for _, pod := range pods {
			if ready = ready && wanted[pod.Name]; !wanted[pod.Name] && !deleting(&pod) {
				err = errors.Join(err, e.remove(ctx, &pod))
			}
		}
		setReady(s, ready, "PodsNotReady")
		return 0, err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&PodSet{}).Owns(&corev1.Pod{}).Complete(each(e, sync))
}
