package bugs

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
)

// After https://github.com/clastix/kamaji/issues/335.
func TestMissingDeadline(t *testing.T) {
	catches(t, "features/missing_deadline.feature", tenants, "step", `Tenant "other"`, "no status.phase")
}

type tenantSpec struct {
	Datastore string `json:"datastore"`
}

func tenants(bug bool) *righting.Suite {
	s := newSuite(func(mgr manager.Manager) error {
		c, datastores := mgr.GetClient(), righting.ProcessOf(mgr).HTTPClient()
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
	})
	s.Step("a datastore server {string}", `a datastore server "store-1"`, func(w *righting.World, a righting.Args) error {
		return w.Serve(a.String(0), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusOK) }))
	})
	return s
}
