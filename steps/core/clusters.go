package core

import (
	"cmp"
	"errors"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var clusterKinds = []plan.Kind{{
	Topic: "Clusters and services", Action: cluster{},
	Sentence: `a cluster( {name:string})( with {count:int} node/nodes)`, Example: `a cluster "edge" with 3 nodes`,
	Doc: `Starts a cluster. It is named "main" and has one ready node unless the step says otherwise. Nodes are node-1, node-2 and so on.`,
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
