package validate

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	selectorPath = specPath.Child("selector")
	templatePath = specPath.Child("template")
)

// selects checks that a workload's selector picks its own pods.
func (p *problems) selects(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	p.add(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, selectorPath)...)
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		p.add(field.Invalid(templatePath.Child("metadata", "labels"), template.Labels, "`selector` does not match template `labels`"))
	}
}

// workload checks what the kinds of the apps group have in common.
func (p *problems) workload(noun string, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, minReadySeconds int32) {
	if selector == nil && noun != "daemonset" {
		p.add(field.Required(selectorPath, ""))
	} else if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		p.add(field.Invalid(selectorPath, selector, "empty selector is invalid for "+noun))
	}
	p.selects(selector, template)
	p.template(template, templatePath)
	oneOf(p, templatePath.Child("spec", "restartPolicy"), template.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	if template.Spec.ActiveDeadlineSeconds != nil {
		p.add(field.Forbidden(templatePath.Child("spec", "activeDeadlineSeconds"), "activeDeadlineSeconds in a "+noun+" is not Supported"))
	}
	notNegative(p, specPath.Child("minReadySeconds"), &minReadySeconds)
}

func (p *problems) deployment(d, old *appsv1.Deployment) {
	notNegative(p, specPath.Child("replicas"), d.Spec.Replicas)
	p.workload("deployment", d.Spec.Selector, &d.Spec.Template, d.Spec.MinReadySeconds)
	strategy, path := d.Spec.Strategy, specPath.Child("strategy")
	switch strategy.Type {
	case appsv1.RecreateDeploymentStrategyType:
		if strategy.RollingUpdate != nil {
			p.add(field.Forbidden(path.Child("rollingUpdate"), "may not be specified when strategy `type` is 'Recreate'"))
		}
	case appsv1.RollingUpdateDeploymentStrategyType:
		if isZero(strategy.RollingUpdate.MaxSurge) && isZero(strategy.RollingUpdate.MaxUnavailable) {
			p.add(field.Invalid(path.Child("rollingUpdate", "maxUnavailable"), strategy.RollingUpdate.MaxUnavailable, "may not be 0 when `maxSurge` is 0"))
		}
	default:
		p.add(field.NotSupported(path, strategy, []appsv1.DeploymentStrategyType{appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType}))
	}
	if *d.Spec.ProgressDeadlineSeconds <= d.Spec.MinReadySeconds {
		p.add(field.Invalid(specPath.Child("progressDeadlineSeconds"), *d.Spec.ProgressDeadlineSeconds, "must be greater than minReadySeconds"))
	}
	if old != nil {
		p.immutable(selectorPath, d.Spec.Selector, old.Spec.Selector)
	}
}

func isZero(amount *intstr.IntOrString) bool {
	return amount.String() == "0" || amount.String() == "0%"
}

func (p *problems) replicaSet(r, old *appsv1.ReplicaSet) {
	notNegative(p, specPath.Child("replicas"), r.Spec.Replicas)
	p.workload("deployment", r.Spec.Selector, &r.Spec.Template, r.Spec.MinReadySeconds)
	if old != nil {
		p.immutable(selectorPath, r.Spec.Selector, old.Spec.Selector)
	}
}

func (p *problems) statefulSet(s, old *appsv1.StatefulSet) {
	notNegative(p, specPath.Child("replicas"), s.Spec.Replicas)
	// Each claim template becomes a volume, in place of any that has its name.
	template := s.Spec.Template
	template.Spec.Volumes = slices.Clone(template.Spec.Volumes)
	for i, claim := range s.Spec.VolumeClaimTemplates {
		if !slices.ContainsFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name }) {
			template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{Name: claim.Name})
		}
		p.claimSpec(&claim.Spec, specPath.Child("volumeClaimTemplates").Index(i).Child("spec"))
	}
	p.workload("statefulset", s.Spec.Selector, &template, s.Spec.MinReadySeconds)
	if strategy := s.Spec.UpdateStrategy; strategy.Type == appsv1.OnDeleteStatefulSetStrategyType && strategy.RollingUpdate != nil {
		p.add(field.Invalid(specPath.Child("updateStrategy", "rollingUpdate"), strategy.RollingUpdate, "only allowed for updateStrategy 'RollingUpdate'"))
	}
	if policy := s.Spec.PodManagementPolicy; policy != appsv1.OrderedReadyPodManagement && policy != appsv1.ParallelPodManagement {
		p.add(field.Invalid(specPath.Child("podManagementPolicy"), policy, "must be 'OrderedReady' or 'Parallel'"))
	}
	if old != nil {
		p.immutable(selectorPath, s.Spec.Selector, old.Spec.Selector)
		p.immutable(specPath.Child("volumeClaimTemplates"), s.Spec.VolumeClaimTemplates, old.Spec.VolumeClaimTemplates)
		p.immutable(specPath.Child("serviceName"), s.Spec.ServiceName, old.Spec.ServiceName)
		p.immutable(specPath.Child("podManagementPolicy"), s.Spec.PodManagementPolicy, old.Spec.PodManagementPolicy)
	}
}

func (p *problems) daemonSet(d, old *appsv1.DaemonSet) {
	p.workload("daemonset", d.Spec.Selector, &d.Spec.Template, d.Spec.MinReadySeconds)
	if old != nil {
		p.immutable(selectorPath, d.Spec.Selector, old.Spec.Selector)
	}
}
