package controllers

import (
	"context"
	"net/http"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type databaseSpec struct {
	Image string `json:"image"`
}

// After https://github.com/cloudnative-pg/cloudnative-pg/issues/11044.
func databases(mgr manager.Manager, _ *http.Client, bug bool) error {
	c := mgr.GetClient()
	sync := func(ctx context.Context, database *object[databaseSpec]) error {
		job := &batchv1.Job{ObjectMeta: database.child(database.Name + "-init")}
		if err := c.Get(ctx, client.ObjectKeyFromObject(job), job); apierrors.IsNotFound(err) {
			job.Spec = batchv1.JobSpec{BackoffLimit: new(int32(1)), Template: podTemplate(database.Spec.Image, nil, corev1.RestartPolicyNever)}
			return c.Create(ctx, job)
		} else if err != nil {
			return err
		}
		for _, condition := range job.Status.Conditions {
			switch {
			case condition.Status != corev1.ConditionTrue:
			case condition.Type == batchv1.JobComplete:
				return database.setPhase(ctx, c, "Ready", "")
			case condition.Type == batchv1.JobFailed && !bug:
				return database.setPhase(ctx, c, "Failed", "Job "+job.Name+" failed: "+condition.Reason)
			}
		}
		return database.setPhase(ctx, c, "Initializing", "")
	}
	return builder.ControllerManagedBy(mgr).For(&object[databaseSpec]{}).Owns(&batchv1.Job{}).Complete(living(c, sync))
}
