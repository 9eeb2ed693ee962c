package core

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var controllerKinds = []plan.Kind{{
	Topic: "Controllers", Action: permissions{Confined: true},
	Sentence: `{actor} has only the permissions that it ships with`, Example: `"db" has only the permissions that it ships with`,
	Doc: "It acts as the installed service account, so that a missing rule shows. That is the default; " +
		"this step also demands that there is such an account. Say it before the controller starts.",
}, {
	Topic: "Controllers", Action: permissions{}, Sentence: `{actor} has every permission`, Example: `"db" has every permission`,
	Doc: "It is an administrator, whatever is installed. Say this before it starts.",
}, {
	Topic: "Controllers", Action: running{},
	Sentence: `the controller {name:string} is running( in cluster {cluster})( with {count:int} replica/replicas)`, Example: `the controller "db" is running`,
	Doc: `Starts a controller that was registered in Go or named in righting.yaml. Further replicas are "db-2", "db-3" and so on.`,
}, {
	Topic: "Controllers", Action: Variable{},
	Sentence: `the environment variable {name:word} is {value:string}`, Example: `the environment variable DB_IMAGE is "db:1.2"`,
	Doc: "For the rest of the scenario, in every controller that starts from now on.",
}, {
	Topic: "Controllers", Action: serial{}, Sentence: `{actor} reconciles one object at a time`, Example: `"db" reconciles one object at a time`,
	Doc: "The way out for a controller that holds a sync.Mutex across API calls, which virtual time cannot wait on.",
}}

type permissions struct {
	Actor    string
	Confined bool
}

func (a permissions) Do(w *world.World) error {
	return w.Controllers.Permissions.State(a.Actor, a.Confined)
}

const maxReplicas = 10

type running struct {
	Name, Cluster string
	Count         *int
}

func (a running) replicas() []string {
	names := []string{a.Name}
	for n := 2; n <= oneIfNil(a.Count); n++ {
		names = append(names, a.Name+"-"+strconv.Itoa(n))
	}
	return names
}

func (a running) Check(s *vocab.Scope) error {
	if replicas := oneIfNil(a.Count); replicas < 1 || replicas > maxReplicas {
		return fmt.Errorf("a controller has from 1 to %d replicas, not %d", maxReplicas, replicas)
	}
	s.Actors = append(s.Actors, a.replicas()...)
	c, err := s.DeclareController(a.Name)
	if err != nil {
		return err
	}
	return s.CheckCluster(cmp.Or(a.Cluster, c.Cluster))
}

func (a running) Do(w *world.World) error {
	c := w.Config.Controllers[a.Name]
	c.Cluster = cmp.Or(a.Cluster, c.Cluster)
	for _, replica := range a.replicas() {
		if err := w.Controllers.Start(a.Name, replica, c); err != nil {
			return err
		}
	}
	return nil
}

// Variable sets an environment variable.
type Variable struct{ Name, Value string }

// Do implements plan.Action.
func (a Variable) Do(w *world.World) error { return w.Controllers.Environment.Set(a.Name, a.Value) }

type serial struct{ Actor string }

func (a serial) Do(w *world.World) error {
	for _, p := range w.Controllers.Replicas(a.Actor) {
		p.Serialize()
	}
	return checkActor(w, a.Actor)
}

func checkActor(w *world.World, name string) error {
	_, err := w.Controllers.Get(name)
	return err
}
