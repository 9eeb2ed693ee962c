package core

import (
	"cmp"
	"errors"
	"io"
	"net/http"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var clusterKinds = []plan.Kind{{
	Topic: "Clusters and services", Action: cluster{},
	Sentence: `a cluster( {name:string})( with {count:int} node/nodes)`, Example: `a cluster "edge" with 3 nodes`,
	Doc: `Starts a cluster. It is named "main" and has one ready node unless the step says otherwise. Nodes are node-1, node-2 and so on.`,
}, {
	Topic: "Clusters and services", Action: service{},
	Sentence: `a service {name:string} that answers {answer:string}`, Example: `a service "vault" that answers "ok"`,
	Doc: "Serves that text at every path of http://NAME/, behind the fault layer.",
}}

type cluster struct {
	Name  string
	Count *int
}

func (a cluster) spec() backend.Spec {
	return backend.Spec{Name: cmp.Or(a.Name, "main"), Nodes: oneIfNil(a.Count)}
}

func (a cluster) Check(s *vocab.Scope) error {
	s.Clusters = append(s.Clusters, a.spec())
	return errors.Join(world.CheckCluster(a.spec(), len(s.Clusters)), s.DeclareTarget(a.spec().Name))
}

func (a cluster) Do(w *world.World) error {
	return w.Targets.AddClusters(a.spec().Nodes, a.spec().Name)
}

type service struct{ Name, Answer string }

func (a service) Check(s *vocab.Scope) error { return s.DeclareTarget(a.Name) }

func (a service) Do(w *world.World) error {
	return w.Targets.Serve(a.Name, http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(reply, a.Answer) // a caller that has left needs no answer
	}))
}
