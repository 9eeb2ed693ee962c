package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/utils/lru"

	"github.com/cucumber/godog"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

// driver has godog run a scenario. Our hooks stand around the user's, so that a step begins and ends the same whoever
// defined it, and whatever fails for godog fails the scenario.
type driver struct {
	world     *world.World
	execution *plan.Execution
	steps     []plan.Step
	// atRest gives the last checks' verdict, which is kept in verdict.
	atRest  func() error
	verdict error
	// depth is above 1 in the steps that a godog step returns.
	depth int
	// begun is set from the beginning of a step until its end.
	begun bool
}

func (d *driver) run(scenario feature.Scenario, users []func(*godog.ScenarioContext)) error {
	for i, step := range d.steps {
		// The others have their doc strings already, and godog cannot read a line of 64 KiB.
		if !isGodogs(step) {
			scenario.Steps[i].DocString, scenario.Steps[i].Table = nil, nil
		}
	}
	var output strings.Builder
	suite := godog.TestSuite{
		ScenarioInitializer: func(c *godog.ScenarioContext) { d.register(c, users) },
		Options: &godog.Options{
			Format: "progress", Output: &output, NoColors: true, Strict: true, Concurrency: 1, DefaultContext: d.world.Ctx,
			FeatureContents: []godog.Feature{{Name: scenario.File, Contents: scenario.Gherkin()}},
		},
	}
	err := plan.Guard(func() error {
		if status := suite.Run(); status != 0 || d.execution.Passed < len(d.steps) {
			return fmt.Errorf("godog ended with status %d after %d of %d steps: %s", status, d.execution.Passed, len(d.steps), output.String())
		}
		return nil
	})
	// Where one of ours is why godog failed, it says more.
	return cmp.Or(d.verdict, d.world.Failed(), err)
}

// runAlone makes the calls that godog would, where all the steps are the vocabulary's.
func (d *driver) runAlone() error {
	err := plan.Guard(func() error {
		for range d.steps {
			if d.verdict = d.execution.Begin(); d.over() || d.take() != nil {
				break
			}
		}
		_, err := d.conclude(d.world.Ctx, nil, nil)
		return err
	})
	return cmp.Or(d.verdict, d.world.Failed(), err)
}

func isGodogs(step plan.Step) bool {
	_, is := step.Action.(vocab.GodogStep)
	return is
}

func (d *driver) register(c *godog.ScenarioContext, users []func(*godog.ScenarioContext)) {
	d.registerLines(c)
	if len(users) == 0 {
		c.StepContext().Before(keepFirstContext())
	}
	c.StepContext().Before(d.begin)
	c.StepContext().After(d.end)
	c.After(d.conclude)
	for _, initialize := range users {
		initialize(c)
	}
	c.StepContext().After(func(ctx context.Context, _ *godog.Step, _ godog.StepResultStatus, err error) (context.Context, error) {
		return ctx, d.noteHookError(err)
	})
	c.After(func(ctx context.Context, _ *godog.Scenario, err error) (context.Context, error) {
		return ctx, d.noteHookError(err)
	})
}

// registerLines defines each bound line as it is: it was bound before the run, by typed placeholders that godog does not have.
// godog tries every definition on every step, so the lines share one, which is set to each as its turn comes.
func (d *driver) registerLines(c *godog.ScenarioContext) {
	bound := map[string]bool{}
	for _, step := range d.steps {
		if !isGodogs(step) {
			bound[step.Text] = true
		}
	}
	line := regexp.MustCompile(`^\b$`) // matches nothing
	c.Step(line, d.take)
	c.StepContext().Before(func(ctx context.Context, step *godog.Step) (context.Context, error) {
		if !bound[step.Text] {
			return ctx, nil
		}
		*line = *expressionOf(step.Text)
		return ctx, nil
	})
}

// expressions has those of recent lines, since a search runs the same again and again.
var expressions = lru.New(1024)

func expressionOf(line string) *regexp.Regexp {
	if known, found := expressions.Get(line); found {
		return known.(*regexp.Regexp)
	}
	compiled := regexp.MustCompile("^" + regexp.QuoteMeta(line) + "$")
	expressions.Add(line, compiled)
	return compiled
}

// keepFirstContext keeps a long scenario quick: godog adds to the context at each step, and searches it all at each.
func keepFirstContext() godog.BeforeStepHook {
	var first context.Context
	return func(ctx context.Context, _ *godog.Step) (context.Context, error) {
		first = cmp.Or(first, ctx)
		return first, nil
	}
}

// over reports whether the scenario has ended. godog goes on calling hooks for the steps that it skips.
func (d *driver) over() bool { return d.verdict != nil }

func (d *driver) begin(ctx context.Context, _ *godog.Step) (context.Context, error) {
	if d.depth++; d.depth > 1 || d.over() {
		return ctx, nil
	}
	d.verdict = d.execution.Begin()
	d.begun = !d.over()
	return ctx, d.verdict
}

// take takes a step of the vocabulary.
func (d *driver) take() error {
	if d.depth > 1 {
		return godog.ErrUndefined
	}
	return d.endStep(plan.Guard(func() error { return d.execution.Current().Action.Do(d.world) }))
}

func (d *driver) endStep(err error) error {
	d.begun, d.verdict = false, d.execution.End(err)
	return d.verdict
}

// end ends a step that take has not: one of godog's, or one that a hook kept from running.
func (d *driver) end(ctx context.Context, _ *godog.Step, _ godog.StepResultStatus, err error) (context.Context, error) {
	if d.depth--; d.depth > 0 || !d.begun {
		return ctx, nil
	}
	if logged := godog.LoggedMessages(ctx); err != nil && len(logged) > 0 { // what godog.T was told is not in its error
		err = fmt.Errorf("%w; last logged: %s", err, logged[len(logged)-1])
	}
	if failure := d.endStep(verdictOf(err)); err == nil {
		return ctx, failure
	}
	return ctx, nil // godog has the error already
}

// conclude lets the scenario come to rest and makes the last checks, before the user's hooks clean up.
func (d *driver) conclude(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
	if d.over() {
		return ctx, nil
	}
	if d.verdict = d.execution.Conclude(); !d.over() {
		d.verdict = plan.Guard(d.atRest)
	}
	return ctx, d.verdict
}

// noteHookError takes an error that only godog has seen: that of a hook of the user's, after a step or the scenario.
func (d *driver) noteHookError(err error) error {
	if err != nil && d.depth == 0 && !d.over() {
		d.verdict = d.execution.Revoke(verdictOf(err))
	}
	return nil
}

// verdictOf says what an error of a user's godog step or hook means.
func verdictOf(err error) error {
	switch _, hasVerdict := errors.AsType[*result.Failure](err); {
	case err == nil, hasVerdict:
		return err
	case errors.Is(err, godog.ErrSkip):
		return result.Errorf(result.CheckUnsupported, "a godog step or hook skipped it")
	case errors.Is(err, godog.ErrUndefined), errors.Is(err, godog.ErrPending), errors.Is(err, godog.ErrAmbiguous):
		return result.BadInput("godog: %v; give the line one godog step that is implemented, and that returns only godog's own steps", err)
	}
	return &result.Failure{Check: result.CheckStep, Message: err.Error()}
}
