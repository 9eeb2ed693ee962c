package standins

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Reasons of the Progressing condition that decide what it says next.
const (
	rolledOut    = "NewReplicaSetAvailable"
	rolloutLate  = "ProgressDeadlineExceeded"
	rolloutPause = "DeploymentPaused"
)

func (d *deployments) publishStatus(ctx context.Context, key string, r *rollout) error {
	next := r.DeepCopy()
	status := &next.Status
	status.ObservedGeneration = r.Generation
	status.Replicas, status.UpdatedReplicas, status.ReadyReplicas, status.TerminatingReplicas = 0, 0, 0, new(int32(0))
	status.AvailableReplicas = total(r.sets(), availableReplicas)
	status.UnavailableReplicas = max(0, total(r.sets(), wantedReplicas)-status.AvailableReplicas)
	var failure []appsv1.ReplicaSetCondition
	for _, set := range r.sets() {
		status.Replicas += set.Status.Replicas
		status.ReadyReplicas += set.Status.ReadyReplicas
		if set.Status.TerminatingReplicas != nil {
			*status.TerminatingReplicas += *set.Status.TerminatingReplicas
		}
		failure = append(failure, set.Status.Conditions...)
	}
	if r.current != nil {
		status.UpdatedReplicas = r.current.Status.Replicas
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, revisionAnnotation, r.current.Annotations[revisionAnnotation])
	}

	if _, unavailable := r.limits(); status.AvailableReplicas >= *r.Spec.Replicas-unavailable {
		setCondition(status, appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.")
	} else {
		setCondition(status, appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
	}
	d.judgeProgress(key, r, status)
	if len(failure) > 0 {
		setCondition(status, appsv1.DeploymentReplicaFailure, corev1.ConditionTrue, failure[0].Reason, failure[0].Message)
	} else {
		status.Conditions = filter(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type != appsv1.DeploymentReplicaFailure })
	}
	if equality.Semantic.DeepEqual(r.Status, *status) && r.Annotations[revisionAnnotation] == next.Annotations[revisionAnnotation] {
		return nil
	}
	return d.api.UpdateStatus(ctx, deploymentKind.Kind, next)
}

// judgeProgress sets the Progressing condition. As in Kubernetes, a finished rollout stays finished whatever becomes
// of its pods.
func (d *deployments) judgeProgress(key string, r *rollout, status *appsv1.DeploymentStatus) {
	set := func(value corev1.ConditionStatus, reason, message string) *appsv1.DeploymentCondition {
		return setCondition(status, appsv1.DeploymentProgressing, value, reason, message)
	}
	var last appsv1.DeploymentCondition
	if at := conditionAt(status, appsv1.DeploymentProgressing); at >= 0 {
		last = status.Conditions[at]
	}
	name, was := r.Name+"-"+r.hash, r.Status
	advanced := status.UpdatedReplicas > was.UpdatedReplicas || status.Replicas-status.UpdatedReplicas < was.Replicas-was.UpdatedReplicas ||
		status.ReadyReplicas > was.ReadyReplicas || status.AvailableReplicas > was.AvailableReplicas
	// The status that should have recorded a new set may have lost a conflict.
	begun := r.begun || (r.current != nil && r.current.Annotations[revisionAnnotation] != r.Annotations[revisionAnnotation])
	switch {
	case r.Spec.Paused && last.Reason != rolloutLate:
		set(corev1.ConditionUnknown, rolloutPause, "Deployment is paused")
		return
	case r.current != nil && complete(r.Deployment, *status):
		set(corev1.ConditionTrue, rolledOut, fmt.Sprintf("ReplicaSet %q has successfully progressed.", name))
		return
	case begun:
		last = *touch(set(corev1.ConditionTrue, "NewReplicaSetCreated", fmt.Sprintf("Created new replica set %q", name)))
	case last.Reason == rolloutPause:
		last = *set(corev1.ConditionUnknown, "DeploymentResumed", "Deployment is resumed")
	case last.Reason == rolledOut && status.Replicas == status.UpdatedReplicas:
	case advanced || last.Reason == "":
		last = *touch(set(corev1.ConditionTrue, "ReplicaSetUpdated", fmt.Sprintf("ReplicaSet %q is progressing.", name)))
	}
	if deadline := r.Spec.ProgressDeadlineSeconds; deadline != nil && last.Reason != rolledOut && last.Reason != rolloutLate {
		// The stored time is rounded down, hence one second more.
		if d.queue.Reached(key, last.LastUpdateTime.Add(seconds(*deadline)+time.Second)) {
			set(corev1.ConditionFalse, rolloutLate, fmt.Sprintf("ReplicaSet %q has timed out progressing.", name))
		}
	}
}

func complete(d *appsv1.Deployment, status appsv1.DeploymentStatus) bool {
	wanted := *d.Spec.Replicas
	return status.ObservedGeneration >= d.Generation && status.Replicas == wanted && status.UpdatedReplicas == wanted && status.AvailableReplicas == wanted
}

func conditionAt(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) int {
	return slices.IndexFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
}

func setCondition(
	status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType, value corev1.ConditionStatus, reason, message string,
) *appsv1.DeploymentCondition {
	at := conditionAt(status, kind)
	if at < 0 {
		at, status.Conditions = len(status.Conditions), append(status.Conditions, appsv1.DeploymentCondition{Type: kind})
	}
	c := &status.Conditions[at]
	if c.Status != value {
		c.LastTransitionTime = now()
	}
	if c.Status != value || c.Reason != reason || c.Message != message {
		c.Status, c.Reason, c.Message, c.LastUpdateTime = value, reason, message, now()
	}
	return c
}

func touch(c *appsv1.DeploymentCondition) *appsv1.DeploymentCondition {
	c.LastUpdateTime = now()
	return c
}
