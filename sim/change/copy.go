package change

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var copyKinds = []plan.Kind{{
	Topic: topic, Role: plan.Change, Sentence: `I copy what I applied to the namespace {namespace:string}`, Action: Copy{},
	Example: `I copy what I applied to the namespace "other"`,
	Doc:     `Makes that namespace in the first cluster, and in it a copy of each object that "I apply" has put into a namespace there.`,
}}

// Copy makes the user's objects again in a new namespace.
type Copy struct{ Namespace string }

// Do implements plan.Action.
func (a Copy) Do(w *world.World) error {
	namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	namespace.SetName(a.Namespace)
	copies := []ref.Manifest{{Unstructured: namespace}}
	for _, applied := range w.Mistakes.Applied {
		id := w.View.Identify(applied.Object)
		if id.Namespace == "" || w.View.Short(id).Cluster != "" || w.View.Peek(id) == nil {
			continue
		}
		live, err := w.User.Get(applied.Object)
		if err != nil {
			return err
		}
		m := Fresh(live)
		m.SetNamespace(a.Namespace)
		if id.Kind == "Service" { // no two can have one address
			unstructured.RemoveNestedField(m.Object, "spec", "clusterIP")
			unstructured.RemoveNestedField(m.Object, "spec", "clusterIPs")
		}
		copies = append(copies, m)
	}
	if len(copies) == 1 {
		return result.BadInput("there is nothing to copy; apply an object that has a namespace in an earlier step")
	}
	return w.User.Apply("", copies, w.User.ApplyOne)
}
