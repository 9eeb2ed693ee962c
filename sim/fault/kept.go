package fault

import (
	"slices"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
)

const inEveryRun = "in every run, "

var keptKinds = []plan.Kind{{
	Topic: "Recovery and its checks", Action: Kept{}, Sentence: inEveryRun + `{fault}`, Example: `in every run, pods with image "db:2" crash on start`,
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

// KeepAll marks a scenario's own faults, so that clean runs keep them. They keep the user's words too.
func KeepAll(steps []plan.Step) []plan.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if !IsLeftOut(step) {
			continue
		}
		if steps[i].Action = (Kept{step.Action}); step.Text != "" {
			steps[i].Text = inEveryRun + step.Text
		}
	}
	return steps
}
