package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/fault"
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
	pasts  []endstate.Past
	took   time.Duration
	// key is the same for all the faulty variants of a scenario, and runs counts the seeds that have been run.
	key  string
	runs int
	// widened holds the baselines that have also learnt from a control run, by its delay.
	widened map[time.Duration]*baseline
}

// teacher is a run without faults that calls learn once it is at rest.
func (a attempt) teacher(l *lesson, learn func(*world.World) error) attempt {
	twin := a.withoutFaults(func(w *world.World) error {
		defer l.Secrets.AddAll(&w.Trace.Secrets)
		return learn(w)
	})
	twin.job.Seed, twin.job.Trace, twin.job.Quiet = 1, false, true
	twin.steps = slices.DeleteFunc(twin.steps, oracle.IsForFaults)
	return twin
}

// noteEnd learns how a run ends.
func (l *lesson) noteEnd(w *world.World) error {
	oracle.PastOf(w) // follows its kinds
	state, err := oracle.EndStateAfter(w, w.Rest.LastWrites())
	if err == nil {
		l.States, l.Past = []endstate.State{state}, oracle.PastOf(w)
	}
	return err
}

func (b *baseline) add(l *lesson) {
	if b.secrets.AddAll(&l.Secrets); len(l.States) > 0 {
		b.states, b.pasts = append(b.states, l.States...), append(b.pasts, l.Past)
	}
}

// maxBaselines keeps a worker's memory flat, however many lives a search tries.
const maxBaselines = 256

// learnBaseline learns from at least so many runs, once for all the faulty variants of a scenario, how its clean runs end.
// If one fails, it says how many of the scenario's steps come before that failure.
func (a attempt) learnBaseline(ctx context.Context, runs int) (learnt *baseline, passed int, err error) {
	scenario := a.teacher(nil, nil).scenario().Unmarked()
	scenario.Name = ""
	key := a.job.Scenario.File + strings.Join(a.job.Defects, ",") + string(scenario.Gherkin())
	learnt = &baseline{key: key, widened: map[time.Duration]*baseline{}, took: run.Forever}
	if known := a.runner.baselines[key]; known != nil && known.runs >= runs {
		return known, 0, nil
	} else if known != nil {
		learnt.states, learnt.pasts, learnt.took, learnt.runs = slices.Clone(known.states), slices.Clone(known.pasts), known.took, known.runs
		learnt.secrets.AddAll(&known.secrets)
	}
	var keys []string
	for i := learnt.runs; i < runs; i++ {
		keys = append(keys, fmt.Sprintln(key, "seed", i+1))
	}
	lessons, err := a.shelf().lessons(ctx, keys, func(i int, l *lesson) error {
		twin := a.teacher(l, l.noteEnd)
		twin.job.Seed = uint64(learnt.runs + i + 1)
		outcome := twin.run(ctx)
		failure := outcome.Result.Failure
		if l.Took = clockTime(outcome); failure == nil {
			return nil
		}
		failure.Message = fmt.Sprintf("it does not pass even without faults (seed %d): %s", twin.job.Seed, failure.Message)
		if !a.job.Trial && slices.ContainsFunc(a.steps, fault.IsLeftOut) {
			failure.Message += `; if its goals need one of its faults, write "in every run, " before that`
		}
		passed = twin.steps[min(outcome.StepsPassed, len(twin.steps)-1)].Own - 1
		return failure
	})
	if err != nil {
		return nil, passed, err
	}
	for _, l := range lessons {
		learnt.add(l)
		learnt.runs, learnt.took = learnt.runs+1, min(learnt.took, l.Took)
	}
	// Whatever the user's own retry changes may differ too. A run in which it fails teaches nothing.
	if runs == cleanRuns && slices.ContainsFunc(a.steps, func(step plan.Step) bool { return len(plan.Find[oracle.Retry](step.Action)) > 0 }) {
		lessons, _ := a.shelf().lessons(ctx, []string{key + "retried"}, func(_ int, l *lesson) error {
			retried := a.teacher(l, func(w *world.World) error {
				if err := w.Judge.Goals.Retry(); err != nil {
					return err
				}
				if err := w.Judge.Goals.Await(w.Judge.Goals.All()); err != nil {
					return err
				}
				return l.noteEnd(w)
			})
			retried.job.Seed = cleanRuns
			return errorOf(retried.run(ctx))
		})
		for _, l := range lessons {
			learnt.add(l)
		}
	}
	if a.runner.baselines == nil || len(a.runner.baselines) >= maxBaselines {
		a.runner.baselines = map[string]*baseline{}
	}
	learnt.Baseline, a.runner.baselines[key] = endstate.Learn(learnt.states), learnt
	learnt.Pasts = learnt.pasts
	return learnt, 0, nil
}

// runLearning runs a job that compares with clean runs. More of those only allow more, so a search begins with one, and
// learns from the rest when that shows a difference.
func (a *attempt) runLearning(ctx context.Context) plan.Outcome {
	unclean := func(passed int, err error) plan.Outcome {
		outcome := a.job.Ended(a.runner.Backend.Traits().Name, passed, err)
		outcome.Unclean = true
		return outcome
	}
	runs := cleanRuns
	if a.job.Trial && a.shelf() == "" { // workers that share them make all three in the time of one
		runs = 1
	}
	first, passed, err := a.learnBaseline(ctx, runs)
	if err != nil {
		return unclean(passed, err)
	}
	a.baseline = first
	outcome := a.run(ctx)
	failure := outcome.Result.Failure
	if failure == nil || ctx.Err() != nil || !failure.Check.Compares() && !failure.Check.IsUnmetGoal() {
		return outcome
	}
	if a.baseline, passed, err = a.learnBaseline(ctx, cleanRuns); err != nil {
		return unclean(passed, err)
	}
	if a.baseline != first && (failure.Check == result.CheckHistory || !a.baseline.Equal(first.Baseline)) {
		again := a.run(ctx)
		again.Leaked = again.Leaked || outcome.Leaked
		// No baseline makes up for a goal that was missed, however seldom.
		if outcome.Leaked = again.Leaked; failure.Check.Compares() || again.Result.Verdict != result.Passed {
			outcome = again
		}
	}
	return a.allowForTime(ctx, outcome)
}

func errorOf(o plan.Outcome) error {
	if o.Result.Failure == nil {
		return nil
	}
	return o.Result.Failure
}

func clockTime(o plan.Outcome) time.Duration {
	return time.Duration(o.Result.ClockSeconds * float64(time.Second))
}

// allowForTime takes a run that has ended. If that is unlike the clean runs, and time and restarts alone change something,
// it runs again with a baseline that allows for that.
func (a *attempt) allowForTime(ctx context.Context, outcome plan.Outcome) plan.Outcome {
	failure := outcome.Result.Failure
	if failure == nil || ctx.Err() != nil || !failure.Check.Compares() ||
		!oracle.Compares(a.steps[min(outcome.StepsPassed, len(a.steps)-1)].Action) {
		return outcome
	}
	// Delays are rounded up, so that a few control runs serve a whole search.
	delay := 4 * time.Second
	for delay < min(clockTime(outcome)-a.baseline.took, run.MaxDuration/2) {
		delay *= 2
	}
	wider := a.widen(ctx, delay)
	if wider.Equal(a.baseline.Baseline) && failure.Check != result.CheckHistory {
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
	narrow := a.baseline
	if known := narrow.widened[delay]; known != nil {
		return known
	}
	wider := narrow
	lessons, _ := a.shelf().lessons(ctx, []string{fmt.Sprintln(narrow.key, "control", delay)}, func(_ int, l *lesson) error {
		return errorOf(a.control(l, delay).run(ctx))
	})
	for _, l := range lessons {
		waited, restarted := l.States[:2], l.States[2:]
		wider = &baseline{Baseline: endstate.Learn(slices.Concat(narrow.states, waited))}
		wider.secrets.AddAll(&narrow.secrets)
		wider.secrets.AddAll(&l.Secrets)
		wider.Restarted(waited[1], restarted[0], restarted[1])
		wider.Pasts = append(slices.Clone(narrow.Pasts), l.Past)
	}
	if ctx.Err() == nil {
		narrow.widened[delay] = wider
	}
	return wider
}

// control is that run. Its lesson has the states after each of two waits, and then after each of two restarts.
func (a attempt) control(l *lesson, delay time.Duration) attempt {
	l.States = make([]endstate.State, 4)
	waited, restarted := l.States[:2], l.States[2:]
	control := a.teacher(l, func(w *world.World) (err error) {
		for i := 0; i < len(waited) && err == nil; i++ {
			oracle.PastOf(w) // follows its kinds
			waited[i], err = oracle.EndStateAfter(w, max(delay/2, w.Rest.LastWrites()))
		}
		l.Past = oracle.PastOf(w)
		for i := 0; i < len(restarted) && err == nil; i++ {
			w.Controllers.KillAll()
			restarted[i], err = oracle.EndStateAfter(w, process.RestartDelay+w.Rest.LastWrites())
		}
		return err
	})
	if at, wait := plan.FirstWhen(control.steps), (change.Wait{For: delay}); at >= 0 {
		control.steps = slices.Insert(control.steps, at, plan.Step{Action: wait, Role: plan.Pause, Keyword: plan.When, Text: a.runner.Vocabulary.Print(wait)})
	}
	return control
}
