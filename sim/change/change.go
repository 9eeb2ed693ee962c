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
var Kinds = slices.Concat(installKinds, applyKinds, editKinds, bulkKinds, deleteKinds, []plan.Kind{{
	Topic: topic, Role: plan.Pause, Sentence: `I wait {for:duration}`, Action: Wait{},
	Example: `I wait 10m`, Doc: `Time passes, with invariants and checks on. A duration may also be spelled "10 minutes".`,
}})

// Wait lets time pass.
type Wait struct{ For time.Duration }

// Do implements plan.Action.
func (a Wait) Do(w *world.World) error { return w.Sleep(a.For) }
