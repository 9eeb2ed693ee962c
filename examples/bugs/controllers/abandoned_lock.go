package controllers

import (
	"context"
	"errors"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type releaseSpec struct {
	Version string `json:"version"`
}

// After https://github.com/fluxcd/helm-controller/issues/644.
func releases(mgr manager.Manager, _ *http.Client, bug bool) error {
	c := mgr.GetClient()
	store := func(ctx context.Context, release *object[releaseSpec], name, state string) error {
		stored := &corev1.ConfigMap{ObjectMeta: release.child(name), Data: map[string]string{"version": release.Spec.Version, "state": state}}
		if err := c.Update(ctx, stored); !apierrors.IsNotFound(err) {
			return err
		}
		return c.Create(ctx, stored)
	}
	sync := func(ctx context.Context, release *object[releaseSpec]) error {
		record := &corev1.ConfigMap{ObjectMeta: release.child(release.Name + "-record")}
		if err := mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(record), record); client.IgnoreNotFound(err) != nil {
			return err
		}
		// Reconciles of one object never overlap, so a pending record met here was abandoned.
		if record.Data["state"] == "pending" && bug {
			return errors.Join(errors.New("the release is locked"), release.setPhase(ctx, c, "AnotherOperationInProgress", ""))
		}
		running := &corev1.ConfigMap{}
		if err := mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(release), running); client.IgnoreNotFound(err) != nil {
			return err
		}
		if record.Data["state"] != "deployed" || record.Data["version"] != release.Spec.Version || running.Data["version"] != release.Spec.Version {
			if err := store(ctx, release, record.Name, "pending"); err != nil {
				return err
			}
			if err := store(ctx, release, release.Name, "running"); err != nil {
				return err
			}
			if err := store(ctx, release, record.Name, "deployed"); err != nil {
				return err
			}
		}
		return release.setPhase(ctx, c, "Deployed", "")
	}
	return builder.ControllerManagedBy(mgr).For(&object[releaseSpec]{}).Owns(&corev1.ConfigMap{}).Complete(living(c, sync))
}
