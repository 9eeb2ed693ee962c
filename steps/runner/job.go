package runner

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/search"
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
	// Survey asks for what a search needs to know of a run.
	Survey bool `json:",omitempty"`
	// Learn asks how the run has left its objects.
	Learn bool `json:",omitempty"`
	// Cover asks which code a main reaches, and ListBlocks what code it has.
	Cover, ListBlocks bool `json:",omitempty"`
	// Diagnose asks for more runs after a failure on the virtual clock: does it replay, and where does it leave a clean one?
	Diagnose bool `json:",omitempty"`
	// Cures asks what would free a stuck goal.
	Cures bool `json:",omitempty"`
	// Keep and LogDir are for the clusters of a failed run.
	Keep   bool   `json:",omitempty"`
	LogDir string `json:",omitempty"`
	// Checked is set by Select, for its caller.
	Checked Checked `json:"-"`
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

// Ended is the outcome of a job that an error has ended from outside, or kept from starting.
func (j Job) Ended(backend string, stepsPassed int, err error) plan.Outcome {
	outcome := plan.Outcome{Result: j.Result(backend), StepsPassed: stepsPassed}
	outcome.Fail(err)
	j.allowForKnownBug(&outcome)
	return outcome
}

// Starts makes selected jobs the starting points of a search, whose plans run as the scenarios that they print.
func (r *Runner) Starts(jobs []Job) (starts []search.Start[Job]) {
	for _, base := range jobs {
		starts = append(starts, search.Start[Job]{
			Name: base.Scenario.Name, Plan: plan.Plan{Steps: base.Checked.Steps, Seed: base.Seed}, VirtualTime: base.Checked.VirtualTime,
			Setting: fmt.Sprint(filepath.Dir(base.Scenario.File), base.Defects),
			Job: func(p plan.Plan, name string, purpose search.Purpose) Job {
				job, surveyed := base, purpose == search.Clean || purpose == search.Probe
				job.Scenario, job.Seed, job.Trial = r.Vocabulary.Write(base.Scenario, p.Steps), p.Seed, true
				job.Scenario.Name, job.Trace, job.Survey, job.Diagnose, job.Quiet = name, surveyed, surveyed, purpose == search.Clean, purpose == search.Trial
				return job
			},
		})
	}
	return starts
}
