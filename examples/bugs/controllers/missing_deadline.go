package controllers

import (
	"context"
	"errors"
	"net/http"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type tenantSpec struct {
	Datastore string `json:"datastore"`
}

// After https://github.com/clastix/kamaji/issues/335.
func tenants(mgr manager.Manager, datastores *http.Client, bug bool) error {
	c := mgr.GetClient()
	createSchema := func(ctx context.Context, tenant *object[tenantSpec]) error {
		if !bug {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, 10*time.Second)
			defer cancel()
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPut, "http://"+tenant.Spec.Datastore+"/schemas/"+tenant.Name, nil)
		if err != nil {
			return err
		}
		response, err := datastores.Do(request)
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			err = errors.New(response.Status)
		}
		return errors.Join(err, response.Body.Close())
	}
	sync := func(ctx context.Context, tenant *object[tenantSpec]) error {
		if err := createSchema(ctx, tenant); err != nil {
			return errors.Join(err, tenant.setPhase(ctx, c, "DatastoreUnreachable", ""))
		}
		return tenant.setPhase(ctx, c, "Ready", "")
	}
	return builder.ControllerManagedBy(mgr).For(&object[tenantSpec]{}).Complete(each(c, sync))
}
