package steps

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/righting-harness/righting/steps/shipped"
)

// accounts is who the installed operators would be, and which controllers act as them.
type accounts struct {
	shipped  []account
	confined map[string]*account
}

// account is the service account of an operator's workload. A nil account is the administrator.
type account struct{ workload, namespace, name string }

func (w *World) addOperators(operators []shipped.Operator) {
	all := State[accounts](w)
	for _, o := range operators {
		all.shipped = append(all.shipped, account{o.GetName(), o.Account.Namespace, o.Account.Name})
	}
}

// confine gives a controller the account of the one installed operator, or among several of the one named like it.
func (w *World) confine(controller string) error {
	all := State[accounts](w)
	switch {
	case w.findProcess(controller) != nil:
		return badInput("%q has been started already; put this step before the one that starts it", controller)
	case len(all.shipped) == 0:
		return badInput("nothing that was installed has a workload whose service account it gives a role; " +
			`put a step such as "config/default" is installed before this one`)
	}
	var chosen account
	for _, alike := range []func(string, string) bool{strings.EqualFold, strings.Contains, func(string, string) bool { return true }} {
		fitting := slices.DeleteFunc(slices.Clone(all.shipped), func(a account) bool { return !alike(a.workload, controller) })
		if len(fitting) == 0 {
			continue
		}
		chosen = fitting[0]
		if at := slices.IndexFunc(fitting, func(a account) bool { return a.user() != chosen.user() }); at >= 0 {
			return badInput("%q could be the workload %q or %q; give the controller the name of its own", controller, chosen.workload, fitting[at].workload)
		}
		break
	}
	if all.confined == nil {
		all.confined = map[string]*account{}
	}
	all.confined[controller] = &chosen
	return nil
}

func (w *World) accountOf(controller string) *account { return State[accounts](w).confined[controller] }

func (a *account) user() string { return serviceaccount.MakeUsername(a.namespace, a.name) }

// home is the namespace that a controller would run in.
func (a *account) home() string {
	if a == nil {
		return defaultNamespace
	}
	return a.namespace
}

// actAs makes a controller's requests those of an account, and notes each that the account may not make.
func (w *World) actAs(a *account, next http.RoundTripper) http.RoundTripper {
	if a == nil {
		return next
	}
	return impersonator{w, a.user(), next}
}

type impersonator struct {
	world *World
	user  string
	next  http.RoundTripper
}

func (i impersonator) RoundTrip(request *http.Request) (*http.Response, error) {
	// A server takes one identity, so a controller that itself acts as someone else is left to.
	if request.Header.Get(authenticationv1.ImpersonateUserHeader) == "" {
		request = request.Clone(request.Context())
		request.Header.Set(authenticationv1.ImpersonateUserHeader, i.user)
	}
	response, err := i.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusForbidden {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	var status metav1.Status
	_ = json.Unmarshal(body, &status) // a body that is no Status names no rule
	if _, lack, byRBAC := strings.Cut(status.Message, `User "`+i.user+`" `); byRBAC {
		i.world.note("the shipped roles lack a rule: %s %s", i.user, lack)
	}
	return response, nil
}
