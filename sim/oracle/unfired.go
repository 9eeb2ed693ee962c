package oracle

import (
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

// unfiredFault finds a fault that the scenario asked for, and that nothing met.
func unfiredFault(w *world.World) Oracle {
	return Oracle{Verdict: func() *result.Failure {
		for _, fault := range w.Wire.Records() {
			if fault.Fired == 0 {
				return result.Errorf(result.CheckUnfired, "this fault never fired, so the scenario proves nothing about it: %s; "+
					"check its controller, verb, kind and name against the trace, and arm it before the step that should meet it", fault.Text).At(fault.Line)
			}
		}
		return nil
	}}
}

// UnlessUnfired takes the blame for an unmet goal off the controller, where the goal may have needed a fault that never came.
func UnlessUnfired(w *world.World, err error) error {
	failure, unfired := result.FailureOf(err), unfiredFault(w).Verdict()
	if unfired == nil || !failure.Check.IsUnmetGoal() {
		return err
	}
	unfired.Message += ". Without it, a goal was missed: " + failure.Message
	return unfired
}
