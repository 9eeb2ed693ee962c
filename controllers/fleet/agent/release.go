package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const fieldOwner = client.FieldOwner("fleet-agent")

// release is what a cluster holds of one bundle. It is recorded in a ConfigMap there, so that an agent which comes
// back after its BundleDeployment is gone still knows what to remove.
type release struct {
	client client.Client
	bundle string
	record corev1.ConfigMap
	// deploymentID is empty while the cluster may hold a mix of two deployments.
	deploymentID string
	inventory    []ref
}

func loadRelease(ctx context.Context, c client.Client, bundle string) (*release, error) {
	r := &release{client: c, bundle: bundle}
	r.record.Namespace, r.record.Name = metav1.NamespaceSystem, "fleet-release-"+bundle
	err := c.Get(ctx, client.ObjectKeyFromObject(&r.record), &r.record)
	if err == nil {
		r.deploymentID = r.record.Data["deploymentID"]
		err = json.Unmarshal([]byte(r.record.Data["inventory"]), &r.inventory)
	}
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", r.record.Name, err)
	}
	return r, nil
}

// install replaces what the cluster holds. The inventory grows before an object is made and shrinks after one is
// removed, so a crash at any point loses track of nothing.
func (r *release) install(ctx context.Context, deploymentID string, objects []*unstructured.Unstructured) error {
	var wanted []ref
	for _, o := range objects {
		if err := r.validate(ctx, o); err != nil {
			return fmt.Errorf("%s: %w", refOf(o), err)
		}
		wanted = append(wanted, refOf(o))
	}
	obsolete := slices.DeleteFunc(slices.Clone(r.inventory), func(old ref) bool { return slices.ContainsFunc(wanted, old.same) })
	if err := r.save(ctx, "", slices.Concat(wanted, obsolete)); err != nil {
		return err
	}
	if err := r.apply(ctx, objects); err != nil {
		return err
	}
	if err := r.prune(ctx, obsolete); err != nil {
		return err
	}
	return r.save(ctx, deploymentID, wanted)
}

func (r *release) uninstall(ctx context.Context) error {
	if r.record.UID == "" {
		return nil
	}
	// If the bundle returns half-way through, it must not be taken for installed.
	if err := r.save(ctx, "", r.inventory); err != nil {
		return err
	}
	if err := r.prune(ctx, r.inventory); err != nil {
		return err
	}
	return r.client.Delete(ctx, &r.record)
}

// validate has the API server decode a manifest strictly, so that a misspelt field stops a deployment before any of
// it is applied.
func (r *release) validate(ctx context.Context, o *unstructured.Unstructured) error {
	err := r.client.Create(ctx, o.DeepCopy(), fieldOwner, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
	// These come after decoding, and may hold only for a second copy, or until the bundle's namespace is made.
	if apierrors.IsAlreadyExists(err) || apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (r *release) apply(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, o := range objects {
		live, err := refOf(o).get(ctx, r.client)
		if err != nil {
			return err
		}
		if live != nil && bundleOf(live) != "" && bundleOf(live) != r.bundle {
			return fmt.Errorf("%s belongs to Bundle %s", refOf(o), bundleOf(live))
		}
		if err := r.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(o.DeepCopy()), fieldOwner, client.ForceOwnership); err != nil {
			return fmt.Errorf("applying %s: %w", refOf(o), err)
		}
	}
	return nil
}

// prune deletes those of the objects that are still this bundle's.
func (r *release) prune(ctx context.Context, objects []ref) error {
	for _, object := range slices.Backward(objects) {
		live, err := object.get(ctx, r.client)
		if err != nil {
			return err
		}
		if live == nil || bundleOf(live) != r.bundle {
			continue
		}
		err = r.client.Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
		if err != nil {
			return fmt.Errorf("deleting %s: %w", object, err)
		}
	}
	return nil
}

func (r *release) save(ctx context.Context, deploymentID string, inventory []ref) error {
	encoded, err := json.Marshal(inventory)
	if err != nil {
		return err
	}
	data := map[string]string{"deploymentID": deploymentID, "inventory": string(encoded)}
	if maps.Equal(data, r.record.Data) {
		return nil
	}
	r.record.Data = data
	mark(&r.record, r.bundle)
	if r.record.UID == "" {
		err = r.client.Create(ctx, &r.record)
	} else {
		err = r.client.Update(ctx, &r.record)
	}
	if err != nil {
		return fmt.Errorf("writing ConfigMap %s: %w", r.record.Name, err)
	}
	r.deploymentID, r.inventory = deploymentID, inventory
	return nil
}
