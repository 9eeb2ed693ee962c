package controllers

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
)

// cleanupJob runs one Job to take a backup, and another to erase it before its object may go. A terminating namespace
// refuses that Job. The buggy form tries for ever, and the correct one lets the object go.
func cleanupJob(e *Env, mgr ctrl.Manager) error {
	run := func(ctx context.Context, b *Backup, suffix string) (done bool, err error) {
		job := &batchv1.Job{ObjectMeta: childMeta(b, suffix), Spec: batchv1.JobSpec{Template: template(b, b.Spec.Image)}}
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
		err = e.ensure(ctx, b, job)
		return job.Status.Succeeded > 0, err
	}
	sync := func(ctx context.Context, b *Backup) (time.Duration, error) {
		if deleting(b) {
			done, err := run(ctx, b, "-erase")
			if done || !e.Buggy && apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
				return 0, e.removeFinalizer(ctx, b)
			}
			return 0, err
		}
		if err := e.addFinalizer(ctx, b); err != nil {
			return 0, err
		}
		done, err := run(ctx, b, "-take")
		setReady(b, done, "Running")
		return 0, err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&Backup{}).Owns(&batchv1.Job{}).Complete(each(e, sync))
}
