package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/checks"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// cleanRuns is how many runs a baseline is learnt from. Their seeds are fixed, so that every worker learns the same.
const cleanRuns = 3

// baseline is how clean runs end. A difference from it quotes their values, so their secrets go with it.
type baseline struct {
	*checks.Baseline
	secrets trace.Secrets
}

// cleanTwin is a job without the faults of the core vocabulary.
func cleanTwin(job Job, s *scope) Job {
	twin := Job{Scenario: job.Scenario, Seed: job.Seed, Defects: job.Defects, Trace: job.Trace}
	twin.Scenario.Steps = nil
	for i, step := range job.Scenario.Steps {
		if !s.bindings[i].fault {
			twin.Scenario.Steps = append(twin.Scenario.Steps, step)
		}
	}
	return twin
}

// baseline learns, once for all the faulty variants of a scenario, how its clean runs end.
func (r *Runner) baseline(ctx context.Context, job Job, s *scope) (*baseline, error) {
	twin := cleanTwin(job, s)
	twin.Trace, twin.Quiet = false, true
	key := twin.Scenario.File + strings.Join(twin.Defects, ",") + string(twin.Scenario.Gherkin())
	if known := r.baselines[key]; known != nil {
		return known, nil
	}
	learnt := &baseline{}
	twin.learn = learnt
	var states []checks.State
	for seed := range uint64(cleanRuns) {
		twin.Seed = seed + 1
		outcome := r.runOnce(ctx, twin, s)
		if failure := outcome.Result.Failure; failure != nil {
			failure.Message = fmt.Sprintf("it does not pass even without faults (seed %d): %s", twin.Seed, failure.Message)
			return nil, failure
		}
		states = append(states, outcome.endState)
	}
	// Whatever the user's own retry changes may differ too.
	if slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.pattern == retryPattern }) {
		twin.forceRetry = true
		if outcome := r.runOnce(ctx, twin, s); outcome.Result.Verdict == result.Passed {
			states = append(states, outcome.endState)
		}
	}
	if r.baselines == nil {
		r.baselines = map[string]*baseline{}
	}
	learnt.Baseline, r.baselines[key] = checks.Learn(states), learnt
	return learnt, nil
}

// settledState is the end state of a clean run, once its last writes are in.
func (w *World) settledState() (checks.State, error) {
	if w.job.forceRetry {
		if err := w.runRetry(); err != nil {
			return nil, err
		}
		if err := w.within(w.allGoals()); err != nil {
			return nil, err
		}
	}
	if _, err := w.Wait(w.settleTime(), nil); err != nil {
		return nil, err
	}
	w.endState() // follows every kind, so that the second look sees one moment
	w.refresh()
	return w.endState(), w.failed()
}
