package envtest

import (
	"context"
	"errors"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	rbacclient "k8s.io/client-go/kubernetes/typed/rbac/v1"

	"github.com/righting-harness/righting/clusters/internal/aggregation"
	"github.com/righting-harness/righting/sim/backend"
)

var clusterRoles = backend.Kind{GroupVersionKind: rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), Plural: "clusterroles"}

// aggregateRoles keeps the rules of admin, edit, view and their like filled in, which no API server does by itself.
func (c *cluster) aggregateRoles(ctx context.Context) error {
	client, err := rbacclient.NewForConfig(c.plane.admin)
	if err != nil {
		return err
	}
	changed := make(chan struct{}, 1)
	again := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	if err := errors.Join(aggregate(ctx, client.ClusterRoles()), c.Subscribe(ctx, clusterRoles, func(backend.Change) { again() })); err != nil {
		return err
	}
	go func() {
		for {
			select {
			case <-c.plane.alive.Done():
				return
			case <-changed:
			}
			if aggregate(c.plane.alive, client.ClusterRoles()) != nil { // as when a webhook refuses it
				time.AfterFunc(time.Second, again)
			}
		}
	}()
	return nil
}

func aggregate(ctx context.Context, api rbacclient.ClusterRoleInterface) error {
	list, err := api.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	roles := make([]*rbacv1.ClusterRole, len(list.Items))
	for i := range list.Items {
		roles[i] = &list.Items[i]
	}
	for _, role := range aggregation.Outdated(roles) {
		// The change behind a conflict brings another round.
		if _, err := api.Update(ctx, role, metav1.UpdateOptions{FieldManager: aggregation.Manager}); err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}
