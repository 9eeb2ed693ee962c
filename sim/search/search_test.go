package search

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/ref"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/search/life"
	"github.com/righting-harness/righting/sim/trace"
)

var ownSteps = []plan.Step{
	{Keyword: plan.Given, Own: 1}, {Keyword: plan.Given, Own: 2},
	{Keyword: plan.When, Own: 3, Role: plan.Change}, {Keyword: plan.Then, Own: 4, Role: plan.Goal},
}

// cleanRun is a made-up trace with one request of each sort that the survey tells apart.
func cleanRun(seed uint64) plan.Outcome {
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
	return plan.Outcome{
		Result: result.Scenario{Verdict: result.Passed},
		Inventory: &plan.Inventory{
			Controllers: []string{"op"}, Targets: []world.Target{{Type: world.ClusterTarget, Name: "main", Nodes: 1}},
			Fields: []world.Field{{Step: 3, Object: ref.Object{Kind: "ConfigMap", Name: "a"}, Path: "data.size", Value: `"10Gi"`}},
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
	b := &base{name: "s", Plan: plan.Plan{Steps: ownSteps, Seed: 1}, clock: newClock(true, 0)}
	b.survey([]plan.Outcome{cleanRun(1), cleanRun(2)})
	return b
}

func TestTheSweepAddressesWhatCanMatter(t *testing.T) {
	b := surveyed()
	var places []string
	for _, f := range b.sweep {
		if f.Label == "error" {
			places = append(places, f.Place)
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
	if diff := cmp.Diff(want, places); diff != "" || b.dropped != 4 { // two requests, and two kills that equal another
		t.Errorf("dropped %d, not 4; places:\n%s", b.dropped, diff)
	}
	for _, sort := range []string{
		"kill before", "kill after", "conflict", "lost reply", "refusal", "deleted at once", "deleted midway", "deleted later", "down meanwhile", "rejected", "stop",
		"held", "expired", "stale restart", "changes as one", "away briefly", "away long", "mistake",
	} {
		if !slices.ContainsFunc(b.sweep, func(f *plan.Placed) bool { return f.Label == sort }) {
			t.Errorf("the sweep has no %q", sort)
		}
	}
}

func TestLongFaultsLastTheGraceOnARealClock(t *testing.T) {
	away := trial{base: &base{}, faults: []*plan.Placed{{Action: fault.After{Step: fault.Kill{For: plan.Long}}}}}
	for c, want := range map[clock]time.Duration{newClock(true, 0): time.Hour, newClock(false, 0): 30 * time.Second, newClock(false, 90*time.Second): 90 * time.Second} {
		p, at, _ := away.plan(c)
		if got := plan.Find[fault.Kill](p.Steps[at[0]].Action)[0].For; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// quiet is an Observer that keeps the reproductions.
type quiet struct {
	Observer[plan.Plan]
	reproductions []plan.Plan
}

func (*quiet) Clean(plan.Plan, plan.Outcome) {}
func (*quiet) Progress(string)               {}
func (*quiet) Sighted(result.Finding)        {}
func (*quiet) Found(result.Finding)          {}

func (*quiet) Broke(_ plan.Plan, o plan.Outcome) result.Scenario { return o.Result }

func (q *quiet) Reproduce(p plan.Plan, _ string, _ *result.Failure, _ string) result.Scenario {
	q.reproductions = append(q.reproductions, p)
	return result.Scenario{}
}

func actionsOf[T any](p plan.Plan) (all []T) {
	for _, step := range p.Steps {
		all = append(all, plan.Find[T](step.Action)...)
	}
	return all
}

// searchPairBug searches a pretend system that fails only if one fault hits a request for a Pod and another one for a Service.
func searchPairBug(t *testing.T, parallel int) (*result.Chaos, []plan.Plan) {
	observer := &quiet{}
	s := Search[plan.Plan]{Options: Options{Seed: 5, Runs: 400, Parallel: parallel}, Observer: observer, Result: &result.Chaos{}}
	s.Run = func(_ context.Context, p plan.Plan) plan.Outcome {
		o := cleanRun(p.Seed)
		hits := func(kind string) bool {
			return slices.ContainsFunc(actionsOf[fault.Requests](p), func(r fault.Requests) bool { return r.Calls.Object.Kind == kind })
		}
		o.Moves = []uint32{uint32(p.Seed % 50)}
		if hits("Pod") && hits("Service") {
			o.Fail(&result.Failure{Check: result.CheckConverges, Wanted: "the goal", Found: fmt.Sprint("stuck for ", p.Seed)})
		}
		return o
	}
	s.Explore(t.Context(), []Start[plan.Plan]{{
		Name: "s", Plan: plan.Plan{Steps: ownSteps, Seed: 1}, VirtualTime: true,
		Job: func(p plan.Plan, _ string, _ Purpose) plan.Plan { return p },
	}})
	s.Result.WallSeconds = 0
	return s.Result, observer.reproductions
}

func TestABugThatNeedsTwoFaultsShrinksToTwo(t *testing.T) {
	sum, reproductions := searchPairBug(t, 1)
	if len(sum.Findings) != 1 || sum.Findings[0].Faults != 2 || sum.Findings[0].Count < 10 || !sum.Findings[0].Repeats {
		t.Fatalf("want one finding of two faults, seen often; got %+v", sum.Findings)
	}
	if !slices.Contains(actionsOf[fault.Answer](reproductions[0]), fault.Answer{Status: 500}) {
		t.Errorf("no fault was made plainer: %+v", reproductions[0])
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
	of := func(f plan.Placed, harm plan.Harm, cures *result.Cures) cause {
		failure := &result.Failure{Check: result.CheckConverges, Wanted: "ready", Found: f.Label, Cures: cures}
		return causeOf(trial{base: b, faults: []*plan.Placed{&f}}, plan.Outcome{Result: result.Scenario{Failure: failure}, Harm: harm})
	}
	secret, nudge := plan.Harm{What: "Secret ends wrong"}, &result.Cures{Touching: true}
	admitted := plan.Harm{What: secret.What, Admitted: "Db"}
	known := of(plan.Placed{Label: "kill after"}, secret, nil)
	for name, c := range map[string]struct {
		cause
		same bool
		rank result.Rank
	}{
		"another fault of the family":     {of(plan.Placed{Label: "error"}, secret, &result.Cures{}), true, result.RankStuck},
		"a child that is never put back":  {of(plan.Placed{Family: plan.Deletion}, secret, nil), false, result.RankStuck},
		"another object":                  {of(plan.Placed{}, plan.Harm{What: "Service ends wrong"}, nil), false, result.RankStuck},
		"a lost wake-up":                  {of(plan.Placed{}, secret, nudge), false, result.RankStuck},
		"an edit that a reconcile undoes": {of(plan.Placed{Family: plan.Edit}, secret, nudge), false, result.RankDrifts},
		"a failure that is reported":      {of(plan.Placed{}, admitted, nil), false, result.RankGivesUp},
		"giving up at a conflict":         {of(plan.Placed{Routine: true}, admitted, nil), true, result.RankStuck},
		"giving up for good at a mistake": {of(plan.Placed{Family: plan.Mistake}, admitted, nil), false, result.RankStuck},
	} {
		if (c.id() == known.id()) != c.same || c.rank != c.cause.rank {
			t.Errorf("%s: got %q, ranked %s", name, c.cause, c.cause.rank)
		}
	}
}

func TestTheSweepTriesOneOfEachBeforeASecond(t *testing.T) {
	q := queue{counts: map[string]*float64{}}
	for _, label := range []string{"kill", "error"} {
		for _, place := range []string{`next update of Pod "a"`, `2nd update of Pod "a"`, `next update of Pod "b"`, `next create of Secret "a"`} {
			q.add(trial{base: &base{name: label + " " + place}}, label, place, plan.Likely)
		}
	}
	q.add(trial{base: &base{name: "outage"}}, "outage", "node", plan.Usual)
	var got []string
	for next, more := q.next(); more; next, more = q.next() {
		got = append(got, next.base.name)
	}
	want := []string{
		`kill next update of Pod "a"`, `error next update of Pod "b"`, "outage", `kill next create of Secret "a"`, `error next create of Secret "a"`,
		`kill next update of Pod "b"`, `error next update of Pod "a"`, `kill 2nd update of Pod "a"`, `error 2nd update of Pod "a"`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSymptomsComeFromFieldsAndNotFromWords(t *testing.T) {
	of := func(f result.Failure) string { return symptom(&f) }
	for _, c := range []struct {
		a, b result.Failure
		same bool
	}{
		{result.Failure{Source: "a.go:1", Message: "one"}, result.Failure{Source: "a.go:1", Message: "another"}, true},
		{result.Failure{Source: "a.go:1"}, result.Failure{Source: "a.go:2"}, false},
		{result.Failure{Actor: "db-2", Message: `"x"`}, result.Failure{Actor: "db-3", Message: `"y"`}, true},
		{result.Failure{Actor: "db"}, result.Failure{Actor: "web"}, false},
		{result.Failure{Kind: "Pod", Wanted: "w", Found: "a"}, result.Failure{Kind: "Pod", Wanted: "w", Found: "b"}, true},
		{result.Failure{Kind: "Pod", Wanted: "w"}, result.Failure{Kind: "Job", Wanted: "w"}, false},
	} {
		if (of(c.a) == of(c.b)) != c.same {
			t.Errorf("%q and %q are the same: want %v", of(c.a), of(c.b), c.same)
		}
	}
}

func TestALifeThatTheHarnessCannotRunIsReported(t *testing.T) {
	for check, want := range map[result.Check]int{result.CheckHarness: 1, result.CheckBadInput: 0} {
		s := Search[plan.Plan]{Observer: &quiet{}, Result: &result.Chaos{}}
		s.starts = []Start[plan.Plan]{{Job: func(p plan.Plan, _ string, _ Purpose) plan.Plan { return p }}}
		var outcome plan.Outcome
		outcome.Fail(result.Errorf(check, "no verdict"))
		if s.tally(t.Context(), trial{base: surveyed().with(life.Life{}), probe: true}, outcome); s.Result.BrokenRuns != want {
			t.Errorf("%s: %d runs count as broken", check, s.Result.BrokenRuns)
		}
	}
}

func TestATrialThatDoesNotEndIsLeftUntried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := Search[plan.Plan]{Options: Options{Sweep: true, Budget: true, For: time.Minute, Parallel: 1}, Observer: &quiet{}, Result: &result.Chaos{}}
		s.Run = func(ctx context.Context, p plan.Plan) plan.Outcome {
			if slices.ContainsFunc(p.Steps, func(step plan.Step) bool { return step.Role == plan.Fault }) {
				<-ctx.Done()
			}
			return cleanRun(p.Seed)
		}
		s.Explore(t.Context(), []Start[plan.Plan]{{
			Plan: plan.Plan{Steps: []plan.Step{{Keyword: plan.When, Role: plan.Change, Action: change.Rest{}}}}, VirtualTime: true,
			Job: func(p plan.Plan, _ string, _ Purpose) plan.Plan { return p },
		}})
		if s.Result.Runs != 0 || s.Result.Untried == 0 || s.Result.WallSeconds != 90 {
			t.Errorf("got %+v", s.Result)
		}
	})
}
