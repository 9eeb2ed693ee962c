package validate

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const longestCronJobName = 52

func (p *problems) job(j, old *batchv1.Job) {
	p.jobSpec(&j.Spec, specPath)
	if j.Spec.Selector == nil {
		p.add(field.Required(selectorPath, ""))
	}
	p.selects(j.Spec.Selector, &j.Spec.Template)
	if old == nil {
		return
	}
	if *j.Spec.CompletionMode != batchv1.IndexedCompletion {
		p.immutable(specPath.Child("completions"), j.Spec.Completions, old.Spec.Completions)
	}
	p.immutable(selectorPath, j.Spec.Selector, old.Spec.Selector)
	if !*old.Spec.Suspend {
		p.immutable(templatePath, j.Spec.Template, old.Spec.Template)
	}
	p.immutable(specPath.Child("completionMode"), j.Spec.CompletionMode, old.Spec.CompletionMode)
	p.immutable(specPath.Child("podFailurePolicy"), j.Spec.PodFailurePolicy, old.Spec.PodFailurePolicy)
}

func (p *problems) jobSpec(spec *batchv1.JobSpec, path *field.Path) {
	notNegative(p, path.Child("parallelism"), spec.Parallelism)
	notNegative(p, path.Child("completions"), spec.Completions)
	notNegative(p, path.Child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds)
	notNegative(p, path.Child("backoffLimit"), spec.BackoffLimit)
	notNegative(p, path.Child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished)
	p.template(&spec.Template, path.Child("template"))
	at := path.Child("template", "spec", "restartPolicy")
	if policy := spec.Template.Spec.RestartPolicy; policy == corev1.RestartPolicyAlways {
		p.add(field.Required(at, `valid values: "OnFailure", "Never"`))
	} else {
		oneOf(p, at, policy, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	}
}

func (p *problems) cronJob(c *batchv1.CronJob) {
	p.required(specPath.Child("schedule"), c.Spec.Schedule)
	oneOf(p, specPath.Child("concurrencyPolicy"), c.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent, batchv1.ForbidConcurrent, batchv1.ReplaceConcurrent)
	p.jobSpec(&c.Spec.JobTemplate.Spec, specPath.Child("jobTemplate", "spec"))
	if len(c.Name) > longestCronJobName {
		p.add(field.Invalid(field.NewPath("metadata", "name"), c.Name, "must be no more than 52 characters"))
	}
}
