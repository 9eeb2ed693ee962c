package controllers

import (
	"context"
	"errors"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type kustomizationSpec struct {
	ConfigMaps []string `json:"configMaps"`
}

// After https://github.com/fluxcd/kustomize-controller/issues/1664.
func kustomizations(mgr manager.Manager, _ *http.Client, bug bool) error {
	c := mgr.GetClient()
	sync := func(ctx context.Context, k *object[kustomizationSpec]) error {
		for _, name := range k.Spec.ConfigMaps {
			if err := c.Create(ctx, &corev1.ConfigMap{ObjectMeta: k.child(name)}); client.IgnoreAlreadyExists(err) != nil {
				return err
			}
		}
		inventory, phase := slices.Clone(k.Spec.ConfigMaps), "Ready"
		var refusals error
		for _, name := range k.Status.Inventory {
			if slices.Contains(k.Spec.ConfigMaps, name) {
				continue
			}
			if err := c.Delete(ctx, &corev1.ConfigMap{ObjectMeta: k.child(name)}); client.IgnoreNotFound(err) != nil {
				refusals, phase = errors.Join(refusals, err), "PruneFailed"
				if !bug {
					inventory = append(inventory, name) // or the retry will not know of it
				}
			}
		}
		k.Status.Inventory, k.Status.Phase = inventory, phase
		return errors.Join(refusals, c.Status().Update(ctx, k))
	}
	return builder.ControllerManagedBy(mgr).For(&object[kustomizationSpec]{}).Owns(&corev1.ConfigMap{}).Complete(living(c, sync))
}
