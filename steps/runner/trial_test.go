package runner_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// Beginnings and ends that many scenarios share.
const (
	installed = "Given a cluster\nAnd I apply \"config/default\"\n"
	running   = installed + "And the controller \"db\" is running\n"
	apply     = "\nWhen I apply \"testdata/orders.yaml\"\n"
	ready     = "\nThen within 1m Database \"orders\" has status.phase \"Ready\"\n"
	// alone has a Database and no controller; settled has one that the controller has made Ready.
	alone   = installed + apply
	settled = running + apply + ready + "When I wait 1s\n"
	resize  = "\nWhen I set spec.replicas of Database \"orders\" to 2\n"
	resized = "\nThen within 1m Database \"orders\" has status.replicas 2\n"
)

// trial is a scenario, and how it must end.
type trial struct {
	// steps may mark with " <--" the line that is to be blamed. By default that is the last.
	steps string
	// habit and options are those of the controller "db".
	habit    habit
	options  func() ctrl.Options
	register func(*righting.Suite)

	// check is empty for a pass.
	check result.Check
	says  string
	// shows is in the trace, in this order, and lacks is nowhere in it. See told.
	shows []string
	lacks string
}

type trials map[string]trial

func (all trials) run(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) { all[name].run(t) })
	}
}

func (c trial) prepare(t *testing.T) (harness *runner.Runner, job runner.Job, blamedLine int) {
	t.Helper()
	suite := righting.New()
	if c.habit == nil {
		c.habit = tend
	}
	suite.Controller("db", operator(c.habit, c.options))
	if c.register != nil {
		c.register(suite)
	}
	text := "Feature: f\nScenario: s\n" + c.steps
	scenarios, err := feature.Parse("test.feature", []byte(strings.Replace(text, " <--", "", 1)))
	if err != nil {
		t.Fatal(err)
	}
	scenario := scenarios[0]
	scenario.Bundled, blamedLine = true, scenario.Steps[len(scenario.Steps)-1].Line
	if before, _, marked := strings.Cut(text, " <--"); marked {
		blamedLine = 1 + strings.Count(before, "\n")
	}
	harness = &runner.Runner{Vocabulary: (*vocab.Vocabulary)(suite), Backend: simulated.New(), Bundled: operatorFiles, T: t}
	return harness, runner.Job{Scenario: scenario, Seed: 1, Trace: true, Cures: true}, blamedLine
}

// run also demands that a run with a controller replays, and that nothing outlives it.
func (c trial) run(t *testing.T) plan.Outcome {
	t.Helper()
	harness, job, line := c.prepare(t)
	outcome := harness.Run(t.Context(), job)
	got, story := cmp.Or(outcome.Result.Failure, &result.Failure{}), told(outcome.Trace)
	switch {
	case got.Check != c.check || !strings.Contains(got.Message, c.says):
		t.Errorf("got %q %q\nwant %q %q", got.Check, got.Message, c.check, c.says)
	case c.check == result.CheckBadInput && !strings.HasPrefix(got.Message, fmt.Sprintf("test.feature:%d: ", line)):
		t.Errorf("%q does not start with its file and line %d", got.Message, line)
	case c.check != "" && c.check != result.CheckBadInput && got.Line != line:
		t.Errorf("line %d is blamed, want %d", got.Line, line)
	case outcome.Leaked:
		t.Error(outcome.Result.Notes)
	case c.lacks != "" && strings.Contains(story, c.lacks):
		t.Errorf("the trace has %q", c.lacks)
	}
	rest, found := story, false
	for _, want := range c.shows {
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Errorf("the trace lacks %q, or has it too early", want)
			break
		}
	}
	if job.Cures = false; strings.Contains(story, "db#1 started") {
		if again := harness.Run(t.Context(), job); again.Result.TraceHash != outcome.Result.TraceHash {
			t.Errorf("it does not replay: %s", trace.FirstDifference(outcome.Trace.Events, again.Trace.Events))
		}
	}
	if t.Failed() {
		t.Logf("%.4000s", story[max(0, len(story)-4000):])
	}
	return outcome
}

// told spells each event on a line, such as "61s db#2 create ConfigMap/orders 201".
func told(file trace.File) string {
	var text strings.Builder
	for _, e := range file.Events {
		who := e.Actor
		if e.Life > 0 {
			who += fmt.Sprint("#", e.Life)
		}
		what := e.Text
		if e.Type == trace.Request {
			what = fmt.Sprintf("%s %s %d %s", e.Verb, e.Subject(), e.Status, e.Text)
		}
		fmt.Fprintf(&text, " %ds %s %s\n", int(e.At.Seconds()), cmp.Or(who, string(e.Type)), what)
	}
	return text.String()
}

// block is a doc string.
func block(content string) string { return "\n\"\"\"\n" + content + "\n\"\"\"\n" }

func configMap(name, rest string) string {
	return "\nWhen I apply:" + block("{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+"}, "+rest+"}")
}

func setStatus(status string) string {
	return "\nWhen I set status of Database \"orders\" to " + status + "\n"
}
