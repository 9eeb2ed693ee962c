package change

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
}, {
	Topic: topic, Role: plan.Goal, Sentence: `I wait up to {limit:duration} for {object} to go`, Action: AwaitGone{},
	Example: `I wait up to 5m for Database "orders" to go`, Doc: "Fails if it is still there then.",
}}

// AwaitGone waits for a deletion to end.
type AwaitGone struct {
	Limit  time.Duration
	Object ref.Object
}

// Do implements plan.Action.
func (a AwaitGone) Do(w *world.World) error {
	return w.Judge.Goals.Await(judge.Goal{Text: a.Object.String() + " is gone", Limit: a.Limit, Holds: claim.Gone(w.View, a.Object)})
}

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
	if err == nil {
		err = MakeRoom(w, a.Object)
	}
	if err != nil {
		return err
	}
	return w.User.ApplyOne(a.Object.Cluster, Fresh(old))
}

// MakeRoom deletes an object, and waits until another can have its name.
func MakeRoom(w *world.World, o ref.Object) error {
	if err := w.User.Delete(o, metav1.DeletePropagationBackground); err != nil {
		return err
	}
	text := fmt.Sprintf("within %v %s is gone, so that it can be recreated", recreateLimit, o)
	return w.Judge.Goals.Await(judge.Goal{Text: text, Limit: recreateLimit, Holds: claim.Gone(w.View, o)})
}

// Fresh is the manifest that makes a live object anew.
func Fresh(old *unstructured.Unstructured) ref.Manifest {
	fresh := old.DeepCopy()
	delete(fresh.Object, "status")
	delete(fresh.Object, "metadata")
	fresh.SetNamespace(old.GetNamespace())
	fresh.SetName(old.GetName())
	fresh.SetLabels(old.GetLabels())
	fresh.SetAnnotations(old.GetAnnotations())
	return ref.Manifest{Unstructured: fresh}
}
