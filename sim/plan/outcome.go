package plan

import (
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// Outcome is what a run gave. Its secrets are redacted, and it crosses from worker processes as JSON.
type Outcome struct {
	Result result.Scenario
	Trace  trace.File
	// StepsPassed counts the steps before the one that failed.
	StepsPassed int `json:",omitempty"`
	// Fired lists the indexes of the steps whose faults fired.
	Fired []int `json:",omitempty"`
	// Moves holds a hash of each pair of successive requests, by which a search tells that a run did something new.
	Moves []uint32 `json:",omitempty"`
	// Inventory is set for a survey.
	Inventory *Inventory `json:",omitempty"`
	// Leaked says that goroutines outlived the run, so that its worker had better be replaced.
	Leaked bool `json:",omitempty"`
}

// Fail gives the outcome the verdict of an error.
func (o *Outcome) Fail(err error) {
	o.Result.Failure = result.FailureOf(err)
	o.Result.Verdict = o.Result.Failure.Check.Verdict()
}

// Inventory is what a run has that a fault could hit, beside its requests.
type Inventory struct {
	Targets []world.Target
	// Controllers can be killed and come back; Programs can be killed.
	Controllers, Programs []string
	// Fields are those in which a mistake can be undone.
	Fields []world.Field
}

// InventoryOf describes a world at its end.
func InventoryOf(w *world.World) *Inventory {
	inventory := &Inventory{Targets: w.Targets.All, Fields: w.Mistakes.Supplied()}
	for _, p := range w.Controllers.All {
		if p.OneShot {
			inventory.Programs = append(inventory.Programs, p.Name)
		} else {
			inventory.Controllers = append(inventory.Controllers, p.Name)
		}
	}
	return inventory
}
