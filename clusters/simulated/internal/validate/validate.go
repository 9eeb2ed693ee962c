// Package validate makes the common checks that kube-apiserver makes on built-in kinds, in a program that does not
// link package upstream. It never refuses what the real server accepts. docs/fidelity.md says where it stops.
//
// It is internal to Righting: its exports are no promise.
package validate

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	specPath   = field.NewPath("spec")
	statusPath = field.NewPath("status")
)

// Object checks all but the metadata and the status. old is nil for a creation.
func Object(obj, old runtime.Object) field.ErrorList {
	var p problems
	switch o := obj.(type) {
	case *corev1.Pod:
		p.pod(o, as(o, old))
	case *corev1.PodTemplate:
		p.template(&o.Template, field.NewPath("template"))
	case *corev1.ConfigMap:
		p.configMap(o, as(o, old))
	case *corev1.Secret:
		p.secret(o, as(o, old))
	case *corev1.Service:
		p.service(o, as(o, old))
	case *corev1.PersistentVolumeClaim:
		p.claim(o, as(o, old))
	case *corev1.PersistentVolume:
		p.volume(o, as(o, old))
	case *corev1.Event:
		p.coreEvent(o)
	case *eventsv1.Event:
		p.event(o, as(o, old))
	case *corev1.Node:
		p.node(o, as(o, old))
	case *appsv1.Deployment:
		p.deployment(o, as(o, old))
	case *appsv1.ReplicaSet:
		p.replicaSet(o, as(o, old))
	case *appsv1.StatefulSet:
		p.statefulSet(o, as(o, old))
	case *appsv1.DaemonSet:
		p.daemonSet(o, as(o, old))
	case *batchv1.Job:
		p.job(o, as(o, old))
	case *batchv1.CronJob:
		p.cronJob(o)
	case *coordinationv1.Lease:
		p.lease(o)
	case *policyv1.PodDisruptionBudget:
		p.budget(o)
	case *rbacv1.Role:
		p.rules(o.Rules, true)
	case *rbacv1.ClusterRole:
		p.rules(o.Rules, false)
	case *rbacv1.RoleBinding:
		p.binding(o.RoleRef, o.Subjects, true)
		if was := as(o, old); was != nil {
			p.sameRole(o.RoleRef, was.RoleRef)
		}
	case *rbacv1.ClusterRoleBinding:
		p.binding(o.RoleRef, o.Subjects, false)
		if was := as(o, old); was != nil {
			p.sameRole(o.RoleRef, was.RoleRef)
		}
	case *storagev1.StorageClass:
		p.storageClass(o, as(o, old))
	case *schedulingv1.PriorityClass:
		if was := as(o, old); was != nil && was.Value != o.Value {
			p.add(field.Forbidden(field.NewPath("value"), "may not be changed in an update."))
		}
	case *admissionv1.MutatingWebhookConfiguration:
		for i, w := range o.Webhooks {
			p.webhook(i, w.Name, w.ClientConfig, w.SideEffects, w.AdmissionReviewVersions, *w.TimeoutSeconds)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for i, w := range o.Webhooks {
			p.webhook(i, w.Name, w.ClientConfig, w.SideEffects, w.AdmissionReviewVersions, *w.TimeoutSeconds)
		}
	}
	return p.list
}

// as gives old the type of its successor. A nil old stays nil.
func as[T runtime.Object](_ T, old runtime.Object) T {
	typed, _ := old.(T)
	return typed
}

type problems struct{ list field.ErrorList }

func (p *problems) add(errs ...*field.Error) { p.list = append(p.list, errs...) }

// invalid records what one of the string checks of package validation said.
func (p *problems) invalid(path *field.Path, value any, messages []string) {
	for _, message := range messages {
		p.add(field.Invalid(path, value, message))
	}
}

// required records an empty value, and reports whether there is one to check further.
func (p *problems) required(path *field.Path, value string) bool {
	if value == "" {
		p.add(field.Required(path, ""))
	}
	return value != ""
}

func (p *problems) immutable(path *field.Path, value, old any) {
	p.add(apivalidation.ValidateImmutableField(value, old, path)...)
}

// unique records a value that is already in seen.
func (p *problems) unique(seen map[string]bool, path *field.Path, value string) {
	if seen[value] {
		p.add(field.Duplicate(path, value))
	}
	seen[value] = true
}

func notNegative[T int32 | int64](p *problems, path *field.Path, value *T) {
	if value != nil {
		p.add(apivalidation.ValidateNonnegativeField(int64(*value), path)...)
	}
}

func oneOf[T ~string](p *problems, path *field.Path, value T, allowed ...T) {
	if !slices.Contains(allowed, value) {
		p.add(field.NotSupported(path, value, allowed))
	}
}
