package chaos

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps"
)

var scenario = feature.Scenario{File: "f.feature", Name: "s", Steps: []feature.Step{
	{Keyword: "Given", Text: "a cluster"},
	{Keyword: "Given", Text: "all is set up"},
	{Keyword: "When", Text: "I wait 1s"},
	{Keyword: "Then", Text: `ConfigMap "a" exists`},
}}

// cleanRun is a made-up trace with one request of each sort that the survey tells apart.
func cleanRun(seed uint64) steps.Outcome {
	step := trace.Event{Type: trace.Step}
	call := func(verb, kind, name, subresource, object string) trace.Event {
		return trace.Event{
			Type: trace.Request, Actor: "op", Status: 200, Object: []byte(object), Created: verb == "create", Conditional: verb == "update",
			Call: trace.Call{Target: "main", Verb: verb, Kind: kind, Name: name, Subresource: subresource},
		}
	}
	object := func(version int, content string) string {
		return fmt.Sprintf(`{"metadata":{"resourceVersion":"%d"},"data":%q}`, version, content)
	}
	return steps.Outcome{
		Result: result.Scenario{Verdict: result.Passed},
		Survey: &steps.Survey{
			Controllers: []string{"op"}, Targets: []steps.Target{{Sort: "cluster", Name: "main", Nodes: 1}},
			Fields: []steps.Field{{Step: 3, Object: `ConfigMap "a"`, Path: "data.size", Value: `"10Gi"`}},
		},
		Trace: trace.File{Events: []trace.Event{
			step, step, step,
			call("watch", "Pod", "", "", ""),
			call("create", "Secret", "set-up", "", object(1, "")),
			step,
			call("get", "Node", "node-1", "", ""),
			call("create", "Pod", fmt.Sprint("random-", seed), "", object(2, "")),
			call("update", "Service", "a", "", object(3, "first")),
			call("update", "Service", "a", "", object(3, "first")), // changes nothing
			call("update", "Service", "a", "", object(4, "second")),
			call("update", "Service", "a", "status", object(5, "beat 2000-01-01T00:00:01Z")),
			call("update", "Service", "a", "status", object(6, "beat 2000-01-01T00:00:02Z")),                    // a repeat
			call("patch", "Service", "a", "", `{"metadata":{"resourceVersion":"6","deletionTimestamp":"now"}}`), // removes the last finalizer
			call("update", "Lease", "lock", "", object(7, "")),
		}},
	}
}

func surveyed() *base {
	b := &base{job: steps.Job{Scenario: scenario, Seed: 1}, clock: newClock(true, 0)}
	b.explore([]steps.Outcome{cleanRun(1), cleanRun(2)})
	return b
}

func TestTheSweepAddressesWhatCanMatter(t *testing.T) {
	b := surveyed()
	var places []string
	for _, f := range b.sweep {
		if f.sort == "error" {
			places = append(places, f.place)
		}
	}
	want := []string{
		`next get of Node "node-1" by "op"`,
		`next create of Pod by "op"`,
		`next update of Service "a" itself by "op"`,
		`3rd update of Service "a" itself by "op"`,
		`next update of the status of Service "a" by "op"`,
		`next patch of Service "a" by "op"`,
	}
	if diff := cmp.Diff(want, places); diff != "" || b.dropped != 2 {
		t.Errorf("dropped %d, not 2; places:\n%s", b.dropped, diff)
	}
	for _, sort := range []string{
		"kill before", "kill after", "conflict", "lost reply", "refusal", "deleted at once", "deleted later",
		"held", "expired", "stale restart", "changes as one", "away briefly", "away long", "mistake",
	} {
		if !slices.ContainsFunc(b.sweep, func(f fault) bool { return f.sort == sort }) {
			t.Errorf("the sweep has no %q", sort)
		}
	}
}

func TestEveryFaultIsAPublicStep(t *testing.T) {
	vocabulary := steps.NewVocabulary()
	vocabulary.AddStep("all is set up", "all is set up", func(*steps.World, steps.Args) error { return nil })
	runner, b := steps.Runner{Vocabulary: vocabulary, Backend: simulated.New()}, surveyed()
	for _, f := range slices.Concat(b.sweep, b.extra) {
		for _, c := range []clock{b.clock, newClock(false, 0)} {
			plan, err := runner.Check(trial{base: b, faults: []fault{f}}.job(c).Scenario)
			if err != nil || !plan.Faults[1+f.before] {
				t.Errorf("%q is no fault step: %v", f.step(c).Text, err)
			}
		}
	}
}

func TestLongFaultsLastTheGraceOnARealClock(t *testing.T) {
	f := fault{text: "away for", lasts: long}
	for c, want := range map[clock]string{newClock(true, 0): "away for 1h", newClock(false, 0): "away for 30s", newClock(false, 90*time.Second): "away for 1m30s"} {
		if got := f.step(c).Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrongValuesKeepTheirForm(t *testing.T) {
	for right, want := range map[string][]string{
		`"10Gi"`: {`"11Gi"`}, `"v1.29.9"`: {`"v1.29.1"`}, `"9f2cdeff"`: {`"9f2cdefa"`}, `"beta"`: {`"betb"`}, `"é"`: {`"éx"`},
		"3": {"4", "2"}, "0": {"1"}, "true": {"false"}, "": {`"d3Jvbmch"`}, "null": nil, "{}": nil,
	} {
		if got := wrongValues(right); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, not %v", right, got, want)
		}
	}
}

// quiet is an Observer that keeps the reproductions.
type quiet struct {
	Observer
	reproductions []string
}

func (*quiet) Clean(steps.Job, steps.Outcome) {}
func (*quiet) Progress(string)                {}
func (*quiet) Found(result.Finding)           {}
func (q *quiet) Reproduce(job steps.Job, _ string, _ *result.Failure, _ string) result.Scenario {
	q.reproductions = append(q.reproductions, string(job.Scenario.Gherkin()))
	return result.Scenario{}
}

// searchPairBug searches a pretend system that fails only if one fault hits a Pod's creation and another a Service.
func searchPairBug(t *testing.T, parallel int) (*result.Chaos, []string) {
	observer := &quiet{}
	s := Search{Options: Options{Seed: 5, Runs: 400, Parallel: parallel}, Observer: observer, Result: &result.Chaos{}}
	s.Run = func(_ context.Context, job steps.Job) steps.Outcome {
		o := cleanRun(job.Seed)
		has := func(part string) bool {
			return slices.ContainsFunc(job.Scenario.Steps, func(s feature.Step) bool { return strings.Contains(s.Text, part) })
		}
		o.Moves = []uint32{uint32(job.Seed % 50)}
		if has("create of Pod") && has("of Service") {
			o.Fail(&result.Failure{Check: result.CheckConverges, Wanted: "the goal", Found: fmt.Sprint("stuck for ", job.Seed)})
		}
		return o
	}
	s.Explore(t.Context(), []steps.Job{{Scenario: scenario, Seed: 1, Plan: steps.Plan{Virtual: true}}})
	s.Result.WallSeconds = 0
	return s.Result, observer.reproductions
}

func TestABugThatNeedsTwoFaultsShrinksToTwo(t *testing.T) {
	sum, reproductions := searchPairBug(t, 1)
	if len(sum.Findings) != 1 || sum.Findings[0].Faults != 2 || sum.Findings[0].Count < 10 || !sum.Findings[0].Repeats {
		t.Fatalf("want one finding of two faults, seen often; got %+v", sum.Findings)
	}
	if !strings.Contains(reproductions[0], "fails with 500") {
		t.Errorf("no fault was made plainer:\n%s", reproductions[0])
	}
}

func TestASeedGivesOneSearchWithAnyNumberOfWorkers(t *testing.T) {
	one, _ := searchPairBug(t, 1)
	many, _ := searchPairBug(t, 7)
	if diff := cmp.Diff(one, many); diff != "" {
		t.Error(diff)
	}
}

func TestCausesTellBugsApart(t *testing.T) {
	b := surveyed()
	of := func(family trigger, wanted, found string) cause {
		return causeOf(trial{base: b, faults: []fault{{trigger: family}}}, &result.Failure{Check: result.CheckConverges, Wanted: wanted, Found: found})
	}
	known := of(byFailure, "ready", "node-1 is pending")
	for other, same := range map[cause]bool{
		of(byFailure, "ready", "it has failed"):      true,
		of(byDeletion, "ready", "node-2 is pending"): true,
		of(byMistake, "ready", "it has failed"):      false,
		of(byFailure, "gone", "node-1 is pending"):   false,
	} {
		if known.explains(other) != same {
			t.Errorf("%+v is the same bug: want %v", other, same)
		}
	}
}
