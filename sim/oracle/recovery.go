package oracle

import (
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
)

var recoveryKinds = []plan.Kind{{
	Topic: topic, Role: plan.Setting, Action: Retry{}, Sentence: `when it stops and waits, its user does this:`, Example: `when it stops and waits, its user does this:`,
	Doc: "The doc string holds steps. If a goal times out after a fault has fired, they run, and the goal gets its time again. " +
		"They must be harmless when nothing is wrong.",
}, {
	Topic: topic, Role: plan.Setting, Action: Grace{}, Sentence: `deadlines start {for:duration} after the last fault stops`,
	Example: `deadlines start 20m after the last fault stops`,
	Doc:     "Allows for back-off. Once a fault has fired, every Then waits that long before its own time starts to count.",
}, {
	Topic: topic, Role: plan.Assertion, Action: Recovers{}, Sentence: `it recovers, and stays recovered for {for:duration}`,
	Example: `it recovers, and stays recovered for 5m`,
	Doc:     "Once the faults have stopped, all the goals since the last When hold together, and go on holding (checks converges and stays-recovered).",
}}

// Demands are the steps that a search puts before and after a scenario.
func Demands(grace, stay time.Duration) (before, after []plan.Step) {
	before = []plan.Step{{Keyword: plan.Given, Role: plan.Setting, Action: Grace{grace}}}
	for _, action := range []plan.Action{Recovers{stay}, NoLeftovers{BeyondCleanRuns: true}, SameEndState{}} {
		after = append(after, plan.Step{Keyword: plan.Then, Role: plan.Assertion, Action: action})
	}
	return before, after
}

// Retry declares what the user does when the system stops and waits.
type Retry struct {
	Block ref.Block
	// Steps are those of the block, once it has been read.
	Steps []plan.Step
}

// Do implements plan.Action.
func (a Retry) Do(w *world.World) error {
	w.Judge.Goals.OnStall(func() error { return plan.Perform(w, a.Steps) })
	return nil
}

// Grace gives controllers time after the last fault.
type Grace struct{ For time.Duration }

// Do implements plan.Action.
func (a Grace) Do(w *world.World) error {
	w.Deadlines.Grace = a.For
	return nil
}

// Recovers demands that the last goals hold together, for a time on end.
type Recovers struct{ For time.Duration }

// Do implements plan.Action.
func (a Recovers) Do(w *world.World) error {
	return w.Judge.Goals.RecoversAndStays(w.Judge.Goals.All(), a.For)
}
