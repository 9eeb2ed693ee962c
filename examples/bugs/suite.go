package bugs

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/examples/bugs/controllers"
)

// Suite has the steps, and links in one of the controllers as "operator".
func Suite(name string, bug bool) *righting.Suite {
	s := Steps()
	s.Controller("operator", righting.Controller{
		Options: func() manager.Options { return manager.Options{Scheme: controllers.Scheme} },
		Setup: func(mgr manager.Manager) error {
			return controllers.ByName[name](mgr, righting.ProcessOf(mgr).HTTPClient(), bug)
		},
	})
	return s
}

// Steps has what the features say beyond the core vocabulary, and no controller.
func Steps() *righting.Suite {
	s := righting.New()
	s.Step("the CRD for {word}", "the CRD for Backup", func(w *righting.World, a righting.Args) error {
		return w.Apply("", fmt.Appendf(nil, crd, a.String(0), strings.ToLower(a.String(0))))
	})
	s.Step("a datastore server {string}", `a datastore server "store-1"`, func(w *righting.World, a righting.Args) error {
		return w.Serve(a.String(0), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusOK) }))
	})
	s.Step("a provider that fails for {duration}", "a provider that fails for 2m", func(w *righting.World, a righting.Args) error {
		until, fired := time.Now().Add(a.Duration(0)), w.Fault("the provider fails")
		var requests atomic.Int64
		return w.Serve("provider", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if time.Now().Before(until) {
				fired()
				http.Error(w, fmt.Sprint("internal error, request id ", requests.Add(1)), http.StatusInternalServerError)
				return
			}
			_, _ = io.WriteString(w, "opensesame")
		}))
	})
	return s
}

// crd stands in for those that an operator would generate.
const crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.bugs.righting.test}
spec:
  group: bugs.righting.test
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`
