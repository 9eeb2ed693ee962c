package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// cleanRuns is how many runs a baseline is learnt from. Their seeds are fixed, so that every worker learns the same.
const cleanRuns = 3

// baseline is how clean runs end. A difference from it quotes their values, so their secrets go with it.
type baseline struct {
	*endstate.Baseline
	secrets trace.Secrets
	// states are the ends of the clean runs, the shortest of which took this long.
	states []endstate.State
	took   time.Duration
	// widened holds the baselines that have also learnt from a control run, by its delay.
	widened map[time.Duration]*baseline
}

// teacher is a run without faults that calls learn once it is at rest.
func (a attempt) teacher(learnt *baseline, learn func(*world.World) error) attempt {
	twin := a.withoutFaults(func(w *world.World) error {
		defer learnt.secrets.AddAll(&w.Trace.Secrets)
		return learn(w)
	})
	twin.job.Seed, twin.job.Trace, twin.job.Quiet = 1, false, true
	return twin
}

// learnBaseline learns, once for all the faulty variants of a scenario, how its clean runs end. If one fails, it says
// how many of the scenario's steps come before that failure.
func (a attempt) learnBaseline(ctx context.Context) (learnt *baseline, passed int, err error) {
	learnt = &baseline{widened: map[time.Duration]*baseline{}}
	noteEnd := func(w *world.World) error {
		state, err := oracle.EndStateAfter(w, w.Rest.LastWrites())
		if err == nil {
			learnt.states = append(learnt.states, state)
		}
		return err
	}
	twin := a.teacher(learnt, noteEnd)
	key := a.job.Scenario.File + strings.Join(a.job.Defects, ",") + string(twin.scenario().Gherkin())
	if known := a.runner.baselines[key]; known != nil {
		return known, 0, nil
	}
	var took []time.Duration
	for seed := range uint64(cleanRuns) {
		twin.job.Seed = seed + 1
		outcome := twin.run(ctx)
		if failure := outcome.Result.Failure; failure != nil {
			failure.Message = fmt.Sprintf("it does not pass even without faults (seed %d): %s", twin.job.Seed, failure.Message)
			if !a.job.Trial && len(twin.steps) < len(a.steps) {
				failure.Message += `; if its goals need one of its faults, write "in every run, " before that`
			}
			return nil, twin.steps[min(outcome.StepsPassed, len(twin.steps)-1)].Own - 1, failure
		}
		took = append(took, clockTime(outcome))
	}
	// Whatever the user's own retry changes may differ too. A run in which it fails teaches nothing.
	if slices.ContainsFunc(a.steps, func(step plan.Step) bool { return len(plan.Find[oracle.Retry](step.Action)) > 0 }) {
		retried := a.teacher(learnt, func(w *world.World) error {
			if err := w.Judge.Goals.Retry(); err != nil {
				return err
			}
			if err := w.Judge.Goals.Await(w.Judge.Goals.All()); err != nil {
				return err
			}
			return noteEnd(w)
		})
		retried.job.Seed = cleanRuns
		retried.run(ctx)
	}
	if a.runner.baselines == nil {
		a.runner.baselines = map[string]*baseline{}
	}
	learnt.Baseline, learnt.took, a.runner.baselines[key] = endstate.Learn(learnt.states), slices.Min(took), learnt
	return learnt, 0, nil
}

func clockTime(o plan.Outcome) time.Duration {
	return time.Duration(o.Result.ClockSeconds * float64(time.Second))
}

// runCompared runs the attempt. If it ends unlike the clean runs, and time and restarts alone change something, it
// runs again with a baseline that allows for that.
func (a *attempt) runCompared(ctx context.Context) plan.Outcome {
	outcome := a.run(ctx)
	failure := outcome.Result.Failure
	if a.baseline == nil || failure == nil || ctx.Err() != nil || (failure.Check != result.CheckEndState && failure.Check != result.CheckLeftovers) ||
		!oracle.Compares(a.steps[min(outcome.StepsPassed, len(a.steps)-1)].Action) {
		return outcome
	}
	// Delays are rounded up, so that a few control runs serve a whole search.
	delay := 4 * time.Second
	for delay < min(clockTime(outcome)-a.baseline.took, run.MaxDuration/2) {
		delay *= 2
	}
	wider := a.widen(ctx, delay)
	if wider.Equal(a.baseline.Baseline) {
		return outcome
	}
	a.baseline = wider
	again := a.run(ctx)
	again.Leaked = again.Leaked || outcome.Leaked
	return again
}

// widen returns the baseline with what a control run teaches: a clean run that waits for as long as a fault delayed
// another, before the user acts and again at rest, and then has its controllers restarted. One that fails teaches nothing.
func (a attempt) widen(ctx context.Context, delay time.Duration) *baseline {
	narrow, wider := a.baseline, &baseline{}
	if known := narrow.widened[delay]; known != nil {
		return known
	}
	wider.secrets.AddAll(&narrow.secrets)
	var waited, restarted [2]endstate.State
	control := a.teacher(wider, func(w *world.World) (err error) {
		for i := 0; i < len(waited) && err == nil; i++ {
			waited[i], err = oracle.EndStateAfter(w, max(delay/2, w.Rest.LastWrites()))
		}
		for i := 0; i < len(restarted) && err == nil; i++ {
			w.Controllers.KillAll()
			restarted[i], err = oracle.EndStateAfter(w, process.RestartDelay+w.Rest.LastWrites())
		}
		return err
	})
	if at, wait := plan.FirstWhen(control.steps), (change.Wait{For: delay}); at >= 0 {
		control.steps = slices.Insert(control.steps, at, plan.Step{Action: wait, Role: plan.Pause, Keyword: plan.When, Text: a.runner.Vocabulary.Print(wait)})
	}
	if control.run(ctx).Result.Failure != nil {
		wider = narrow
	} else {
		wider.Baseline = endstate.Learn(slices.Concat(narrow.states, waited[:]))
		wider.Restarted(waited[1], restarted[0], restarted[1])
	}
	if ctx.Err() == nil {
		narrow.widened[delay] = wider
	}
	return wider
}
