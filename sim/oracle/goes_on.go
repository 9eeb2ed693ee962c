package oracle

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var goesOnKinds = []plan.Kind{{
	Topic: topic, Role: plan.Assertion, Action: GoesOn{},
	Sentence: `the work in cluster {cluster} does not wait for the fault to end`, Example: `the work in cluster "edge" does not wait for the fault to end`,
	Doc: "Waits until just before the last timed fault ends. The cluster must by then be as a run without faults leaves it (check others-go-on), " +
		"so put this after the scenario's last change.",
}, {
	Topic: topic, Role: plan.Assertion, Action: GoesOn{},
	Sentence: `the work in the namespace {namespace:string} does not wait for the fault to end`, Example: `the work in the namespace "other" does not wait for the fault to end`,
	Doc: "The same for a namespace, which need only have the objects that such a run makes there.",
}}

// GoesOn demands that one cluster, or else one namespace, is not held up by a fault elsewhere.
type GoesOn struct{ Cluster, Namespace string }

// Do implements plan.Action.
func (a GoesOn) Do(w *world.World) error {
	if w.Config.Baseline == nil { // this is a run without faults
		return nil
	}
	c, err := w.View.Cluster(a.Cluster)
	if err != nil {
		return err
	}
	within := func(id ref.Object) bool {
		return id.Cluster == c.Name && (a.Namespace == "" || id.Namespace == a.Namespace)
	}
	if !w.Config.Baseline.HasAny(within) {
		return result.Errorf(result.CheckUntested, "a run without faults writes nothing there; name a place in which the controllers have work")
	}
	const margin = time.Second
	left := time.Until(w.Wire.LastEnd()) - margin
	if left <= 0 {
		return result.Errorf(result.CheckUnfired, `no fault lasts now; start one with "for 1h" in an earlier step`)
	}
	if err := w.Sleep(left); err != nil {
		return err
	}
	endState(w, within) // follows every kind, so that the second look sees one moment
	w.View.Refresh()
	behind := slices.DeleteFunc(differences(w, within), func(d endstate.Difference) bool {
		// Neighbours may share things out, such as ports, in the order in which they come.
		return d.Surplus != nil || d.Weight() == endstate.OfDetail || a.Namespace != "" && d.Weight() != endstate.OfPresence
	})
	if len(behind) == 0 {
		return nil
	}
	failure := result.Errorf(result.CheckGoesOn, "other work must go on while one part is stuck, but %v", describe(w, behind))
	failure.Kind = behind[0].ID.Kind
	return failure
}
