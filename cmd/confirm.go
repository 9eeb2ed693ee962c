package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/internal/worker"
	"github.com/righting-harness/righting/reports"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/search"
	"github.com/righting-harness/righting/steps/runner"
)

func checkConfirm(backend string) error {
	if backend != "" && !slices.Contains(backendNames[1:], backend) {
		return fmt.Errorf("--confirm is %q; choose envtest or kind", backend)
	}
	return nil
}

// confirmers returns the workers of a real backend, or nil if none is named.
func (a *app) confirmers(ctx context.Context, in *input, name string) (*worker.Pool, error) {
	if name == "" {
		return nil, nil
	}
	backend, err := a.backend(name, in.runner.Config)
	if err == nil {
		err = errors.Join(usable(ctx, backend), in.runner.Build(ctx, in.selected))
	}
	if err != nil {
		return nil, err
	}
	workers, err := in.newWorkers(backend.Traits(), worker.Settings{Backend: name, Config: in.runner.Config})
	workers.Say = reports.NewConsole(a.out).Line
	return workers, err
}

// confirm runs a scenario that has failed on another backend, and notes beside its verdict how it fared there.
func (o *output) confirm(workers *worker.Pool, job runner.Job, outcome *plan.Outcome) {
	first := &outcome.Result
	if workers == nil || first.Verdict != result.Failed {
		return
	}
	o.console.Progress("confirming " + job.Scenario.Name)
	job.Quiet, job.Cures, job.Diagnose = true, false, false
	job.Scenario = o.runner.Vocabulary.Write(job.Scenario, search.ForRealClock(job.Checked.Steps))
	again := workers.Run(o.ctx, job).Result
	note := "not confirmed on " + again.Backend + ", where it passes"
	switch f := again.Failure; {
	case o.ctx.Err() != nil:
		return
	case again.Verdict == result.Failed && f.Check == first.Failure.Check && (f.Line == first.Failure.Line || f.Check != result.CheckStep):
		note = "confirmed on " + again.Backend + ": it fails the same way"
	case f != nil:
		note = fmt.Sprintf("not confirmed on %s, where it is %s for another reason: %s", again.Backend, again.Verdict, f.Message)
	}
	first.Notes = append(first.Notes, note)
}
