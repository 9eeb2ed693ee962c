// Package defaults fills in most of what kube-apiserver fills in for built-in kinds, in a program that does not link
// package upstream.
//
// It is internal to Righting: its exports are no promise.
package defaults

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Apply fills in the defaults of obj. Applying it twice changes nothing more.
func Apply(obj runtime.Object) {
	switch o := obj.(type) {
	case *corev1.Pod:
		pod(o)
	case *corev1.PodTemplate:
		podSpec(&o.Template.Spec)
	case *corev1.Service:
		service(o)
	case *corev1.Endpoints: //nolint:staticcheck // deprecated, but still served
		endpoints(o)
	case *corev1.Secret:
		secret(o)
	case *corev1.Namespace:
		namespace(o)
	case *corev1.Node:
		node(o)
	case *corev1.PersistentVolumeClaim:
		claim(o)
	case *corev1.PersistentVolume:
		persistentVolume(o)
	case *appsv1.Deployment:
		deployment(o)
	case *appsv1.ReplicaSet:
		pointTo(&o.Spec.Replicas, 1)
		podSpec(&o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		statefulSet(o)
	case *appsv1.DaemonSet:
		daemonSet(o)
	case *batchv1.Job:
		job(o)
	case *batchv1.CronJob:
		cronJob(o)
	case *rbacv1.RoleBinding:
		binding(&o.RoleRef, o.Subjects)
	case *rbacv1.ClusterRoleBinding:
		binding(&o.RoleRef, o.Subjects)
	case *networkingv1.NetworkPolicy:
		networkPolicy(o)
	case *networkingv1.IngressClass:
		if o.Spec.Parameters != nil {
			pointTo(&o.Spec.Parameters.Scope, networkingv1.IngressClassParametersReferenceScopeCluster)
		}
	case *discoveryv1.EndpointSlice:
		for i := range o.Ports {
			pointTo(&o.Ports[i].Name, "")
			pointTo(&o.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	case *storagev1.StorageClass:
		pointTo(&o.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
		pointTo(&o.VolumeBindingMode, storagev1.VolumeBindingImmediate)
	case *schedulingv1.PriorityClass:
		pointTo(&o.PreemptionPolicy, corev1.PreemptLowerPriority)
	case *autoscalingv2.HorizontalPodAutoscaler:
		autoscaler(o)
	case *admissionv1.MutatingWebhookConfiguration:
		mutatingWebhooks(o)
	case *admissionv1.ValidatingWebhookConfiguration:
		validatingWebhooks(o)
	}
}

// fill sets a field that has its zero value.
func fill[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}

// pointTo sets an optional field that is absent.
func pointTo[T any](field **T, value T) {
	if *field == nil {
		*field = new(value)
	}
}
