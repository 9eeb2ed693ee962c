package steps

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/shipped"
)

// permissions is who the installed operators would be, and which controllers act as them.
type permissions struct {
	// installed holds the objects of each cluster's installs. Roles and workloads may come in separate steps.
	installed map[string][]manifest.Object
	// stated says of the controllers that a step speaks of whether they are confined.
	stated     map[string]bool
	identities []*identity

	mu sync.Mutex
	// lacking holds each refusal for want of a rule.
	lacking []lack
}

type lack struct{ controller, user, rule string }

// identity is who a controller is to its cluster.
type identity struct {
	controller, cluster string
	// account is nil for the administrator.
	account atomic.Pointer[shipped.Account]
}

func (w *World) permissions() *permissions {
	p := State[permissions](w)
	if p.installed == nil {
		p.installed, p.stated = map[string][]manifest.Object{}, map[string]bool{}
	}
	return p
}

// statePermissions takes a step's word that a controller has only the shipped permissions, or every one.
func (w *World) statePermissions(controller string, confined bool) error {
	if w.findProcess(controller) != nil {
		return badInput("%q has been started already; put this step before the one that starts it", controller)
	}
	p := w.permissions()
	p.stated[controller] = confined
	return nil
}

// addAccounts notes an install, which also confines the controllers that were started before it.
func (w *World) addAccounts(cluster string, objects []manifest.Object) error {
	p := w.permissions()
	p.installed[cluster] = append(p.installed[cluster], objects...)
	for _, id := range p.identities {
		if id.cluster == cluster && id.account.Load() == nil {
			if err := w.chooseAccount(id); err != nil {
				return err
			}
		}
	}
	return nil
}

// identityOf says who a controller that starts now is.
func (w *World) identityOf(controller, cluster string) (*identity, error) {
	p, id := w.permissions(), &identity{controller: controller, cluster: cluster}
	p.identities = append(p.identities, id)
	return id, w.chooseAccount(id)
}

func (w *World) chooseAccount(id *identity) error {
	p := w.permissions()
	confined, stated := p.stated[id.controller]
	accounts := shipped.Accounts(p.installed[id.cluster])
	switch {
	case confined && len(accounts) == 0:
		return badInput("%q is to have only the permissions that it ships with, but nothing installed in cluster %q gives a service account a role; "+
			`put a step such as "config/default" is installed before this one`, id.controller, id.cluster)
	case stated && !confined, len(accounts) == 0:
		return nil
	}
	others := slices.Clone(w.scope.actors)
	for _, m := range w.scope.mentioned { // a registered step may start these
		others = append(others, m.actor)
	}
	for _, other := range p.identities {
		others = append(others, other.controller)
	}
	account, err := shipped.Choose(accounts, id.controller, others)
	if account == nil && err == nil && confined {
		account, err = shipped.Choose(accounts, id.controller, nil)
	}
	if err != nil {
		return badInput("%v; give the controller the name of its own workload, or say before it starts: %q has every permission", err, id.controller)
	}
	if account == nil {
		w.note("%q has every permission, since each installed service account is another controller's", id.controller)
	}
	id.account.Store(account)
	return nil
}

// home is the namespace that a controller would run in.
func (id *identity) home() string {
	if account := id.account.Load(); account != nil {
		return account.Namespace
	}
	return defaultNamespace
}

// nameLackingRules adds to a failure what is often its cause.
func (w *World) nameLackingRules(failure *result.Failure) {
	const most = 3 // the notes have them all
	p := State[permissions](w)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.lacking[:min(most, len(p.lacking))] {
		failure.Message += fmt.Sprintf("\n%s %s; add the rule to its roles, or say: %q has every permission", l.user, l.rule, l.controller)
	}
}

func (w *World) noteLack(l lack) {
	w.note("the shipped roles lack a rule: %s %s", l.user, l.rule)
	p := State[permissions](w)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.lacking, l) {
		p.lacking = append(p.lacking, l)
	}
}

// actAs makes a controller's requests those of its account, and notes each that the account may not make.
func (w *World) actAs(id *identity, next http.RoundTripper) http.RoundTripper {
	return impersonator{w, id, next}
}

type impersonator struct {
	world *World
	id    *identity
	next  http.RoundTripper
}

func (i impersonator) RoundTrip(request *http.Request) (*http.Response, error) {
	account := i.id.account.Load()
	if account == nil {
		return i.next.RoundTrip(request)
	}
	user := account.User()
	// A server takes one identity, so a controller that itself acts as someone else is left to.
	if request.Header.Get(authenticationv1.ImpersonateUserHeader) == "" {
		request = request.Clone(request.Context())
		request.Header.Set(authenticationv1.ImpersonateUserHeader, user)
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
	// The second form refuses a role that would grant more than the account has.
	for _, subject := range []string{`User "` + user + `" `, `user "` + user + `" `} {
		if _, rule, byRBAC := strings.Cut(status.Message, subject); byRBAC {
			i.world.noteLack(lack{i.id.controller, user, rule})
		}
	}
	return response, nil
}
