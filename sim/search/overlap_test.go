package search

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
)

// slow is an Observer whose reproductions take time.
type slow struct{ *quiet }

func (slow) Reproduce(plan.Plan, string, *result.Failure, string) result.Scenario {
	time.Sleep(time.Minute)
	return result.Scenario{}
}

func (slow) Confirmed(result.Finding, result.Scenario) {}

// slowSystem takes a while over each run, and has one bug with Pods and another with Services.
type slowSystem struct {
	mu            sync.Mutex
	running, most int
}

func (m *slowSystem) run(ctx context.Context, p plan.Plan) plan.Outcome {
	count := func(change int) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.running += change
		m.most = max(m.most, m.running)
	}
	count(1)
	defer count(-1)
	o, takes := cleanRun(p.Seed), 10*time.Second
	for _, r := range actionsOf[fault.Requests](p) {
		if kind := r.Calls.Object.Kind; kind == "Pod" || kind == "Service" {
			o.Fail(&result.Failure{Check: result.CheckConverges, Wanted: kind})
			takes = time.Minute
		}
	}
	select {
	case <-time.After(takes):
	case <-ctx.Done():
	}
	return o
}

// sweepSlowly returns a search that has ended, and how many runs it made at once. It must be called in a bubble.
func sweepSlowly(t *testing.T, options Options) (*Search[plan.Plan], int) {
	var system slowSystem
	options.Sweep = true
	s := &Search[plan.Plan]{Options: options, Run: system.run, Observer: slow{&quiet{}}, Result: &result.Chaos{}}
	steps := slices.Clone(ownSteps)
	for i := range steps {
		steps[i].Action = change.Rest{}
	}
	s.Explore(t.Context(), []Start[plan.Plan]{{
		Name: "s", Plan: plan.Plan{Steps: steps, Seed: 1}, Job: func(p plan.Plan, _ string, _ Purpose) plan.Plan { return p },
	}})
	if system.running != 0 {
		t.Errorf("%d runs outlive the search", system.running)
	}
	return s, system.most
}

func wide(n int, o Options) Options {
	o.Parallel, o.Width = 64, func() int { return n }
	return o
}

func TestRunsThatOverlapFindTheSameSooner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		counts := func(s *Search[plan.Plan]) map[string]int {
			all := map[string]int{"runs": s.Result.Runs, "untried": s.Result.Untried, "findings": len(s.Result.Findings)}
			for _, f := range s.Result.Findings {
				all[f.Cause] = f.Count
			}
			return all
		}
		inOrder, _ := sweepSlowly(t, Options{Parallel: 2})
		atOnce, most := sweepSlowly(t, wide(64, Options{}))
		if diff := cmp.Diff(counts(inOrder), counts(atOnce)); diff != "" || len(inOrder.Result.Findings) < 2 {
			t.Errorf("of %v:\n%s", counts(inOrder), diff)
		}
		if took := atOnce.Result.WallSeconds; most < 20 || took > inOrder.Result.WallSeconds/4 {
			t.Errorf("with %d at once it took %.0f s, and else %.0f s", most, took, inOrder.Result.WallSeconds)
		}
	})
}

func TestRunsThatOverlapStopWhenTheyShould(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if s, _ := sweepSlowly(t, wide(64, Options{FailFast: true})); len(s.Result.Findings) != 1 {
			t.Errorf("failing fast, it found %+v", s.Result.Findings)
		}
		if s, _ := sweepSlowly(t, wide(1, Options{For: 15 * time.Second})); s.Result.Runs != 1 || s.Result.Untried == 0 {
			t.Errorf("with time for one run it made %d, and left %d", s.Result.Runs, s.Result.Untried)
		}
	})
}

func TestFindingsAreConfirmedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := sweepSlowly(t, Options{Parallel: 2})
		var backend slowSystem
		s.Confirm(t.Context(), "real", func(ctx context.Context, p plan.Plan) plan.Outcome {
			o := backend.run(ctx, p)
			if o.Result.Failure.Wanted == "Pod" {
				return cleanRun(1)
			}
			return o
		})
		verdicts := map[string]result.Verdict{}
		for i, f := range s.Result.Findings {
			verdicts[s.findings[i].symptom] = f.Confirmed["real"]
		}
		want := map[string]result.Verdict{"unmet goal (Pod)": result.Passed, "unmet goal (Service)": result.Failed}
		if diff := cmp.Diff(want, verdicts); diff != "" || backend.most != len(s.Result.Findings) {
			t.Errorf("%d at once:\n%s", backend.most, diff)
		}
		if slices.ContainsFunc(s.Result.Findings, func(f result.Finding) bool { return !f.Repeats }) {
			t.Errorf("some do not repeat: %+v", s.Result.Findings)
		}
	})
}
