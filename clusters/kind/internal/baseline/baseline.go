// Package baseline records the objects of a new cluster, and returns a used cluster to them.
//
// It is internal to Righting: its exports are no promise.
package baseline

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/righting-harness/righting/clusters/internal/remote"
	"github.com/righting-harness/righting/sim/backend"
)

const parallelRequests = 16

// Baseline is every object of a cluster at one time.
type Baseline struct {
	config  *rest.Config
	client  dynamic.Interface
	objects map[types.UID]object
}

type object struct {
	*unstructured.Unstructured
	resource schema.GroupVersionResource
}

func (o object) String() string {
	if o.GetNamespace() == "" {
		return fmt.Sprintf("%s %q", o.GetKind(), o.GetName())
	}
	return fmt.Sprintf("%s %q", o.GetKind(), o.GetNamespace()+"/"+o.GetName())
}

// is compares the object's resource with "plural" or "plural.group".
func (o object) is(resources ...string) bool {
	return slices.Contains(resources, o.resource.GroupResource().String())
}

// Take records a cluster.
func Take(ctx context.Context, admin *rest.Config) (*Baseline, error) {
	client, err := dynamic.NewForConfig(admin)
	if err != nil {
		return nil, err
	}
	b := &Baseline{config: admin, client: client}
	b.objects, err = b.list(ctx)
	return b, err
}

func (b *Baseline) kinds(ctx context.Context) (backend.Kinds, error) {
	server, err := remote.Connect(b.config)
	if err != nil {
		return nil, err
	}
	defer server.Disconnect(remote.ErrClosed)
	return server.Kinds(ctx)
}

// list reads every stored object but events, and the mirrors of the control plane's pods. Both come at any time.
func (b *Baseline) list(ctx context.Context) (map[types.UID]object, error) {
	kinds, err := b.kinds(ctx)
	if err != nil {
		return nil, err
	}
	var (
		mu      sync.Mutex
		objects = map[types.UID]object{}
		listed  = map[schema.GroupResource]bool{{Resource: "events"}: true, {Group: "events.k8s.io", Resource: "events"}: true}
		group   errgroup.Group
	)
	group.SetLimit(parallelRequests)
	for _, kind := range kinds {
		if !kind.Watchable || listed[kind.Resource().GroupResource()] {
			continue
		}
		listed[kind.Resource().GroupResource()] = true
		group.Go(func() error {
			list, err := b.client.Resource(kind.Resource()).List(ctx, metav1.ListOptions{})
			if err != nil {
				return ignoreAbsence(err)
			}
			mu.Lock()
			defer mu.Unlock()
			for i := range list.Items {
				if item := &list.Items[i]; !mirrorsControlPlane(item) {
					objects[item.GetUID()] = object{item, kind.Resource()}
				}
			}
			return nil
		})
	}
	return objects, group.Wait()
}

// Owns says whether an object belongs to the cluster itself, and not to a scenario.
func (b *Baseline) Owns(o *unstructured.Unstructured) bool {
	_, original := b.objects[o.GetUID()]
	return original || mirrorsControlPlane(o)
}

// IsSystems says whether an object in one of the cluster's own namespaces belongs to it, or is controlled by what does.
func (b *Baseline) IsSystems(o *unstructured.Unstructured) bool {
	if o.GetNamespace() == "" || o.GetNamespace() == metav1.NamespaceDefault {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(o)
	return b.Owns(o) || (owner != nil && owner.Kind != "Node" && b.objects[owner.UID].Unstructured != nil) // a static pod's owner is its node
}

func mirrorsControlPlane(o *unstructured.Unstructured) bool {
	_, mirror := o.GetAnnotations()[core.MirrorPodAnnotationKey]
	return mirror && o.GetNamespace() == metav1.NamespaceSystem && o.GetLabels()["tier"] == "control-plane" &&
		slices.Contains([]string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}, o.GetLabels()["component"])
}

func ignoreAbsence(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
