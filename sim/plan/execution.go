package plan

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// Execution takes the steps of a plan in a world. For each step its caller calls Begin, does the action, and calls End;
// and then Conclude. Each returns the scenario's failure, if there now is one.
type Execution struct {
	// Results has one for each step.
	Results []result.Step
	// Passed counts the steps before the one that failed.
	Passed int

	world   *world.World
	steps   []Step
	follows [][]Follower
	// looksBack says that some step is Retrospective.
	looksBack bool
	began     time.Time
	waits     int
}

// NewExecution takes no step yet.
func NewExecution(w *world.World, steps []Step) *Execution {
	e := &Execution{world: w, steps: steps}
	for _, s := range steps {
		e.Results = append(e.Results, result.Step{Keyword: s.Keyword, Text: s.Text, Line: s.Line, Verdict: result.Skipped})
		e.looksBack = e.looksBack || len(Find[Retrospective](s.Action)) > 0
		e.follows = append(e.follows, Find[Follower](s.Action))
	}
	return e
}

// Current is the step that is under way, or that comes next.
func (e *Execution) Current() Step { return e.steps[e.Passed] }

// Begin does what must come before the next step, and starts it.
func (e *Execution) Begin() error {
	w := e.world
	if err := settle(w, Guard(e.prepare)); err != nil {
		e.blameEarlier(err)
		return err
	}
	e.began, e.waits = time.Now(), w.Waits
	begin(w, e.Current(), e.Passed)
	return nil
}

func (e *Execution) prepare() error {
	w, step := e.world, e.Current()
	if _, overlaps := step.Action.(Forecaster); !overlaps && step.Role != Pause {
		if err := w.Judge.Goals.Provisional.Confirm(); err != nil {
			return err
		}
	}
	endsSetUp := step.Keyword == When && e.Passed == FirstWhen(e.steps)
	if endsSetUp {
		w.Judge.Forecasts.Follow(nil)
		if err := w.Rest.AwaitSetUp(); err != nil {
			return err
		}
	}
	if step.Role.Disturbs() {
		if endsSetUp || e.Passed == 0 || !e.steps[e.Passed-1].Role.Disturbs() {
			if e.looksBack {
				w.View.Mark()
			}
			w.Judge.Forecasts.Follow(e.forecasts())
		}
		w.Judge.Forecasts.BeforeChange()
	}
	return nil
}

// forecasts are for the goals that come after this change, and any that are made right after it.
func (e *Execution) forecasts() (all []*judge.Forecast) {
	at := e.Passed
	for at < len(e.steps) && e.steps[at].Role.Disturbs() {
		at++
	}
	for ; at < len(e.steps) && !e.steps[at].Role.Disturbs(); at++ {
		if goal, waits := e.steps[at].Action.(Forecaster); waits {
			f := goal.Forecast(e.world)
			f.Step, all = at, append(all, f)
		}
	}
	return all
}

// End ends the current step, whose action returned err.
func (e *Execution) End(err error) error {
	w := e.world
	err = finish(w, err, func() {
		if e.Current().Role.Disturbs() {
			w.Rest.DisturbedAt = time.Now()
			w.Judge.Forecasts.AfterChange(w.Waits > e.waits)
		}
		w.View.MarkIsLast = w.View.MarkIsLast && e.Current().Role != Goal
	}, e.follow)
	r := &e.Results[e.Passed]
	if r.ClockSeconds = time.Since(e.began).Seconds(); err != nil {
		r.Verdict = result.FailureOf(err).Check.Verdict()
		return err
	}
	r.Verdict = result.Passed
	e.Passed++
	return nil
}

// follow starts to follow the kinds whose history a step needs, as soon as they exist. That may be an earlier step too,
// which has put off part of itself.
func (e *Execution) follow() {
	for at := range e.follows {
		e.follows[at] = slices.DeleteFunc(e.follows[at], func(f Follower) bool {
			kind := f.Follows()
			c, err := e.world.View.Cluster(kind.Cluster)
			if err != nil || e.world.Wire.AwayFor(c.Name) > 0 {
				return false
			}
			_, err = e.world.View.Table(kind.Cluster, kind.Kind) // the step itself will say if it never is there
			return err == nil
		})
	}
}

// Conclude lets a scenario whose steps have all passed come to rest, with its invariants and checks still on.
func (e *Execution) Conclude() error {
	err := settle(e.world, Guard(e.world.Judge.Goals.Provisional.Conclude))
	if err != nil && result.FailureOf(err).Check.IsUnmetGoal() {
		e.blameEarlier(err)
	}
	return err
}

// Revoke fails the step that has just passed.
func (e *Execution) Revoke(err error) error {
	if err = settle(e.world, err); err != nil {
		e.blameEarlier(err)
	}
	return err
}

// Excuse takes back the failure of a step, where the scenario allows it.
func (e *Execution) Excuse() {
	if e.Passed < len(e.Results) {
		e.Results[e.Passed].Verdict = result.Skipped
	}
}

// blameEarlier takes back the pass of an earlier step, whose goal or whose reconciles have failed since.
func (e *Execution) blameEarlier(err error) {
	failure := result.FailureOf(err)
	e.Passed = max(e.Passed-1, 0)
	if at := slices.IndexFunc(e.steps, func(s Step) bool { return s.Line == failure.Line }); at >= 0 && failure.Check.IsUnmetGoal() {
		e.Passed = at
	}
	e.Results[e.Passed].Verdict = failure.Check.Verdict()
}

// Perform takes steps inside the current one.
func Perform(w *world.World, steps []Step) error {
	for _, step := range steps {
		begin(w, step, w.Step.Index)
		if err := finish(w, Guard(func() error { return step.Action.Do(w) }), func() {}, func() {}); err != nil {
			return err
		}
	}
	return nil
}

func begin(w *world.World, step Step, index int) {
	w.Step = run.Step{Index: index, Line: step.Line, Text: step.Text}
	w.Trace.Add(trace.Event{Type: trace.Step, Role: trace.Scenario, Text: step.Keyword + " " + step.Text})
	w.Judge.Asserted = w.Judge.Asserted || step.Role == Goal || step.Role == Assertion
	if step.Role <= Change && step.Keyword != Then {
		w.Judge.Goals.Forget()
	}
}

// finish calls acted straight after an action that has succeeded, and started once its controllers have.
func finish(w *world.World, err error, acted, started func()) error {
	if err == nil {
		err = Guard(func() error {
			acted()
			if err := w.Controllers.AwaitStarts(); err != nil {
				return err
			}
			started()
			return w.Sleep(0) // judges the invariants on what the step did
		})
	}
	return settle(w, err)
}

// settle makes an error the scenario's failure, and returns that. It is the current step's, unless it names another line.
func settle(w *world.World, err error) error {
	if err != nil {
		w.Fail(err)
	}
	if err == nil || w.Failed() == nil {
		w.Judge.Goals.Missed = nil // it was not this goal that ended the scenario
	}
	w.BlameStep()
	return w.Failed()
}

// Guard turns a panic into an error that is the harness's own.
func Guard(work func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			stack := string(debug.Stack())
			err = &result.Failure{Check: result.CheckHarness, Stack: stack, Message: fmt.Sprintf("the step panicked at %s: %v", sched.PlaceOf(stack), r)}
		}
	}()
	return work()
}
