package baseline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

var errIrreversible = errors.New("that cannot be undone")

// Hopeless says whether an error of Restore will stay, however often it is called.
func Hopeless(err error) bool { return errors.Is(err, errIrreversible) }

// Restore takes one step back towards the baseline. It returns nil only if it found the cluster already there, and
// otherwise names one difference.
func (b *Baseline) Restore(ctx context.Context) error {
	now, err := b.list(ctx)
	if err != nil {
		return err
	}
	added, changedNodes, err := b.compare(now)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for _, o := range added {
		group.Go(func() error { return ignoreAbsence(b.remove(ctx, o)) })
	}
	for _, node := range changedNodes {
		group.Go(func() error { return b.restoreNode(ctx, node) })
	}
	switch err := group.Wait(); {
	case err != nil:
		return err
	case len(added) > 0:
		return fmt.Errorf("%s is still there", added[0])
	case len(changedNodes) > 0:
		return fmt.Errorf("%s is not as it was", changedNodes[0])
	}
	return b.removeEvents(ctx)
}

func (b *Baseline) compare(now map[types.UID]object) (added, changedNodes []object, err error) {
	for uid, before := range b.objects {
		switch after, found := now[uid]; {
		case !found:
			return nil, nil, fmt.Errorf("%s was deleted, and %w", before, errIrreversible)
		case !reflect.DeepEqual(before.offers(), after.offers()):
			return nil, nil, fmt.Errorf("the status of %s was changed, and %w", before, errIrreversible)
		case reflect.DeepEqual(before.stableFields(), after.stableFields()):
		case after.is("nodes"):
			changedNodes = append(changedNodes, after)
		default:
			return nil, nil, fmt.Errorf("%s was changed, and %w", before, errIrreversible)
		}
	}
	for uid, o := range now {
		if _, original := b.objects[uid]; original {
			continue
		}
		// A volume's data is on a node, and what is new in kube-system may be Kubernetes' own.
		if o.is("persistentvolumes") || (o.GetNamespace() == metav1.NamespaceSystem && !o.isNote()) {
			return nil, nil, fmt.Errorf("%s was added, and %w", o, errIrreversible)
		}
		added = append(added, o)
	}
	return added, changedNodes, nil
}

// isNote says whether an object is one that controllers keep in kube-system for themselves, and Kubernetes has not touched.
func (o object) isNote() bool {
	return o.is("configmaps", "leases.coordination.k8s.io") &&
		!slices.ContainsFunc(o.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, "kube") })
}

// stableFields is an object without the parts that Kubernetes keeps rewriting.
func (o object) stableFields() map[string]any {
	if o.is("leases.coordination.k8s.io", "endpoints", "endpointslices.discovery.k8s.io") {
		return nil
	}
	stableFields := o.DeepCopy()
	stableFields.SetResourceVersion("")
	stableFields.SetManagedFields(nil)
	delete(stableFields.Object, "status")
	return stableFields.Object
}

// offers names the conditions and resources in a node's status. The kubelet leaves alone those that others have added.
func (o object) offers() []string {
	if !o.is("nodes") {
		return nil
	}
	capacity, _, _ := unstructured.NestedMap(o.Object, "status", "capacity")
	names := slices.Collect(maps.Keys(capacity))
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	for _, condition := range conditions {
		fields, _ := condition.(map[string]any)
		names = append(names, fmt.Sprint(fields["type"]))
	}
	slices.Sort(names)
	return names
}

func (b *Baseline) remove(ctx context.Context, o object) error {
	client := b.client.Resource(o.resource).Namespace(o.GetNamespace())
	// The controllers behind finalizers have gone with the scenario. The API server's own clears a definition's objects.
	if len(o.GetFinalizers()) > 0 && !o.is("customresourcedefinitions.apiextensions.k8s.io") {
		if _, err := client.Patch(ctx, o.GetName(), types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	if o.GetDeletionTimestamp() != nil && !o.is("pods") {
		return nil
	}
	// With a grace period, a pod stays in the API until its containers are gone.
	return client.Delete(ctx, o.GetName(), metav1.DeleteOptions{
		GracePeriodSeconds: ptr.To[int64](1), PropagationPolicy: ptr.To(metav1.DeletePropagationBackground),
	})
}

func (b *Baseline) restoreNode(ctx context.Context, node object) error {
	before := b.objects[node.GetUID()].DeepCopy()
	before.SetResourceVersion(node.GetResourceVersion())
	before.SetManagedFields(nil)
	_, err := b.client.Resource(node.resource).Update(ctx, before, metav1.UpdateOptions{})
	return err
}

func (b *Baseline) removeEvents(ctx context.Context) error {
	var err error
	for _, o := range b.objects {
		if o.is("namespaces") {
			events := b.client.Resource(o.resource.GroupVersion().WithResource("events")).Namespace(o.GetName())
			err = errors.Join(err, events.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
		}
	}
	return err
}
