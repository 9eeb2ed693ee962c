package standins

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// now is as coarse as a stored time, so that a status equals itself after a round trip.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }

func seconds[N int32 | int64](n N) time.Duration { return time.Duration(n) * time.Second }

func conditionStatus(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}

func count[T any](all []T, is func(T) bool) (n int32) {
	for _, one := range all {
		if is(one) {
			n++
		}
	}
	return n
}

func oneIf(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func active(pod *corev1.Pod) bool { return !finished(pod) && pod.DeletionTimestamp == nil }

func terminating(pod *corev1.Pod) bool { return !finished(pod) && pod.DeletionTimestamp != nil }

func ready(pod *corev1.Pod) bool {
	return podCondition(&pod.Status, corev1.PodReady).Status == corev1.ConditionTrue
}

// available reports whether a pod has been ready for long enough, and if it soon will have, queues key for then.
func (s standIn) available(key string, pod *corev1.Pod, minReadySeconds int32) bool {
	since := podCondition(&pod.Status, corev1.PodReady).LastTransitionTime
	return ready(pod) && s.queue.Reached(key, since.Add(seconds(minReadySeconds)))
}

func podCondition(status *corev1.PodStatus, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func setPodCondition(status *corev1.PodStatus, c corev1.PodCondition) {
	c.LastTransitionTime = now()
	at := slices.IndexFunc(status.Conditions, func(old corev1.PodCondition) bool { return old.Type == c.Type })
	if at < 0 {
		status.Conditions = append(status.Conditions, c)
		return
	}
	if status.Conditions[at].Status == c.Status {
		c.LastTransitionTime = status.Conditions[at].LastTransitionTime
	}
	status.Conditions[at] = c
}

// markDisrupted says that a pod ends through no fault of its own.
func markDisrupted(status *corev1.PodStatus, reason, message string) {
	setPodCondition(status, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason, Message: message})
}

func isMirror(pod metav1.Object) bool {
	_, mirror := pod.GetAnnotations()[corev1.MirrorPodAnnotationKey]
	return mirror
}

// The ways to delete.
var (
	gracefully = metav1.DeleteOptions{}
	atOnce     = metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}
)

func propagating(policy metav1.DeletionPropagation) metav1.DeleteOptions {
	return metav1.DeleteOptions{PropagationPolicy: &policy}
}
