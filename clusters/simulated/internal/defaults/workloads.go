package defaults

import (
	"math"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const revisionHistory = 10

func deployment(d *appsv1.Deployment) {
	pointTo(&d.Spec.Replicas, 1)
	pointTo(&d.Spec.RevisionHistoryLimit, revisionHistory)
	pointTo(&d.Spec.ProgressDeadlineSeconds, 600)
	strategy := &d.Spec.Strategy
	fill(&strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		pointTo(&strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		pointTo(&strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
		pointTo(&strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
	}
	podSpec(&d.Spec.Template.Spec)
}

func statefulSet(s *appsv1.StatefulSet) {
	pointTo(&s.Spec.Replicas, 1)
	pointTo(&s.Spec.RevisionHistoryLimit, revisionHistory)
	fill(&s.Spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	strategy := &s.Spec.UpdateStrategy
	if strategy.Type == "" {
		strategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		pointTo(&strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && strategy.RollingUpdate != nil {
		pointTo(&strategy.RollingUpdate.Partition, 0)
		pointTo(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
	}
	pointTo(&s.Spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	fill(&s.Spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	fill(&s.Spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	for i := range s.Spec.VolumeClaimTemplates {
		template := &s.Spec.VolumeClaimTemplates[i]
		template.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
		claim(template)
	}
	podSpec(&s.Spec.Template.Spec)
}

func daemonSet(d *appsv1.DaemonSet) {
	if _, set := d.Annotations[appsv1.DeprecatedTemplateGeneration]; !set {
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, appsv1.DeprecatedTemplateGeneration, "0")
	}
	pointTo(&d.Spec.RevisionHistoryLimit, revisionHistory)
	strategy := &d.Spec.UpdateStrategy
	fill(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
	if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		pointTo(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		pointTo(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
		pointTo(&strategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
	}
	podSpec(&d.Spec.Template.Spec)
}

func job(j *batchv1.Job) {
	spec := &j.Spec
	if spec.Parallelism == nil {
		pointTo(&spec.Completions, 1)
		pointTo(&spec.Parallelism, 1)
	}
	if spec.BackoffLimitPerIndex != nil {
		pointTo(&spec.BackoffLimit, math.MaxInt32)
	}
	pointTo(&spec.BackoffLimit, 6)
	if spec.PodFailurePolicy != nil {
		pointTo(&spec.PodReplacementPolicy, batchv1.Failed)
	}
	pointTo(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	pointTo(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	pointTo(&spec.Suspend, false)
	pointTo(&spec.ManualSelector, false)
	if len(j.Labels) == 0 {
		j.Labels = spec.Template.Labels // one map, so the labels that creation adds to the template show on both
	}
	jobTemplate(spec)
}

func jobTemplate(spec *batchv1.JobSpec) {
	if spec.PodFailurePolicy != nil {
		for _, rule := range spec.PodFailurePolicy.Rules {
			for i := range rule.OnPodConditions {
				fill(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
			}
		}
	}
	podSpec(&spec.Template.Spec)
}

func cronJob(c *batchv1.CronJob) {
	fill(&c.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
	pointTo(&c.Spec.Suspend, false)
	pointTo(&c.Spec.SuccessfulJobsHistoryLimit, 3)
	pointTo(&c.Spec.FailedJobsHistoryLimit, 1)
	jobTemplate(&c.Spec.JobTemplate.Spec)
}
