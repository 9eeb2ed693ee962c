package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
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
	// control is set in one that has also learnt from a control run, and widened holds those by their delays.
	control *control
	widened map[time.Duration]*baseline
}

// control is a clean run that waits for as long as a fault delayed another, before the user acts and again at rest,
// and then has its controllers restarted.
type control struct {
	delay             time.Duration
	waited, restarted [2]endstate.State
}

// cleanTwin is a job without the faults of the core vocabulary, but for those of every run.
func cleanTwin(job Job, s *scope) Job {
	twin := Job{Scenario: job.Scenario, Seed: job.Seed, Defects: job.Defects, Trace: job.Trace}
	twin.Scenario.Steps = nil
	for i, step := range job.Scenario.Steps {
		if b := s.bindings[i]; !b.fault || b.pattern == keptFaultPattern {
			twin.Scenario.Steps = append(twin.Scenario.Steps, step)
		}
	}
	return twin
}

// teacher is a clean twin whose end state is for a baseline.
func teacher(job Job, s *scope, learnt *baseline) Job {
	twin := cleanTwin(job, s)
	twin.Seed, twin.Trace, twin.Quiet, twin.learn = 1, false, true, learnt
	return twin
}

// baseline learns, once for all the faulty variants of a scenario, how its clean runs end.
func (r *Runner) baseline(ctx context.Context, job Job, s *scope) (*baseline, error) {
	learnt := &baseline{widened: map[time.Duration]*baseline{}}
	twin := teacher(job, s, learnt)
	key := twin.Scenario.File + strings.Join(twin.Defects, ",") + string(twin.Scenario.Gherkin())
	if known := r.baselines[key]; known != nil {
		return known, nil
	}
	var took []time.Duration
	for seed := range uint64(cleanRuns) {
		twin.Seed = seed + 1
		outcome := r.runOnce(ctx, twin, s)
		if failure := outcome.Result.Failure; failure != nil {
			failure.Message = fmt.Sprintf("it does not pass even without faults (seed %d): %s", twin.Seed, failure.Message)
			if !job.Trial && len(twin.Scenario.Steps) < len(job.Scenario.Steps) {
				failure.Message += fmt.Sprintf("; if its goals need one of its faults, write %q before that", InEveryRun)
			}
			return nil, failure
		}
		learnt.states, took = append(learnt.states, outcome.endState), append(took, outcome.clock())
	}
	// Whatever the user's own retry changes may differ too.
	if slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.pattern == retryPattern }) {
		twin.forceRetry = true
		if outcome := r.runOnce(ctx, twin, s); outcome.Result.Verdict == result.Passed {
			learnt.states = append(learnt.states, outcome.endState)
		}
	}
	if r.baselines == nil {
		r.baselines = map[string]*baseline{}
	}
	learnt.Baseline, learnt.took, r.baselines[key] = endstate.Learn(learnt.states), slices.Min(took), learnt
	return learnt, nil
}

func (o Outcome) clock() time.Duration {
	return time.Duration(o.Result.ClockSeconds * float64(time.Second))
}

// runCompared runs a job. If it ends unlike the clean runs, and time and restarts alone change something, it runs
// again with a baseline that allows for that.
func (r *Runner) runCompared(ctx context.Context, job *Job, s *scope) Outcome {
	outcome := r.runOnce(ctx, *job, s)
	failure := outcome.Result.Failure
	if job.baseline == nil || failure == nil || failure.Wanted != SameEndState && failure.Wanted != NoMoreLeft || ctx.Err() != nil {
		return outcome
	}
	// Delays are rounded up, so that a few control runs serve a whole search.
	delay := 4 * time.Second
	for delay < min(outcome.clock()-job.baseline.took, maxDuration/2) {
		delay *= 2
	}
	wider := r.widen(ctx, *job, s, delay)
	if wider.Equal(job.baseline.Baseline) {
		return outcome
	}
	job.baseline = wider
	again := r.runOnce(ctx, *job, s)
	again.Leaked = again.Leaked || outcome.Leaked
	return again
}

// widen returns the job's baseline with what a control run teaches. One that fails teaches nothing.
func (r *Runner) widen(ctx context.Context, job Job, s *scope, delay time.Duration) *baseline {
	narrow := job.baseline
	if known := narrow.widened[delay]; known != nil {
		return known
	}
	c := &control{delay: delay}
	wider := &baseline{control: c}
	wider.secrets.AddAll(&narrow.secrets)
	twin := teacher(job, s, wider)
	if at := slices.IndexFunc(twin.Scenario.Steps, func(step feature.Step) bool { return step.Keyword == "When" }); at >= 0 {
		twin.Scenario.Steps = slices.Insert(twin.Scenario.Steps, at, feature.Step{Keyword: "When", Text: "I wait " + delay.String()})
	}
	if r.runOnce(ctx, twin, s).Result.Failure != nil {
		wider = narrow
	} else {
		wider.Baseline = endstate.Learn(slices.Concat(narrow.states, c.waited[:]))
		wider.Restarted(c.waited[1], c.restarted[0], c.restarted[1])
	}
	if ctx.Err() == nil {
		narrow.widened[delay] = wider
	}
	return wider
}

// settledState is the end state of a clean run, once its last writes are in.
func (w *World) settledState() (endstate.State, error) {
	if w.job.forceRetry {
		if err := w.runRetry(); err != nil {
			return nil, err
		}
		if err := w.within(w.allGoals()); err != nil {
			return nil, err
		}
	}
	if c := w.job.learn.control; c != nil {
		return nil, w.runControl(c)
	}
	return w.stateAfter(w.settleTime())
}

func (w *World) runControl(c *control) (err error) {
	for i := range c.waited {
		if c.waited[i], err = w.stateAfter(max(c.delay/2, w.settleTime())); err != nil {
			return err
		}
	}
	for i := range c.restarted {
		for _, p := range w.processes {
			if !p.OneShot && p.Running() {
				p.Kill(process.RestartDelay)
			}
		}
		if c.restarted[i], err = w.stateAfter(process.RestartDelay + w.settleTime()); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) stateAfter(d time.Duration) (endstate.State, error) {
	if _, err := w.Wait(d, nil); err != nil {
		return nil, err
	}
	w.endState() // follows every kind, so that the second look sees one moment
	w.refresh()
	return w.endState(), w.failed()
}
