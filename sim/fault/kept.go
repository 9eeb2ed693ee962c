package fault

import (
	"slices"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
)

var keptKinds = []plan.Kind{{
	Topic: "Recovery and its checks", Action: Kept{}, Sentence: `in every run, {fault}`, Example: `in every run, pods with image "db:2" crash on start`,
	Doc: "A fault that is part of the scenario, so that the runs without faults keep it.",
}}

// Kept is a fault that clean runs have too.
type Kept struct{ Fault plan.Action }

// Do implements plan.Action.
func (a Kept) Do(w *world.World) error { return a.Fault.Do(w) }

// IsLeftOut reports whether a clean run leaves a step out.
func IsLeftOut(step plan.Step) bool {
	_, kept := step.Action.(Kept)
	return step.Role == plan.Fault && !kept
}

// KeepAll marks a scenario's own faults, so that clean runs keep them.
func KeepAll(steps []plan.Step) []plan.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if IsLeftOut(step) {
			steps[i].Action, steps[i].Text = Kept{step.Action}, ""
		}
	}
	return steps
}
