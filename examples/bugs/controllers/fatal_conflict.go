package controllers

import (
	"context"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type rolloutSpec struct {
	Image    string `json:"image"`
	Replicas int32  `json:"replicas"`
}

// After https://github.com/argoproj/argo-rollouts/issues/1775.
func rollouts(mgr manager.Manager, _ *http.Client, bug bool) error {
	c := mgr.GetClient()
	sync := func(ctx context.Context, rollout *object[rolloutSpec]) error {
		if rollout.Status.Phase == "Aborted" && rollout.Status.ObservedGeneration == rollout.Generation {
			return nil
		}
		set := &appsv1.ReplicaSet{ObjectMeta: rollout.child(rollout.Name)}
		switch err := c.Get(ctx, client.ObjectKeyFromObject(set), set); {
		case apierrors.IsNotFound(err):
			set.Spec.Replicas, set.Spec.Selector = new(int32(1)), &metav1.LabelSelector{MatchLabels: set.Labels}
			set.Spec.Template = podTemplate(rollout.Spec.Image, set.Labels, corev1.RestartPolicyAlways)
			return c.Create(ctx, set)
		case err != nil:
			return err
		case set.Spec.Template.Spec.Containers[0].Image != rollout.Spec.Image || *set.Spec.Replicas > rollout.Spec.Replicas:
			set.Spec.Template.Spec.Containers[0].Image, *set.Spec.Replicas = rollout.Spec.Image, min(*set.Spec.Replicas, rollout.Spec.Replicas)
			return c.Update(ctx, set)
		case set.Status.AvailableReplicas < *set.Spec.Replicas:
			return nil
		case *set.Spec.Replicas == rollout.Spec.Replicas:
			return rollout.setPhase(ctx, c, "Healthy", "")
		}
		*set.Spec.Replicas++
		err := c.Update(ctx, set)
		// Only a ReplicaSet that can never be accepted is a reason to give up.
		if apierrors.IsInvalid(err) || (bug && err != nil) {
			return rollout.setPhase(ctx, c, "Aborted", err.Error())
		}
		return err
	}
	return builder.ControllerManagedBy(mgr).For(&object[rolloutSpec]{}).Owns(&appsv1.ReplicaSet{}).Complete(living(c, sync))
}
