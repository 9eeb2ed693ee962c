package change

import (
	"errors"
	"net/http"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var bulkKinds = []plan.Kind{{
	Topic: topic, Role: plan.Change, Sentence: `I scale {object} to {count:int}`, Action: Scale{}, Example: `I scale Database "orders" to 3`,
	Doc: "Through the scale subresource, as kubectl and autoscalers do. For a kind that has none, it sets spec.replicas, which must be there.",
}, {
	Topic: topic, Role: plan.Change, Sentence: `I delete every {selection}`, Action: DeleteEvery{}, Example: `I delete every Pod labelled "app=db"`,
	Doc: "One after another, without waiting. There must be at least one, unless a fault may have changed that.",
}}

// Scale sets a number of replicas.
type Scale struct {
	Object ref.Object
	Count  int
}

// Do implements plan.Action.
func (a Scale) Do(w *world.World) error {
	live, err := w.User.Get(a.Object)
	if err != nil {
		return err
	}
	if err := w.User.Scale(a.Object, a.Count); !isNotFound(err) {
		return err
	}
	replicas := fieldpath.Path{{Key: "spec"}, {Key: "replicas"}}
	if _, present := replicas.Get(live.Object); !present {
		return result.BadInput("%s has neither a scale subresource nor %s; name its field, with: I set PATH of %[1]s to %[3]d", a.Object, replicas, a.Count)
	}
	return Set{replicas, a.Object, strconv.Itoa(a.Count)}.Do(w)
}

func isNotFound(err error) bool {
	refusal, _ := errors.AsType[world.Refusal](err)
	return refusal.Code == http.StatusNotFound
}

// DeleteEvery deletes what a selection holds when the step begins.
type DeleteEvery struct{ Selection ref.Selection }

// Do implements plan.Action.
func (a DeleteEvery) Do(w *world.World) error {
	objects, err := claim.Selected(w.View, a.Selection)
	if err != nil {
		return err
	}
	if len(objects) == 0 && !w.Retrying && w.Wire.FaultState().Fired == 0 {
		return result.BadInput("there is no %s to delete; check the labels, or wait for them with a step before", a.Selection)
	}
	for _, o := range objects {
		if err := w.User.Delete(o, metav1.DeletePropagationBackground); err != nil && !isNotFound(err) {
			return err
		}
	}
	return nil
}
