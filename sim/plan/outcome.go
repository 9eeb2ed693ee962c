package plan

import (
	"hash/crc32"
	"slices"

	"github.com/righting-harness/righting/sim/process"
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
	// Writes lists the sorts of write that controllers made.
	Writes []Write `json:",omitempty"`
	// Harm is what a failed run of a search has left wrong.
	Harm Harm `json:",omitzero"`
	// Unclean says that the failure is that of a run without faults, with which this one was to be compared.
	Unclean bool `json:",omitempty"`
	// Inventory is set for a survey.
	Inventory *Inventory `json:",omitempty"`
	// Coverage has that of each main, by its binary, and Ending is set for a job that learns.
	Coverage map[string]*process.Reached `json:",omitempty"`
	Ending   *Ending                     `json:",omitempty"`
	// Leaked says that goroutines outlived the run, so that its worker had better be replaced.
	Leaked bool `json:",omitempty"`
}

// Write is a hash of a write's actor, verb and kind, and one of its name.
type Write struct{ Sort, Name uint32 }

// WriteOf hashes a write.
func WriteOf(e trace.Event) Write {
	return Write{crc32.ChecksumIEEE([]byte(e.Actor + e.Verb + e.Kind + e.Subresource)), crc32.ChecksumIEEE([]byte(e.Name))}
}

// Harm says what is wrong in words that depend neither on the seed nor on the fault.
type Harm struct {
	// What is empty if nothing can be said beyond the failure itself.
	What string
	// Detail is the difference from clean runs that it stands for, with its names and values.
	Detail string
	Rank   result.Rank
	// Phased says that an object of the user's has a phase or a state, and Admitted names the kind of one that says it has failed.
	Phased   bool
	Admitted string
	// BesideGoal says that the goal which was missed is true, in a status that lags, and so does not show this harm.
	BesideGoal bool `json:",omitempty"`
}

// AddCoverage notes which code a run has reached. Each block counts as a move, so that new code guides a search as new
// requests do.
func (o *Outcome) AddCoverage(programs map[string]*process.Reached) {
	o.Coverage = programs
	for _, reached := range programs {
		for block := range slices.Chunk(reached.Run, process.BlockSize) {
			o.Moves = append(o.Moves, crc32.ChecksumIEEE(block))
		}
	}
	slices.Sort(o.Moves)
	o.Moves = slices.Compact(o.Moves)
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
	// Applied are the objects that steps apply, and Irreversible the paths in which a mistake cannot be undone.
	Applied      []world.Applied
	Irreversible []string
}

// InventoryOf describes a world at its end.
func InventoryOf(w *world.World) *Inventory {
	inventory := &Inventory{Targets: w.Targets.All, Fields: w.Mistakes.Supplied(), Applied: w.Mistakes.Applied, Irreversible: w.Mistakes.Irreversible}
	for _, p := range w.Controllers.All {
		if p.OneShot {
			inventory.Programs = append(inventory.Programs, p.Name)
		} else {
			inventory.Controllers = append(inventory.Controllers, p.Name)
		}
	}
	return inventory
}
