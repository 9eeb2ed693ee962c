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

type jobSetSpec struct {
	Jobs []string `json:"jobs"`
}

// After https://github.com/kubernetes-sigs/jobset/issues/561.
func jobSets(mgr manager.Manager, _ *http.Client, bug bool) error {
	c := mgr.GetClient()
	sync := func(ctx context.Context, set *object[jobSetSpec]) error {
		for _, name := range set.Spec.Jobs {
			job := &batchv1.Job{ObjectMeta: set.child(set.Name + "-" + name)}
			if err := c.Get(ctx, client.ObjectKeyFromObject(job), job); err == nil {
				continue
			} else if !apierrors.IsNotFound(err) {
				return err
			}
			if !bug {
				// News of the Job's deletion can reach the cache before news of its owner's, so ask the API server.
				if err := mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(set), set); err != nil || !set.DeletionTimestamp.IsZero() {
					return client.IgnoreNotFound(err)
				}
			}
			job.Spec.Template = podTemplate("trainer:1", nil, corev1.RestartPolicyNever)
			if err := c.Create(ctx, job); client.IgnoreAlreadyExists(err) != nil {
				return err
			}
		}
		return set.setPhase(ctx, c, "Running", "")
	}
	return builder.ControllerManagedBy(mgr).For(&object[jobSetSpec]{}).Owns(&batchv1.Job{}).Complete(each(c, sync))
}
