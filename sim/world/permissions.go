package world

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/shipped"

	authenticationv1 "k8s.io/api/authentication/v1"
)

// Permissions is who the installed operators would be, and which controllers act as them.
type Permissions struct {
	parts
	// installed holds the objects of each cluster's installs. Roles and workloads may come in separate steps.
	installed map[string][]ref.Manifest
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
	permissions         *Permissions
	controller, cluster string
	// workload is the one that the user has named for it, and operator the one that it has, if any.
	workload string
	operator *shipped.Operator
	// account is nil for the administrator.
	account atomic.Pointer[shipped.Account]
}

// State takes a step's word that a controller has only the shipped permissions, or every one.
func (p *Permissions) State(controller string, confined bool) error {
	if slices.ContainsFunc(p.identities, func(id *identity) bool { return id.controller == controller }) {
		return result.BadInput("%q has been started already; put this step before the one that starts it", controller)
	}
	p.stated[controller] = confined
	return nil
}

// Installed notes an install, which also confines the controllers that were started before it.
func (p *Permissions) Installed(cluster string, manifests []ref.Manifest) error {
	p.installed[cluster] = append(p.installed[cluster], manifests...)
	for _, id := range p.identities {
		if id.cluster == cluster && id.account.Load() == nil {
			if err := p.chooseAccount(id); err != nil {
				return err
			}
		}
	}
	return nil
}

// identityOf says who a controller that starts now is.
func (p *Permissions) identityOf(controller, cluster, workload string) (*identity, error) {
	id := &identity{permissions: p, controller: controller, cluster: cluster, workload: workload}
	p.identities = append(p.identities, id)
	return id, p.chooseAccount(id)
}

func (p *Permissions) chooseAccount(id *identity) error {
	confined, stated := p.stated[id.controller]
	accounts, unconfined := shipped.Accounts(p.installed[id.cluster]), stated && !confined
	if confined && len(accounts) == 0 {
		return result.BadInput("%q is to have only the permissions that it ships with, but nothing installed in cluster %q gives a service account a role; "+
			`put a step such as "config/default" is installed before this one`, id.controller, id.cluster)
	}
	account, err := p.accountAmong(accounts, id, confined)
	switch {
	case err != nil && id.workload != "":
		return err
	case err != nil && !unconfined:
		return result.BadInput("%v; name its workload in righting.yaml, give the controller that name, or say before it starts: %q has every permission", err, id.controller)
	case account == nil && len(accounts) > 0 && !unconfined:
		p.run.Note("%q has every permission, since each installed service account is another controller's", id.controller)
	case account != nil:
		id.operator = account.Operator
	}
	if !unconfined {
		id.account.Store(account)
	}
	return nil
}

func (p *Permissions) accountAmong(accounts []shipped.Account, id *identity, confined bool) (*shipped.Account, error) {
	if id.workload != "" {
		var names []string
		for _, account := range accounts {
			if account.Operator != nil && account.Operator.GetName() == id.workload {
				return &account, nil
			} else if account.Operator != nil {
				names = append(names, account.Operator.GetName())
			}
		}
		return nil, source.Unknown("installed workload", id.workload, names, "install it before the controller starts, or correct its workload in righting.yaml")
	}
	others := slices.Clone(p.config.Actors)
	for _, other := range p.identities {
		others = append(others, other.controller)
	}
	account, err := shipped.Choose(accounts, id.controller, others)
	if account == nil && err == nil && confined {
		return shipped.Choose(accounts, id.controller, nil)
	}
	return account, err
}

// Explain adds the rules that were lacking to a failure, of which they are often the cause.
func (p *Permissions) Explain(failure *result.Failure) {
	const most = 3 // the notes have them all
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.lacking[:min(most, len(p.lacking))] {
		failure.Message += fmt.Sprintf("\n%s %s; add the rule to its roles, or say: %q has every permission", l.user, l.rule, l.controller)
	}
}

func (p *Permissions) noteLack(l lack) {
	p.run.Note("the shipped roles lack a rule: %s %s", l.user, l.rule)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.lacking, l) {
		p.lacking = append(p.lacking, l)
	}
}

func (id *identity) namespace() string {
	if account := id.account.Load(); account != nil {
		return account.Namespace
	}
	return ref.DefaultNamespace
}

// actAs makes a controller's requests those of its account, and notes each that the account may not make.
func (id *identity) actAs(next http.RoundTripper) http.RoundTripper { return impersonator{id, next} }

type impersonator struct {
	id   *identity
	next http.RoundTripper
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
	body, err := reread(&response.Body)
	if err != nil {
		return nil, err
	}
	var status metav1.Status
	_ = json.Unmarshal(body, &status) // a body that is no Status names no rule
	// The second form refuses a role that would grant more than the account has.
	for _, subject := range []string{`User "` + user + `" `, `user "` + user + `" `} {
		if _, rule, byRBAC := strings.Cut(status.Message, subject); byRBAC {
			i.id.permissions.noteLack(lack{i.id.controller, user, rule})
		}
	}
	return response, nil
}
