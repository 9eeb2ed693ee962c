package core

import (
	"errors"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var hostKinds = []plan.Kind{{
	Topic: "Hosts", Action: hosts{},
	Sentence: `{count:int} host/hosts behind the load balancer {balancer:string}`, Example: `3 hosts behind the load balancer "api"`,
	Doc: "Machines to install a cluster on: host-1, host-2 and so on. Each is a service, as the load balancer is, and on kind a container.",
}}

const maxHosts = 20

type hosts struct {
	Count    int
	Balancer string
}

func (a hosts) Check(s *vocab.Scope) error {
	switch {
	case a.Count < 1 || a.Count > maxHosts:
		return fmt.Errorf("a scenario can have 1 to %d hosts, not %d", maxHosts, a.Count)
	case !world.IsHostName(a.Balancer):
		return fmt.Errorf("%q is no name for a load balancer; use lower-case letters, digits and hyphens", a.Balancer)
	case slices.Contains(s.Targets, backend.HostName(0)):
		return fmt.Errorf("there is a %s already; ask for all the hosts in one step", backend.HostName(0))
	}
	problems := []error{s.DeclareTarget(a.Balancer)}
	for i := range a.Count {
		s.Actors = append(s.Actors, backend.HostName(i))
		problems = append(problems, s.DeclareTarget(backend.HostName(i)))
	}
	return errors.Join(problems...)
}

func (a hosts) Do(w *world.World) error { return w.Hosts.Add(a.Count, a.Balancer) }
