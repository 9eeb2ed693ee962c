package bugs

import (
	"context"
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
)

// After https://github.com/fluxcd/kustomize-controller/issues/1664.
func TestRefusedPrune(t *testing.T) {
	catches(t, "features/refused_prune.feature", kustomizations, "step", `ConfigMap "banner" is gone`)
}

type kustomizationSpec struct {
	ConfigMaps []string `json:"configMaps"`
}

func kustomizations(bug bool) *righting.Suite {
	return newSuite(func(mgr manager.Manager) error {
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
		return builder.ControllerManagedBy(mgr).For(&object[kustomizationSpec]{}).Complete(each(c, sync))
	})
}
