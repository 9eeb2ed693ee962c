package steps

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

// anyStep takes every step. They were bound before the run, by typed placeholders that godog does not have.
var anyStep = regexp.MustCompile(`^`)

// withoutBlocks keeps doc strings and tables from godog, which does not need them and cannot read a line of 64 KiB.
func withoutBlocks(scenario feature.Scenario) feature.Scenario {
	scenario.Steps = slices.Clone(scenario.Steps)
	for i := range scenario.Steps {
		scenario.Steps[i].DocString, scenario.Steps[i].Table = nil, nil
	}
	return scenario
}

// execute has godog run the scenario.
func (w *World) execute() (steps []result.Step, err error) {
	scenario := w.job.Scenario
	for _, step := range scenario.Steps {
		steps = append(steps, result.Step{Keyword: step.Keyword, Text: step.Text, Line: step.Line, Verdict: result.Skipped})
		b, _ := w.runner.Vocabulary.bindStep(step.Text) // the scenario has been checked
		w.bindings = append(w.bindings, b)
	}
	// Every step hands back the first one's context: godog adds to it at each step, and searches it all at each.
	var first context.Context
	next := func(ctx context.Context) (context.Context, error) {
		first = cmp.Or(first, ctx)
		step, outcome, start := scenario.Steps[w.stepsTaken], &steps[w.stepsTaken], time.Now()
		err := w.prepare()
		if err == nil {
			err = w.perform(step)
		} else {
			outcome = w.blamedStep(steps, err)
		}
		if err == nil {
			w.stepsTaken++
		}
		outcome.Verdict, outcome.ClockSeconds = result.Passed, time.Since(start).Seconds()
		if err != nil {
			outcome.Verdict = result.FailureOf(err).Check.Verdict()
		}
		return first, err
	}
	godog.TestSuite{
		ScenarioInitializer: func(c *godog.ScenarioContext) { c.Step(anyStep, next) },
		Options: &godog.Options{
			Format: "progress", Output: io.Discard, NoColors: true, Strict: true, Concurrency: 1,
			FeatureContents: []godog.Feature{{Name: scenario.File, Contents: withoutBlocks(scenario).Gherkin()}},
		},
	}.Run()
	if err := w.failed(); err != nil {
		return steps, w.unlessUnfired(err)
	}
	if w.stepsTaken != len(steps) {
		return steps, fmt.Errorf("godog ran %d of the scenario's %d steps", w.stepsTaken, len(steps))
	}
	if err := w.conclude(); err != nil {
		if failure := result.FailureOf(err); failure.Check.IsUnmetGoal() {
			w.blamedStep(steps, err).Verdict = failure.Check.Verdict()
		}
		return steps, w.unlessUnfired(err)
	}
	return steps, w.unproven()
}

// blamedStep takes back the pass of an earlier step, whose goal or whose reconciles have failed since.
func (w *World) blamedStep(steps []result.Step, err error) *result.Step {
	w.stepsTaken = max(w.stepsTaken-1, 0)
	failure := result.FailureOf(err)
	if at := slices.IndexFunc(steps, func(s result.Step) bool { return s.Line == failure.Line }); at >= 0 && failure.Check.IsUnmetGoal() {
		w.stepsTaken = at
	}
	return &steps[w.stepsTaken]
}

// prepare does what must come before the next step, and is no part of it.
func (w *World) prepare() error {
	return w.between(func() error {
		steps := w.job.Scenario.Steps
		if b := w.bindings[w.stepsTaken]; b.pattern != withinPattern && b.pattern != waitPattern {
			if err := w.confirmGoals(); err != nil {
				return err
			}
		}
		if w.stepsTaken == slices.IndexFunc(steps, func(step feature.Step) bool { return step.Keyword == "When" }) {
			w.foreseen = nil
			if err := w.awaitSetUp(); err != nil {
				return err
			}
		}
		if w.disturbs(w.stepsTaken) {
			w.foreseeBefore()
		}
		return nil
	})
}

// between does some of the scenario's work, and returns its failure if there now is one. That is the current step's,
// unless it names another line.
func (w *World) between(work func() error) error {
	err := guarded(work)
	if err != nil {
		w.fail(err)
	}
	if err == nil || w.failed() == nil {
		w.stuck = nil // it was not this goal that ended the scenario
	}
	w.mu.Lock()
	if w.failure != nil && w.failure.Line == 0 {
		w.failure.Line = w.step.Line
	}
	w.mu.Unlock()
	return w.failed()
}

// perform takes one step, and returns the scenario's failure if there now is one.
func (w *World) perform(step feature.Step) error {
	w.step = step
	w.trace.Add(trace.Event{Type: trace.Step, Role: trace.Scenario, Text: step.Keyword + " " + step.Text})
	return w.between(func() error { return w.attempt(step) })
}

func guarded(work func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			stack := string(debug.Stack())
			err = &result.Failure{Check: result.CheckHarness, Stack: stack, Message: fmt.Sprintf("the step panicked at %s: %v", sched.PlaceOf(stack), r)}
		}
	}()
	return work()
}

func (w *World) attempt(step feature.Step) error {
	b, err := w.runner.Vocabulary.bindStep(step.Text)
	if err != nil {
		return badInput("%v", err)
	}
	if !b.keepsGoals && !b.fault && step.Keyword != "Then" {
		w.goals = nil
	}
	judged, waits := w.judged, w.waits
	w.ledger.setInstalling(!b.custom && strings.Contains(b.pattern, " is installed"))
	err = b.act(w, b.args(step))
	if w.asserted = w.asserted || b.keepsGoals && w.judged > judged || b.custom && step.Keyword == "Then"; err != nil {
		return err
	}
	if !w.retrying && w.disturbs(w.stepsTaken) {
		w.disturbedAt = time.Now()
		w.foreseeAfter(w.waits > waits)
	}
	if err := w.awaitStarts(); err != nil {
		return err
	}
	w.rememberKinds()
	w.followStatuses()
	_, err = w.Wait(0, nil) // judges the invariants on what the step did
	return err
}

// conclude lets a scenario whose steps have all passed come to rest, with its invariants and checks still on.
func (w *World) conclude() error {
	return w.between(func() error {
		if len(w.provisionals) > 0 { // on a real clock, rest alone would not show what a lost node does
			if _, err := w.Wait(time.Until(w.lastNodeLoss().Add(nodeNoticed)), func() bool { return len(w.provisionals) == 0 }); err != nil {
				return err
			}
		}
		for again := true; again; {
			if err := w.comeToRest(); err != nil {
				return err
			}
			w.refresh()
			again = slices.ContainsFunc(w.provisionals, func(p *provisional) bool { return p.found != nil })
			for len(w.provisionals) > 0 {
				if err := w.decide(w.provisionals[0]); err != nil {
					return err
				}
			}
		}
		return w.viewErr()
	})
}

// forbidRealHTTP makes a call through net/http's default transport end the run, and returns the undo. A quick real
// reply would slip past the watchdog, and make the run depend on the world outside.
func (w *World) forbidRealHTTP() (restore func()) {
	previous := http.DefaultTransport
	// Proxy is the one hook that runs on the caller's goroutine.
	http.DefaultTransport = &http.Transport{Proxy: func(request *http.Request) (*url.URL, error) {
		err := result.Errorf(result.CheckUnmodelled, "%s makes a real HTTP call to %s, which cannot be simulated; "+
			"give it the HTTP client of righting.ProcessOf(mgr), and serve a fake with World.Serve", sched.PlaceOf(string(debug.Stack())), request.URL.Host)
		w.fail(err)
		return nil, err
	}}
	return func() { http.DefaultTransport = previous }
}
