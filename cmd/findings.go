package cmd

import (
	"fmt"
	"path/filepath"
	"sync"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/internal/repro"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// observer saves what a chaos search comes upon as it comes, so that a killed search loses nothing.
type observer struct {
	*output
	// events are those of each reproduction that is yet to be shown, by its path.
	mu     sync.Mutex
	events map[string][]trace.Event
}

func newObserver(o *output) *observer {
	return &observer{output: o, events: map[string][]trace.Event{}}
}

func (o *observer) Clean(job runner.Job, outcome plan.Outcome) { o.add(job, outcome) }

func (o *observer) Progress(line string) { o.console.Progress(line) }

func (o *observer) Sighted(f result.Finding) {
	o.console.Line(fmt.Sprintf("Found %s (%s): %s", f.ID, f.Rank, f.Cause))
}

func (o *observer) Reproduce(job runner.Job, name string, failure *result.Failure, scenario string) result.Scenario {
	comment := fmt.Sprintf("Found by chaos, from %q. It fails the check %s until the bug is fixed.", scenario, failure.Check)
	job, err := repro.AsSaved(job, comment)
	o.must(err)
	full := o.inFull(job)
	full.Cures, full.Diagnose = true, full.Diagnose && !o.report.Chaos.Budgeted // a search on a budget has better uses for those runs
	outcome := o.workers.Run(o.ctx, full)
	if outcome.Result.Verdict != result.Failed {
		outcome = plan.Outcome{Result: job.Result(o.backend)}
		outcome.Fail(failure)
		outcome.Result.Failure.Line = 0
		outcome.Result.Notes = []string{"the last run of this reproduction did not fail, or was cut short, so there is no trace"}
	}
	o.store(job, &outcome, name, comment)
	o.mu.Lock()
	defer o.mu.Unlock()
	outcome.Result.File, o.events[outcome.Result.Repro] = filepath.Join(o.out, outcome.Result.Repro), outcome.Trace.Events
	return outcome.Result
}

func (o *observer) Found(f result.Finding) {
	o.checkpoint()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.console.Finding(f, o.events[f.Repro])
	delete(o.events, f.Repro)
}

func (o *observer) Broke(job runner.Job, outcome plan.Outcome) result.Scenario {
	o.store(job, &outcome, "broken")
	o.console.Scenario(outcome.Result, nil)
	return outcome.Result
}

func (o *observer) Confirmed(f result.Finding, run result.Scenario) {
	o.checkpoint()
	line := fmt.Sprintf("On %s, %s: %s", run.Backend, f.Repro, run.Verdict)
	if run.Failure != nil {
		line += ": " + run.Failure.Message
	}
	o.console.Line(line)
}
