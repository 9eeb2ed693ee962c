package standins

import (
	"context"
	"fmt"
	"math"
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

// publishStatus judges progress only while the Deployment is rolling, and not while it is paused or being scaled.
func (d *deployments) publishStatus(ctx context.Context, key string, r *rollout, rolling bool) error {
	next := r.DeepCopy()
	status := &next.Status
	r.noteBeginning(status)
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
		failure = slices.Concat(set.Status.Conditions, failure)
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
	if rolling {
		d.judgeProgress(key, r, status)
		if len(failure) > 0 {
			setCondition(status, appsv1.DeploymentReplicaFailure, corev1.ConditionTrue, failure[0].Reason, failure[0].Message)
		} else {
			dropCondition(status, appsv1.DeploymentReplicaFailure)
		}
	}
	if equality.Semantic.DeepEqual(r.Status, *status) && r.Annotations[revisionAnnotation] == next.Annotations[revisionAnnotation] {
		return nil
	}
	return d.api.UpdateStatus(ctx, deploymentKind.Kind, next)
}

func (r *rollout) hasDeadline() bool {
	return r.Spec.ProgressDeadlineSeconds != nil && *r.Spec.ProgressDeadlineSeconds != math.MaxInt32
}

// noteBeginning sets the Progressing condition for a pause, its end, or a new set.
func (r *rollout) noteBeginning(status *appsv1.DeploymentStatus) {
	name := r.Name + "-" + r.hash
	switch last := conditionOf(status, appsv1.DeploymentProgressing); {
	case !r.hasDeadline() || r.DeletionTimestamp != nil:
	case r.created:
		setProgress(status, corev1.ConditionTrue, "NewReplicaSetCreated", fmt.Sprintf("Created new replica set %q", name))
	case last.Reason == rolloutLate:
	case r.Spec.Paused:
		setProgress(status, corev1.ConditionUnknown, rolloutPause, "Deployment is paused")
	case last.Reason == rolloutPause:
		setProgress(status, corev1.ConditionUnknown, "DeploymentResumed", "Deployment is resumed")
	case last.Reason == "" && r.current != nil:
		setProgress(status, corev1.ConditionTrue, "FoundNewReplicaSet", fmt.Sprintf("Found new replica set %q", name))
	}
}

// judgeProgress sets the Progressing condition. As in Kubernetes, a finished rollout stays finished whatever becomes
// of its pods.
func (d *deployments) judgeProgress(key string, r *rollout, status *appsv1.DeploymentStatus) {
	subject, was := fmt.Sprintf("Deployment %q", r.Name), r.Status
	if r.current != nil {
		subject = fmt.Sprintf("ReplicaSet %q", r.current.Name)
	}
	advanced := status.UpdatedReplicas > was.UpdatedReplicas || status.Replicas-status.UpdatedReplicas < was.Replicas-was.UpdatedReplicas ||
		status.ReadyReplicas > was.ReadyReplicas || status.AvailableReplicas > was.AvailableReplicas
	switch last := conditionOf(status, appsv1.DeploymentProgressing); {
	case !r.hasDeadline():
		dropCondition(status, appsv1.DeploymentProgressing)
	case last.Reason == rolledOut && status.Replicas == status.UpdatedReplicas:
	case complete(r.Deployment, *status):
		setProgress(status, corev1.ConditionTrue, rolledOut, subject+" has successfully progressed.")
	case advanced:
		setProgress(status, corev1.ConditionTrue, "ReplicaSetUpdated", subject+" is progressing.")
		c := &status.Conditions[conditionAt(status, appsv1.DeploymentProgressing)]
		c.Message, c.LastUpdateTime = subject+" is progressing.", now()
	}
	last := conditionOf(status, appsv1.DeploymentProgressing)
	if last.Reason == "" || last.Reason == rolledOut || last.Reason == rolloutLate {
		return
	}
	// The stored time is rounded down, hence one second more.
	if d.queue.Reached(key, last.LastUpdateTime.Add(seconds(*r.Spec.ProgressDeadlineSeconds)+time.Second)) {
		setProgress(status, corev1.ConditionFalse, rolloutLate, subject+" has timed out progressing.")
	}
}

func complete(d *appsv1.Deployment, status appsv1.DeploymentStatus) bool {
	wanted := *d.Spec.Replicas
	return status.ObservedGeneration >= d.Generation && status.Replicas == wanted && status.UpdatedReplicas == wanted && status.AvailableReplicas == wanted
}

func conditionAt(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) int {
	return slices.IndexFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
}

func conditionOf(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	if at := conditionAt(status, kind); at >= 0 {
		return status.Conditions[at]
	}
	return appsv1.DeploymentCondition{}
}

func dropCondition(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) {
	status.Conditions = filter(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type != kind })
}

// setCondition moves a condition to the end if its status or reason changes, and otherwise leaves even its message.
func setCondition(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType, value corev1.ConditionStatus, reason, message string) {
	c := conditionOf(status, kind)
	if c.Status == value && c.Reason == reason {
		return
	}
	if c.Status != value {
		c.LastTransitionTime = now()
	}
	c.Type, c.Status, c.Reason, c.Message, c.LastUpdateTime = kind, value, reason, message, now()
	dropCondition(status, kind)
	status.Conditions = append(status.Conditions, c)
}

func setProgress(status *appsv1.DeploymentStatus, value corev1.ConditionStatus, reason, message string) {
	setCondition(status, appsv1.DeploymentProgressing, value, reason, message)
}
