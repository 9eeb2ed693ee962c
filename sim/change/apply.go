package change

import (
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
)

var applyKinds = []plan.Kind{{
	Topic: topic, Role: plan.Change, Sentence: `I apply {path:string}( in cluster {cluster})`, Action: Apply{},
	Example: `I apply "testdata/orders.yaml"`,
	Doc:     "A server-side apply, with strict field validation, of a file, a folder or a kustomization. The path is relative to the feature file.",
}, {
	Topic: topic, Role: plan.Change, Sentence: `I apply( in cluster {cluster}):`, Action: ApplyBlock{},
	Example: `I apply:`, Doc: "A server-side apply of the YAML in the doc string.",
}}

// Apply applies the manifests at a path.
type Apply struct{ Path, Cluster string }

// Do implements plan.Action.
func (a Apply) Do(w *world.World) error {
	manifests, err := w.Config.Input.Load(a.Path)
	if err != nil {
		return err
	}
	return w.User.Apply(a.Cluster, manifests, w.Mistakes.Apply)
}

// ApplyBlock applies the manifests under its step.
type ApplyBlock struct {
	Cluster string
	Block   ref.Block
}

// Do implements plan.Action.
func (a ApplyBlock) Do(w *world.World) error {
	manifests, err := w.Config.Input.Parse(a.Block)
	if err != nil {
		return err
	}
	return w.User.Apply(a.Cluster, manifests, w.Mistakes.Apply)
}
