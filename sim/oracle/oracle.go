// Package oracle holds the checks that need no goal from the user, one to a file, and the steps that tune them.
//
// It is internal to Righting: its exports are no promise.
package oracle

import (
	"slices"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// Oracle is a check that is always on. Either function may be nil.
type Oracle struct {
	// Observe is told of each request of a controller's or the user's, on the goroutine that made it. An error ends the run.
	Observe func(wire.Observation) error
	// Verdict is asked once every step has passed, and the run is at rest.
	Verdict func() *result.Failure
}

// all are asked in this order.
var all = []func(*world.World) Oracle{
	podLimit,
	hotLoop,
	history,
	unfiredFault,
	unevaluatedInvariant,
	wrongNamespace,
	idleController,
	noAssertion,
}

// Kinds are the steps that ask for more checks, or tune them.
var Kinds = slices.Concat(recoveryKinds, leftoverKinds, endStateKinds, historyKinds, honestyKinds, goesOnKinds, givingUpKinds, settingKinds)

const topic = "Recovery and its checks"

// Attach puts every oracle to work in a world that has taken no step, and returns the way to ask for their verdict.
func Attach(w *world.World) (verdict func() error) {
	var verdicts []func() *result.Failure
	for _, newOracle := range all {
		o := newOracle(w)
		if o.Observe != nil {
			w.Observers = append(w.Observers, func(request wire.Observation) {
				if err := o.Observe(request); err != nil {
					w.Fail(err)
				}
			})
		}
		if o.Verdict != nil {
			verdicts = append(verdicts, o.Verdict)
		}
	}
	return func() error {
		for _, verdict := range verdicts {
			if failure := verdict(); failure != nil {
				return failure
			}
		}
		return nil
	}
}
