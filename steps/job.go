package steps

import (
	"slices"
	"strconv"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// Job is one run of one scenario. It crosses to worker processes as JSON.
type Job struct {
	Scenario feature.Scenario
	Seed     uint64
	Defects  []string `json:",omitempty"`
	// Trace asks for the trace of a run that passes too. Quiet asks for none, nor for the steps, even of one that fails.
	Trace, Quiet bool `json:",omitempty"`
	// Trial marks a run of a search, whose goals are known to hold without the faults that it added.
	Trial bool `json:",omitempty"`
	// Survey asks for what chaos needs to know of a run.
	Survey bool `json:",omitempty"`
	// Diagnose asks for more runs after a failure on the virtual clock: does it replay, and where does it leave a clean one?
	Diagnose bool `json:",omitempty"`
	// Cures asks what would free a stuck goal.
	Cures bool `json:",omitempty"`
	// Keep and LogDir are for the clusters of a failed run.
	Keep   bool   `json:",omitempty"`
	LogDir string `json:",omitempty"`
	// Plan is set by Select, for its caller.
	Plan Plan `json:"-"`

	baseline *baseline
	// learn asks for the end state, for that baseline, and forceRetry for the user's retry before it.
	learn      *baseline
	forceRetry bool
}

// newJob applies a scenario's @seed and @defect tags. A seed that the user chose wins over the tag's.
func newJob(scenario feature.Scenario, s Selection) Job {
	job := Job{Scenario: scenario, Seed: s.Seed, Defects: slices.Concat(s.Defects, scenario.TagValues("@defect:"))}
	slices.Sort(job.Defects)
	job.Defects = slices.Compact(job.Defects)
	if pinned := scenario.TagValues("@seed:"); len(pinned) > 0 && !s.SeedChosen {
		job.Seed, _ = strconv.ParseUint(pinned[len(pinned)-1], 10, 64) // Check reports a bad one
	}
	return job
}

// Result is the job's result before it has run.
func (j Job) Result(backend string) result.Scenario {
	s := j.Scenario
	return result.Scenario{
		File: s.File, Line: s.Line, Feature: s.Feature, Name: s.Name, Tags: append([]string{}, s.Tags...),
		Backend: backend, Seed: j.Seed, Defects: j.Defects,
	}
}

// Outcome is what a Job gave. Its secrets are redacted.
type Outcome struct {
	Result result.Scenario
	Trace  trace.File
	// StepsPassed counts the steps before the one that failed.
	StepsPassed int `json:",omitempty"`
	// Moves holds a hash of each pair of successive requests, by which chaos tells that a run did something new.
	Moves []uint32 `json:",omitempty"`
	// Survey is set if the job asked for it.
	Survey *Survey `json:",omitempty"`
	// Leaked says that goroutines outlived the run, so that its worker had better be replaced.
	Leaked bool `json:",omitempty"`

	endState endstate.State
}

// Survey is what a run has that a fault could hit, beside its requests.
type Survey struct {
	Targets []Target
	// Controllers can be killed and come back; Programs can be killed.
	Controllers, Programs []string
	// Fields are those in which a mistake can be undone.
	Fields []Field
}

// Fail gives the outcome the verdict of an error.
func (o *Outcome) Fail(err error) {
	o.Result.Failure = result.FailureOf(err)
	o.Result.Verdict = o.Result.Failure.Check.Verdict()
}
