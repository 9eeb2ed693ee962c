package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/cucumber/godog"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps/feature"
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
	}
	// Every step hands back the first one's context: godog adds to it at each step, and searches it all at each.
	var first context.Context
	next := func(ctx context.Context) (context.Context, error) {
		first = cmp.Or(first, ctx)
		step, outcome, start := scenario.Steps[w.stepsTaken], &steps[w.stepsTaken], time.Now()
		err := w.perform(step)
		w.stepsTaken++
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
		return steps, err
	}
	if w.stepsTaken != len(steps) {
		return steps, fmt.Errorf("godog ran %d of the scenario's %d steps", w.stepsTaken, len(steps))
	}
	return steps, w.conclude()
}

// perform takes one step, and returns the scenario's failure if there now is one.
func (w *World) perform(step feature.Step) error {
	w.step = step
	w.trace.Add(trace.Event{Type: trace.Step, Role: trace.Scenario, Text: step.Keyword + " " + step.Text})
	err := w.attempt(step)
	if err != nil {
		w.fail(err)
	}
	if err == nil || w.failed() == nil {
		w.stuck = nil // it was not this goal that ended the scenario
	}
	w.mu.Lock()
	if w.failure != nil && w.failure.Line == 0 {
		w.failure.Line = step.Line
	}
	w.mu.Unlock()
	return w.failed()
}

func (w *World) attempt(step feature.Step) (err error) {
	defer func() {
		if r := recover(); r != nil {
			stack := string(debug.Stack())
			err = &result.Failure{Check: result.CheckHarness, Stack: stack, Message: fmt.Sprintf("the step panicked at %s: %v", sched.PlaceOf(stack), r)}
		}
	}()
	b, err := w.runner.Vocabulary.bindStep(step.Text)
	if err != nil {
		return badInput("%v", err)
	}
	if !b.keepsGoals && !b.fault && step.Keyword != "Then" {
		w.goals = nil
	}
	if err := b.act(w, b.args(step)); err != nil {
		return err
	}
	if err := w.awaitStarts(); err != nil {
		return err
	}
	w.rememberKinds()
	_, err = w.Wait(0, nil) // judges the invariants on what the step did
	return err
}

// conclude looks for what a scenario whose steps all passed has still not shown.
func (w *World) conclude() error {
	w.refresh()
	if err := errors.Join(w.failed(), w.viewErr()); err != nil {
		return err
	}
	records := w.layer.Records()
	if at := slices.IndexFunc(records, func(f result.Fault) bool { return f.Fired == 0 }); at >= 0 {
		failure := result.Errorf(result.CheckUnfired, "this fault never fired, so the scenario proves nothing about it: %s; "+
			"check its controller, verb, kind and name against the trace, and arm it before the step that should meet it", records[at].Text)
		failure.Line = records[at].Line
		return failure
	}
	return w.unevaluated()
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
