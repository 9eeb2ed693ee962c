package standins

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

type cronJobs struct{ standIn }

func newCronJobs(s *Set) *cronJobs {
	c := &cronJobs{}
	c.standIn = s.standIn("cronjob-controller", c.sync)
	return c
}

func (s *cronJobs) observe(c change) { s.observeFamily(c, cronJobKind.Kind, jobKind.Kind) }

func jobSucceeded(job *batchv1.Job) bool {
	return jobCondition(&job.Status, batchv1.JobComplete) != nil
}
func jobFailed(job *batchv1.Job) bool { return jobCondition(&job.Status, batchv1.JobFailed) != nil }

func (s *cronJobs) sync(ctx context.Context, key string) error {
	cronJob := cronJobKind.Get(s.cache, key)
	if cronJob == nil {
		return nil
	}
	own := filter(jobKind.List(s.cache, cronJob.Namespace), func(job *batchv1.Job) bool { return metav1.IsControlledBy(job, cronJob) })
	slices.SortStableFunc(own, func(a, b *batchv1.Job) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	next := cronJob.DeepCopy()
	next.Status.Active = filter(next.Status.Active, func(ref corev1.ObjectReference) bool {
		job := jobKind.Of(s.cache.ByUID(ref.UID))
		return job != nil && !jobSucceeded(job) && !jobFailed(job)
	})
	for _, job := range filter(own, jobSucceeded) {
		if last := next.Status.LastSuccessfulTime; last == nil || last.Before(job.Status.CompletionTime) {
			next.Status.LastSuccessfulTime = job.Status.CompletionTime
		}
	}
	err := s.startIfDue(ctx, key, next)
	if !equality.Semantic.DeepEqual(cronJob.Status, next.Status) {
		err = errors.Join(err, s.api.UpdateStatus(ctx, cronJobKind.Kind, next))
	}
	return errors.Join(err,
		s.keepNewest(ctx, filter(own, jobSucceeded), cronJob.Spec.SuccessfulJobsHistoryLimit),
		s.keepNewest(ctx, filter(own, jobFailed), cronJob.Spec.FailedJobsHistoryLimit))
}

// startIfDue makes the Job of the latest time that has been missed, and notes it in the status.
func (s *cronJobs) startIfDue(ctx context.Context, key string, cronJob *batchv1.CronJob) error {
	spec, status := cronJob.Spec, &cronJob.Status
	zone, zoneErr := time.LoadLocation(ptr.Deref(spec.TimeZone, "UTC"))
	schedule, err := cron.ParseStandard(spec.Schedule)
	if zoneErr != nil || err != nil || cronJob.DeletionTimestamp != nil || ptr.Deref(spec.Suspend, false) {
		return nil // only a change of the CronJob can help
	}
	since := ptr.Deref(status.LastScheduleTime, cronJob.CreationTimestamp).Time
	if deadline := spec.StartingDeadlineSeconds; deadline != nil && time.Since(since) > seconds(*deadline) {
		since = time.Now().Add(-seconds(*deadline) - time.Nanosecond)
	}
	var due time.Time
	for at := schedule.Next(since.In(zone)); !at.IsZero() && s.queue.Reached(key, at); at = schedule.Next(at) {
		due = at
	}
	if due.IsZero() || (spec.ConcurrencyPolicy == batchv1.ForbidConcurrent && len(status.Active) > 0) {
		return nil
	}
	job := &batchv1.Job{Spec: spec.JobTemplate.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: cronJob.Namespace, Name: fmt.Sprintf("%s-%d", cronJob.Name, due.Unix()/60), OwnerReferences: ownedBy(cronJob),
		Labels:      spec.JobTemplate.Labels,
		Annotations: labels.Merge(spec.JobTemplate.Annotations, labels.Set{batchv1.CronJobScheduledTimestampAnnotation: due.Format(time.RFC3339)}),
	}}
	for ; spec.ConcurrencyPolicy == batchv1.ReplaceConcurrent && len(status.Active) > 0; status.Active = status.Active[1:] {
		if err := s.remove(ctx, &metav1.ObjectMeta{Namespace: job.Namespace, Name: status.Active[0].Name, UID: status.Active[0].UID}); err != nil {
			return err
		}
	}
	// The Job is there already if the status that recorded it lost a conflict.
	if err := ensure(ctx, s.api, s.cache, jobKind.Kind, job); err != nil {
		return err
	}
	if job = jobKind.Get(s.cache, control.KeyOf(job)); job != nil && metav1.IsControlledBy(job, cronJob) {
		status.LastScheduleTime = &metav1.Time{Time: due}
		status.Active = append(status.Active, corev1.ObjectReference{
			APIVersion: job.APIVersion, Kind: job.Kind, Namespace: job.Namespace, Name: job.Name, UID: job.UID, ResourceVersion: job.ResourceVersion,
		})
	}
	return nil
}

func (s *cronJobs) keepNewest(ctx context.Context, oldestFirst []*batchv1.Job, limit *int32) error {
	for ; limit != nil && len(oldestFirst) > int(*limit); oldestFirst = oldestFirst[1:] {
		if err := s.remove(ctx, oldestFirst[0]); err != nil {
			return err
		}
	}
	return nil
}

func (s *cronJobs) remove(ctx context.Context, job metav1.Object) error {
	return s.api.Delete(ctx, jobKind.Kind, job, propagating(metav1.DeletePropagationBackground))
}
