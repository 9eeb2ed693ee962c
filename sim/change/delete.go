package change

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
)

var deleteKinds = []plan.Kind{{
	Topic: topic, Role: plan.Change, Sentence: `I delete {object}`, Action: Delete{Propagation: metav1.DeletePropagationBackground},
	Example: `I delete Database "orders"`, Doc: "It does not wait. Dependents go in the background.",
}, {
	Topic: topic, Role: plan.Change, Sentence: `I delete {object} in the foreground`, Action: Delete{Propagation: metav1.DeletePropagationForeground},
	Example: `I delete Database "orders" in the foreground`, Doc: "The object stays until its dependents have gone.",
}, {
	Topic: topic, Role: plan.Change, Sentence: `I delete {object} and orphan its dependents`, Action: Delete{Propagation: metav1.DeletePropagationOrphan},
	Example: `I delete Database "orders" and orphan its dependents`, Doc: "Its dependents stay.",
}, {
	Topic: topic, Role: plan.Change, Sentence: `I delete and recreate {object}`, Action: Recreate{},
	Example: `I delete and recreate Database "orders"`, Doc: "Waits up to 5m for it to go, then makes it again with the same spec, labels and annotations.",
}}

// Delete deletes an object.
type Delete struct {
	Object      ref.Object
	Propagation metav1.DeletionPropagation
}

// Do implements plan.Action.
func (a Delete) Do(w *world.World) error { return w.User.Delete(a.Object, a.Propagation) }

// recreateLimit is how long the user waits for finalizers before making an object again.
const recreateLimit = 5 * time.Minute

// Recreate deletes an object, and makes it again.
type Recreate struct{ Object ref.Object }

// Do implements plan.Action.
func (a Recreate) Do(w *world.World) error {
	old, err := w.User.Get(a.Object)
	if err != nil {
		return err
	}
	if err := w.User.Delete(a.Object, metav1.DeletePropagationBackground); err != nil {
		return err
	}
	text := fmt.Sprintf("within %v %s is gone, so that it can be recreated", recreateLimit, a.Object)
	if err := w.Judge.Goals.Await(judge.Goal{Text: text, Limit: recreateLimit, Holds: claim.Gone(w.View, a.Object)}); err != nil {
		return err
	}
	fresh := old.DeepCopy()
	delete(fresh.Object, "status")
	delete(fresh.Object, "metadata")
	fresh.SetNamespace(old.GetNamespace())
	fresh.SetName(old.GetName())
	fresh.SetLabels(old.GetLabels())
	fresh.SetAnnotations(old.GetAnnotations())
	return w.User.ApplyOne(a.Object.Cluster, ref.Manifest{Unstructured: fresh})
}
