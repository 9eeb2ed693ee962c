//go:build mains && linux

package mains

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
)

func runSteps(t *testing.T, controller string, seed uint64, steps string, args ...string) plan.Outcome {
	t.Helper()
	return runWith(t, nil, controller, seed, steps, args...)
}

// runWith runs steps as a search does those whose trace it reads.
func runWith(t *testing.T, history *lockstep.History, controller string, seed uint64, steps string, args ...string) plan.Outcome {
	t.Helper()
	scenarios, err := feature.Parse("test.feature", []byte("Feature: f\nScenario: s\nGiven a cluster\n"+steps))
	if err != nil {
		t.Fatal(err)
	}
	harness := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: simulated.New(), Config: operatorAs(t, "op", controller, false, args...), T: t, History: history}
	return harness.Run(t.Context(), runner.Job{Scenario: scenarios[0], Seed: seed, Trace: true, Survey: history != nil})
}

const running = "And the controller \"op\" is running\n"

func order(name, quirk string) string {
	return fmt.Sprintf("When I apply:\n\"\"\"\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {quirk: %s}}\n\"\"\"\n", name, quirk)
}

func done(name, within string) string {
	return fmt.Sprintf("Then within %s ConfigMap %q has data.done \"true\"\n", within, name)
}

// lineOf finds the line of quirks.go that ends in a comment.
func lineOf(t *testing.T, comment string) string {
	t.Helper()
	source, err := os.ReadFile("operator/quirks.go")
	before, _, found := strings.Cut(string(source), "// "+comment+"\n")
	if !found {
		t.Fatalf("no line has the comment %q: %v", comment, err)
	}
	return fmt.Sprint("quirks.go:", strings.Count(before, "\n")+1)
}

// passes demands a pass, and a trace that matches each pattern.
func passes(t *testing.T, o plan.Outcome, patterns ...string) {
	t.Helper()
	if o.Result.Verdict != result.Passed {
		t.Fatalf("%s: %v\n%s", o.Result.Verdict, o.Result.Failure, ending(o))
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(story(o)) {
			t.Errorf("want %q in the trace, which ends:\n%s", pattern, ending(o))
		}
	}
}

func failsAt(t *testing.T, o plan.Outcome, check result.Check, line string) result.Failure {
	t.Helper()
	got := cmp.Or(o.Result.Failure, &result.Failure{})
	if got.Check != check || got.Source != line || !strings.Contains(got.Message, line) {
		t.Fatalf("got %q at %q, want %s at %s: %s\n%s", got.Check, got.Source, check, line, got.Message, ending(o))
	}
	return *got
}

func TestAPanicThatControllerRuntimeRecoversFails(t *testing.T) {
	got := failsAt(t, runSteps(t, "reconciler", 1, running+order("a", "panics")+done("a", "1m")), result.CheckPanic, lineOf(t, "the panic"))
	if !strings.Contains(got.Message, "assignment to entry in nil map") {
		t.Errorf("the message lacks the panic's value: %s", got.Message)
	}
}

func TestOnlyAWorkerThatWaitsForEverHangs(t *testing.T) {
	const vault = "And a service \"vault\" that answers \"open\"\n"
	for _, controller := range []string{"reconciler", "workqueue"} {
		t.Run(controller+"/a hung call", func(t *testing.T) {
			o := runSteps(t, controller, 1, vault+running+"And the next get of service \"vault\" by \"op\" hangs\n"+order("a", "calls")+done("a", "1h"))
			line := lineOf(t, "the call")
			states := failsAt(t, o, result.CheckHang, line).Controllers
			if !slices.ContainsFunc(states, func(s result.ControllerState) bool { return s.State == "blocked" && strings.Contains(s.Detail, line) }) {
				t.Errorf("want it blocked at %s, got %v", line, states)
			}
		})
		t.Run(controller+"/an idle hour", func(t *testing.T) {
			passes(t, runSteps(t, controller, 1, vault+running+order("a", "calls")+done("a", "1m")+"When I wait 1h\n"+order("b", "calls")+done("b", "1m")))
		})
		t.Run(controller+"/a busy hour", func(t *testing.T) {
			passes(t, runSteps(t, controller, 1, running+order("a", "is busy")+done("a", "2h")), `(?m)^1h.* op 1 .*update ConfigMap/\S*a`)
		})
	}
}

func TestAReconcileThatPollsForEverHangs(t *testing.T) {
	failsAt(t, runSteps(t, "reconciler", 1, running+order("a", "polls")+`Then ConfigMap "a" exists`), result.CheckHang, lineOf(t, "the poll"))
}

func TestTheOtherReplicaTakesOverFromAKilledLeaderAndThatReplays(t *testing.T) {
	steps := "And the controller \"op\" is running with 2 replicas\n" + order("a", "none") + done("a", "1m") +
		"When the leader of \"op\" is killed for 5m\n" + order("b", "none") + done("b", "1m")
	for seed := range uint64(3) {
		first, again := runSteps(t, "reconciler", seed, steps, "--leader-elect"), runSteps(t, "reconciler", seed, steps, "--leader-elect")
		passes(t, first, `op 1 .*update ConfigMap`, `op-2 1 .*update ConfigMap`)
		if first.Result.TraceHash != again.Result.TraceHash || story(first) != story(again) {
			t.Errorf("seed %d does not replay: %s", seed, trace.FirstDifference(first.Trace.Events, again.Trace.Events))
		}
	}
}

func TestALeaderThatLosesItsLeaseMayExit(t *testing.T) {
	steps := running + order("a", "none") + done("a", "1m") + "When cluster \"main\" goes offline for 1m\nAnd I wait 1m\n" + order("b", "none") + done("b", "5m")
	passes(t, runSteps(t, "reconciler", 1, steps, "--leader-elect"), `(?s)op 1 [^\n]*exited.*leader election lost`, `op [2-9] .*update ConfigMap`)
}

func TestAManagerWhoseCacheCannotSyncMayExit(t *testing.T) {
	steps := running + "And every read of ConfigMap by \"op\" fails with 503 for 3m\nWhen \"op\" is killed\n" + order("a", "none") + done("a", "10m")
	passes(t, runSteps(t, "reconciler", 1, steps), `(?s)op 2 [^\n]*exited.*timed out waiting for cache`, `op 3 .*update ConfigMap`)
}

func TestACommandInAPodGetsWhatAStepSaysAndThatReplays(t *testing.T) {
	const pod = "And I apply:\n\"\"\"\n{apiVersion: v1, kind: Pod, metadata: {name: db, labels: {app: db}}, spec: {containers: [{name: a, image: a}]}}\n\"\"\"\n" +
		"And within 1m Pod \"db\" has condition Ready=True\n"
	answering := func(answer string) string {
		return "And the pods labelled \"app=db\" answer an exec:\n\"\"\"\n- " + answer + "\n\"\"\"\n"
	}
	for want, c := range map[string]struct{ fake, note string }{
		"primary||<nil>": {fake: answering("{command: dbctl *, stdout: primary}")},
		"|busy|command terminated with exit code 3": {fake: answering("{stderr: busy, exitCode: 3}")},
		"exit code 127":         {fake: answering("{command: ls}"), note: `add one: - {command: "dbctl role"`},
		"error dialing backend": {fake: answering("{stdout: a}") + "And service \"app=db:exec\" goes offline\n"},
		"container not found":   {note: `Given the pods labelled "app=db" answer an exec:`},
	} {
		steps := pod + c.fake + running + order("a", "execs") + fmt.Sprintf("Then within 1m ConfigMap \"a\" has data.said containing %q\n", want)
		first, again := runSteps(t, "reconciler", 1, steps), runSteps(t, "reconciler", 1, steps)
		if passes(t, first); story(first) != story(again) || !strings.Contains(strings.Join(first.Result.Notes, "\n"), c.note) || first.Leaked {
			t.Errorf("%s: the notes are %q; %s", want, first.Result.Notes, trace.FirstDifference(first.Trace.Events, again.Trace.Events))
		}
	}
}

func TestShortcutsChangeNoVerdictAndNoWrite(t *testing.T) {
	begin := running + order("a", "none") + done("a", "1m") + "When I wait 10m\n"
	for name, steps := range map[string]string{
		"a kill":          "And \"op\" is killed\n" + order("b", "none") + done("b", "1m"),
		"too brief a one": "And \"op\" is killed\n" + order("b", "none") + done("b", "10s"),
		"an outage":       "And cluster \"main\" goes offline for 1m\n" + order("b", "none") + done("b", "5m"),
		"a refused lease": "And every update of Lease by \"op\" fails with 500 for 1m\nAnd I wait 2m\n" + order("b", "none") + done("b", "5m"),
		"a hang":          order("b", "polls") + done("b", "20m"),
	} {
		var renewals [2]int
		var told [2]string
		for i, off := range []string{"", "1"} {
			t.Setenv(sched.NoShortcuts, off)
			o := runSteps(t, "reconciler", 1, begin+steps, "--leader-elect")
			told[i] = string(cmp.Or(o.Result.Failure, &result.Failure{}).Check)
			for _, e := range o.Trace.Events {
				if e.Kind == "Lease" {
					renewals[i]++
				} else if e.Role == trace.Controller && e.IsWrite() && e.Kind != "Event" {
					told[i] += fmt.Sprintln("", e.Life, e.Describe(), e.Status)
				}
			}
		}
		if told[0] != told[1] || renewals[0]*2 > renewals[1] {
			t.Errorf("%s: with %d renewals:\n%s\nand with %d:\n%s", name, renewals[0], told[0], renewals[1], told[1])
		}
	}
}

func TestAHistoryChangesNoTrace(t *testing.T) {
	defer func(usual time.Duration) { lockstep.CheckpointAfter = usual }(lockstep.CheckpointAfter)
	history := &lockstep.History{}
	defer history.Close()
	lockstep.CheckpointAfter = 0
	for _, ending := range []string{
		"When I wait 1m\n" + order("b", "none") + done("b", "1m"),
		"When \"op\" is stopped\n" + order("b", "none") + done("b", "10s"),
		"When \"op\" is killed\n" + order("b", "none") + done("b", "1m"),
		"When cluster \"main\" goes offline for 1m\n" + order("b", "none") + done("b", "5m"),
		order("b", "polls") + done("b", "20m"),
	} {
		steps := running + order("a", "none") + done("a", "1m") + ending
		want, got := runSteps(t, "reconciler", 1, steps, "--leader-elect"), runWith(t, history, "reconciler", 1, steps, "--leader-elect")
		if story(want) != story(got) || fmt.Sprint(want.Result.Failure) != fmt.Sprint(got.Result.Failure) {
			t.Errorf("%s: %v, and with a History %v: %s", ending, want.Result.Failure, got.Result.Failure, trace.FirstDifference(want.Trace.Events, got.Trace.Events))
		}
	}
}
