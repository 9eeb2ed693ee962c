package controllers

import (
	"context"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type ensembleSpec struct{}

// After https://github.com/pravega/zookeeper-operator/issues/312.
func ensembles(mgr manager.Manager, _ *http.Client, bug bool) error {
	const finalizer = "bugs.righting.test/claims"
	c := mgr.GetClient()
	cleanUp := func(ctx context.Context, ensemble *object[ensembleSpec]) error {
		// A name can be used again. A UID cannot.
		mine := client.MatchingLabels{"owner-uid": string(ensemble.UID)}
		if bug {
			mine = client.MatchingLabels{"owner": ensemble.Name}
		}
		var claims corev1.PersistentVolumeClaimList
		if err := mgr.GetAPIReader().List(ctx, &claims, client.InNamespace(ensemble.Namespace), mine); err != nil {
			return err
		}
		for _, claim := range claims.Items {
			if err := c.Delete(ctx, &claim, client.Preconditions{UID: &claim.UID}); err != nil {
				return err
			}
		}
		controllerutil.RemoveFinalizer(ensemble, finalizer)
		return c.Update(ctx, ensemble)
	}
	sync := func(ctx context.Context, ensemble *object[ensembleSpec]) error {
		if !ensemble.DeletionTimestamp.IsZero() {
			return cleanUp(ctx, ensemble)
		}
		if controllerutil.AddFinalizer(ensemble, finalizer) {
			return c.Update(ctx, ensemble)
		}
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: ensemble.child("data-" + ensemble.Name), Spec: claimSpec(resource.MustParse("1Gi"))}
		claim.OwnerReferences, claim.Labels["owner-uid"] = nil, string(ensemble.UID)
		if err := c.Create(ctx, claim); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
		return ensemble.setPhase(ctx, c, "Ready", "")
	}
	owner := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, claim client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: claim.GetNamespace(), Name: claim.GetLabels()["owner"]}}}
	})
	return builder.ControllerManagedBy(mgr).For(&object[ensembleSpec]{}).Watches(&corev1.PersistentVolumeClaim{}, owner).Complete(each(c, sync))
}
