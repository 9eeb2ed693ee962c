package validate

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Status checks a write to the status subresource.
func Status(obj, old runtime.Object) field.ErrorList {
	var p problems
	switch o := obj.(type) {
	case *appsv1.Deployment:
		p.atMost("updatedReplicas", o.Status.UpdatedReplicas, "status.replicas", o.Status.Replicas)
		p.replicas(o.Status.Replicas, o.Status.ReadyReplicas, o.Status.AvailableReplicas)
	case *appsv1.ReplicaSet:
		p.atMost("fullyLabeledReplicas", o.Status.FullyLabeledReplicas, "status.replicas", o.Status.Replicas)
		p.replicas(o.Status.Replicas, o.Status.ReadyReplicas, o.Status.AvailableReplicas)
	case *appsv1.StatefulSet:
		p.atMost("currentReplicas", o.Status.CurrentReplicas, "status.replicas", o.Status.Replicas)
		p.atMost("updatedReplicas", o.Status.UpdatedReplicas, "status.replicas", o.Status.Replicas)
		p.replicas(o.Status.Replicas, o.Status.ReadyReplicas, o.Status.AvailableReplicas)
	case *appsv1.DaemonSet:
		notNegative(&p, statusPath.Child("desiredNumberScheduled"), &o.Status.DesiredNumberScheduled)
		notNegative(&p, statusPath.Child("numberReady"), &o.Status.NumberReady)
	case *batchv1.Job:
		p.jobStatus(o, as(o, old))
	case *corev1.Namespace:
		if o.DeletionTimestamp != nil && o.Status.Phase != corev1.NamespaceTerminating {
			p.add(field.Invalid(statusPath.Child("Phase"), o.Status.Phase, "may only be 'Terminating' if `deletionTimestamp` is not empty"))
		}
		if o.DeletionTimestamp == nil && o.Status.Phase != corev1.NamespaceActive {
			p.add(field.Invalid(statusPath.Child("Phase"), o.Status.Phase, "may only be 'Active' if `deletionTimestamp` is empty"))
		}
	case *corev1.Service:
		if o.Spec.Type != corev1.ServiceTypeLoadBalancer && len(o.Status.LoadBalancer.Ingress) > 0 {
			p.add(field.Forbidden(statusPath.Child("loadBalancer", "ingress"), "may only be used when `spec.type` is 'LoadBalancer'"))
		}
	}
	return p.list
}

func (p *problems) replicas(all, ready, available int32) {
	notNegative(p, statusPath.Child("replicas"), &all)
	p.atMost("readyReplicas", ready, "status.replicas", all)
	p.atMost("availableReplicas", available, "status.replicas", all)
	p.atMost("availableReplicas", available, "readyReplicas", ready)
}

func (p *problems) atMost(name string, count int32, limitName string, limit int32) {
	if count > limit {
		p.add(field.Invalid(statusPath.Child(name), count, "cannot be greater than "+limitName))
	}
}
