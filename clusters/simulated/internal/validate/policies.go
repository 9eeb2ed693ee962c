package validate

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/webhook"
)

const longestWebhookTimeout = 30

func (p *problems) lease(l *coordinationv1.Lease) {
	if seconds := l.Spec.LeaseDurationSeconds; seconds != nil && *seconds <= 0 {
		p.add(field.Invalid(specPath.Child("leaseDurationSeconds"), *seconds, "must be greater than 0"))
	}
	notNegative(p, specPath.Child("leaseTransitions"), l.Spec.LeaseTransitions)
}

func (p *problems) budget(b *policyv1.PodDisruptionBudget) {
	if b.Spec.MinAvailable != nil && b.Spec.MaxUnavailable != nil {
		p.add(field.Invalid(specPath, b.Spec, "minAvailable and maxUnavailable cannot be both set"))
	}
	if n := b.Spec.MinAvailable; n != nil {
		notNegative(p, specPath.Child("minAvailable"), &n.IntVal)
	}
	if n := b.Spec.MaxUnavailable; n != nil {
		notNegative(p, specPath.Child("maxUnavailable"), &n.IntVal)
	}
}

func (p *problems) storageClass(c, old *storagev1.StorageClass) {
	p.required(field.NewPath("provisioner"), c.Provisioner)
	if old != nil {
		p.immutable(field.NewPath("parameters"), c.Parameters, old.Parameters)
		p.immutable(field.NewPath("provisioner"), c.Provisioner, old.Provisioner)
		p.immutable(field.NewPath("reclaimPolicy"), c.ReclaimPolicy, old.ReclaimPolicy)
		p.immutable(field.NewPath("volumeBindingMode"), c.VolumeBindingMode, old.VolumeBindingMode)
	}
}

func (p *problems) rules(rules []rbacv1.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		at := field.NewPath("rules").Index(i)
		if len(rule.Verbs) == 0 {
			p.add(field.Required(at.Child("verbs"), "verbs must contain at least one value"))
		}
		if len(rule.NonResourceURLs) > 0 {
			if namespaced {
				p.add(field.Invalid(at.Child("nonResourceURLs"), rule.NonResourceURLs, "namespaced rules cannot apply to non-resource URLs"))
			}
			continue
		}
		if len(rule.APIGroups) == 0 {
			p.add(field.Required(at.Child("apiGroups"), "resource rules must supply at least one api group"))
		}
		if len(rule.Resources) == 0 {
			p.add(field.Required(at.Child("resources"), "resource rules must supply at least one resource"))
		}
	}
}

func (p *problems) binding(role rbacv1.RoleRef, subjects []rbacv1.Subject, namespaced bool) {
	kinds := []string{"ClusterRole"}
	if namespaced {
		kinds = []string{"Role", "ClusterRole"}
	}
	oneOf(p, field.NewPath("roleRef", "kind"), role.Kind, kinds...)
	p.required(field.NewPath("roleRef", "name"), role.Name)
	for i, subject := range subjects {
		at := field.NewPath("subjects").Index(i)
		p.required(at.Child("name"), subject.Name)
		oneOf(p, at.Child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		if subject.Kind == rbacv1.ServiceAccountKind && !namespaced {
			p.required(at.Child("namespace"), subject.Namespace)
		}
	}
}

func (p *problems) sameRole(role, old rbacv1.RoleRef) {
	if role != old {
		p.add(field.Invalid(field.NewPath("roleRef"), role, "cannot change roleRef"))
	}
}

func (p *problems) webhook(i int, name string, client admissionv1.WebhookClientConfig, effects *admissionv1.SideEffectClass, versions []string, timeout int32) {
	at := field.NewPath("webhooks").Index(i)
	p.add(validation.IsFullyQualifiedName(at.Child("name"), name)...)
	if effects == nil {
		p.add(field.Required(at.Child("sideEffects"), "must specify one of None, NoneOnDryRun"))
	} else {
		oneOf(p, at.Child("sideEffects"), *effects, admissionv1.SideEffectClassNone, admissionv1.SideEffectClassNoneOnDryRun)
	}
	if len(versions) == 0 {
		p.add(field.Required(at.Child("admissionReviewVersions"), "must specify one of v1, v1beta1"))
	}
	if timeout < 1 || timeout > longestWebhookTimeout {
		p.add(field.Invalid(at.Child("timeoutSeconds"), timeout, "the timeout value must be between 1 and 30 seconds"))
	}
	switch at := at.Child("clientConfig"); {
	case (client.URL == nil) == (client.Service == nil):
		p.add(field.Required(at, "exactly one of url or service is required"))
	case client.URL != nil:
		p.add(webhook.ValidateWebhookURL(at.Child("url"), *client.URL, true)...)
	default:
		p.add(webhook.ValidateWebhookService(at.Child("service"), client.Service.Namespace, client.Service.Name, client.Service.Path, *client.Service.Port)...)
	}
}
