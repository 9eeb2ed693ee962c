package oracle

import (
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

// unevaluatedInvariant finds an invariant that never had anything to judge.
func unevaluatedInvariant(w *world.World) Oracle {
	return Oracle{Verdict: w.Judge.Invariants.Unevaluated}
}

// noAssertion finds a scenario that states nothing.
func noAssertion(w *world.World) Oracle {
	return Oracle{Verdict: func() *result.Failure {
		if w.Judge.Asserted || w.Judge.Invariants.Any() {
			return nil
		}
		return result.Errorf(result.CheckUntested,
			`the scenario asserts nothing, so it cannot pass; end it with a Then, such as: within 1m Pod "db-0" exists`).At(w.Step.Line)
	}}
}
