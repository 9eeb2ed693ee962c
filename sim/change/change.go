// Package change holds what a scenario's user does to objects.
//
// It is internal to Righting: its exports are no promise.
package change

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
)

const topic = "What the user does"

// Kinds lists them.
var Kinds = slices.Concat(installKinds, certManagerKinds, applyKinds, editKinds, bulkKinds, deleteKinds, copyKinds, []plan.Kind{{
	Topic: topic, Role: plan.Pause, Sentence: `I wait {for:duration}`, Action: Wait{},
	Example: `I wait 10m`, Doc: `Time passes, with invariants and checks on. A duration may also be spelled "10 minutes".`,
}, {
	Topic: topic, Role: plan.Pause, Sentence: `I wait until nothing changes`, Action: Rest{}, Example: `I wait until nothing changes`,
	Doc: "Time passes until the timed faults are over and the run is at rest, as it does at the end of a scenario.",
}})

// Rest lets all that is under way end.
type Rest struct{}

// Do implements plan.Action.
func (Rest) Do(w *world.World) error { return w.Rest.Settle() }

// Wait lets time pass.
type Wait struct{ For time.Duration }

// Do implements plan.Action.
func (a Wait) Do(w *world.World) error { return w.Sleep(a.For) }
