package righting_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cucumber/godog"

	"github.com/righting-harness/righting"
)

type visitsKey struct{}

// withGodog has steps of plain godog, and hooks that do what a scenario's tags say.
func withGodog(log *[]string) *righting.Suite {
	tagged := func(s *godog.Scenario, tag string) error {
		for _, own := range s.Tags {
			if own.Name == tag {
				return errors.New("the hook for " + tag + " objects")
			}
		}
		return nil
	}
	suite := righting.New()
	suite.Godog(func(c *godog.ScenarioContext) {
		var scenario *godog.Scenario
		c.Before(func(ctx context.Context, s *godog.Scenario) (context.Context, error) {
			scenario, *log = s, append(*log, "before")
			return context.WithValue(ctx, visitsKey{}, 7), tagged(s, "@before")
		})
		c.StepContext().Before(func(ctx context.Context, _ *godog.Step) (context.Context, error) {
			return ctx, tagged(scenario, "@before-step")
		})
		c.StepContext().After(func(ctx context.Context, _ *godog.Step, status godog.StepResultStatus, _ error) (context.Context, error) {
			*log = append(*log, status.String())
			return ctx, tagged(scenario, "@after-step")
		})
		c.After(func(ctx context.Context, s *godog.Scenario, err error) (context.Context, error) {
			*log = append(*log, fmt.Sprint("after ", err != nil))
			return ctx, tagged(s, "@after")
		})
		c.When(`^I store these manifests:$`, func(ctx context.Context, doc *godog.DocString) error {
			return righting.WorldOf(ctx).Apply("", []byte(doc.Content))
		})
		c.Step(`^there are (\d+) ConfigMaps? named (\w+)$`, func(ctx context.Context, want int, name string) error {
			if ctx.Value(visitsKey{}) != 7 {
				return errors.New("the hook's context was lost")
			}
			if found := righting.WorldOf(ctx).Get("", "ConfigMap", name) != nil; found != (want == 1) {
				return fmt.Errorf("there are not %d", want)
			}
			return nil
		})
		c.Step(`^it is checked twice$`, func() godog.Steps {
			return godog.Steps{"there are 1 ConfigMap named a", "there are 0 ConfigMaps named b"}
		})
		c.Step(`^it is checked wrongly$`, func() godog.Steps { return godog.Steps{"there are 1 ConfigMap named b"} })
		c.Step(`^godog's T objects$`, func(ctx context.Context) { godog.T(ctx).Fatal("through T") })
		c.Step(`^it is skipped$`, func() error { return godog.ErrSkip })
		c.Step(`^it is pending$`, func() error { return godog.ErrPending })
		c.Step(`^it panics$`, func() { panic("in the step") })
	})
	return suite
}

func TestGodogStepsAndHooksRunAndDecide(t *testing.T) {
	const stored = "Given a cluster\nWhen I store these manifests:\n\"\"\"\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n\"\"\"\n"
	const right = `Then there are 1 ConfigMap named a`
	for name, c := range map[string]struct{ tag, then, verdict, says, log string }{
		"all is well":        {then: right + "\nAnd ConfigMap \"a\" exists", verdict: "passed", log: "before passed passed passed passed after false"},
		"a step":             {then: "Then there are 1 ConfigMap named b\nAnd I wait 1s", verdict: "failed step", says: "there are not 1", log: "before passed passed failed after true skipped"},
		"one of ours":        {then: `Then ConfigMap "b" exists`, verdict: "failed step", says: "does not exist", log: "before passed passed failed after true"},
		"our last checks":    {then: `And I wait 1s`, verdict: "inconclusive nothing-tested", log: "before passed passed passed after true"},
		"before":             {tag: "@before", then: right, verdict: "failed step", says: "the hook for @before objects"},
		"before a step":      {tag: "@before-step", then: right, verdict: "failed step", says: "the hook for @before-step objects"},
		"after a step":       {tag: "@after-step", then: right, verdict: "failed step", says: "the hook for @after-step objects"},
		"after":              {tag: "@after", then: right, verdict: "failed step", says: "the hook for @after objects"},
		"inner steps":        {then: "Then it is checked twice", verdict: "passed"},
		"a wrong inner step": {then: "Then it is checked wrongly", verdict: "failed step", says: "there are not 1"},
		"T":                  {then: "Then godog's T objects", verdict: "failed step", says: "through T"},
		"a panic":            {then: "Then it panics", verdict: "failed step", says: "in the step"},
		"a skip":             {then: "Then it is skipped\nAnd ConfigMap \"b\" exists", verdict: "skipped unsupported"},
		"pending":            {then: "Then it is pending", verdict: "inconclusive bad-input", says: "test.feature:9: godog: step implementation is pending"},
		"an invariant":       {then: "Then it never happens that ConfigMap \"b\" exists\nWhen I store these manifests:\n\"\"\"\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}\n\"\"\"", verdict: "failed invariant"},
	} {
		t.Run(name, func(t *testing.T) {
			var log []string
			results := withGodog(&log).Results(t, written(t, c.tag+"\nScenario: s\n"+stored+c.then))
			if got := summary(results); got != "s "+c.verdict || !strings.Contains(results[0].Message, c.says) {
				t.Errorf("got %q: %s", got, results[0].Message)
			}
			if got := strings.Join(log, " "); c.log != "" && got != c.log {
				t.Errorf("the hooks saw %q, want %q", got, c.log)
			}
		})
	}
}

func TestWorldOfAnotherContextIsNil(t *testing.T) {
	if righting.WorldOf(t.Context()) != nil {
		t.Error("it has a World")
	}
}
