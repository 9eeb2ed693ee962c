package validate

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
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
	} else if n := j.Spec.Completions; n != nil && !ptr.Equal(n, old.Spec.Completions) && !ptr.Equal(n, j.Spec.Parallelism) {
		p.add(field.Invalid(specPath.Child("completions"), n, "can only be modified in tandem with spec.parallelism"))
	}
	p.immutable(selectorPath, j.Spec.Selector, old.Spec.Selector)
	if paused(old) {
		p.immutable(templatePath.Child("spec"), withoutPlacement(j.Spec.Template.Spec), withoutPlacement(old.Spec.Template.Spec))
	} else {
		p.immutable(templatePath, j.Spec.Template, old.Spec.Template)
	}
	p.immutable(specPath.Child("completionMode"), j.Spec.CompletionMode, old.Spec.CompletionMode)
	p.immutable(specPath.Child("podFailurePolicy"), j.Spec.PodFailurePolicy, old.Spec.PodFailurePolicy)
}

// paused reports whether a Job is suspended with nothing running, so that parts of its template may change.
func paused(j *batchv1.Job) bool {
	return *j.Spec.Suspend && j.Status.Active == 0 && (j.Status.StartTime == nil || slices.ContainsFunc(j.Status.Conditions,
		func(c batchv1.JobCondition) bool {
			return c.Type == batchv1.JobSuspended && c.Status == corev1.ConditionTrue
		}))
}

func withoutPlacement(spec corev1.PodSpec) *corev1.PodSpec {
	rest := spec.DeepCopy()
	rest.Affinity, rest.NodeSelector, rest.Tolerations, rest.SchedulingGates = nil, nil, nil, nil
	for _, containers := range [][]corev1.Container{rest.InitContainers, rest.Containers} {
		for i := range containers {
			containers[i].Resources = corev1.ResourceRequirements{}
		}
	}
	return rest
}

func (p *problems) jobStatus(j, old *batchv1.Job) {
	status, was := &j.Status, &old.Status
	notNegative(p, statusPath.Child("active"), &status.Active)
	if status.Failed < was.Failed {
		p.add(field.Invalid(statusPath.Child("failed"), status.Failed, "cannot decrease the failed counter"))
	}
	elastic := *j.Spec.CompletionMode == batchv1.IndexedCompletion && ptr.Equal(j.Spec.Completions, j.Spec.Parallelism)
	if status.Succeeded < was.Succeeded && !elastic {
		p.add(field.Invalid(statusPath.Child("succeeded"), status.Succeeded, "cannot decrease the succeeded counter"))
	}
	if was.StartTime != nil && status.StartTime == nil && !*j.Spec.Suspend {
		p.add(field.Invalid(statusPath.Child("startTime"), status.StartTime, "field is immutable for unsuspended job once set"))
	}
}

func (p *problems) jobSpec(spec *batchv1.JobSpec, path *field.Path) {
	notNegative(p, path.Child("parallelism"), spec.Parallelism)
	notNegative(p, path.Child("completions"), spec.Completions)
	notNegative(p, path.Child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds)
	notNegative(p, path.Child("backoffLimit"), spec.BackoffLimit)
	notNegative(p, path.Child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished)
	if ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion && spec.Completions == nil {
		p.add(field.Required(path.Child("completions"), "when completion mode is Indexed"))
	}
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
