package search

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"

	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
)

// recoveryBounds are the upper ends, in seconds, of the histogram's buckets.
var recoveryBounds = []float64{0.1, 1, 3, 10, 30, 60, 180, 600, 1200, 3600, 86400}

// tally counts a trial's outcome.
func (s *Search[J]) tally(ctx context.Context, t trial, outcome plan.Outcome) {
	r, sum := outcome.Result, s.Result
	sum.Runs++
	sum.WallSeconds = time.Since(s.began).Seconds()
	failed, fired := r.Verdict == result.Failed, t.fired(outcome)
	switch {
	case t.probe && (r.Failure == nil || r.Failure.Check != result.CheckHarness):
		s.tallyProbe(ctx, t, outcome)
		return
	case r.Failure != nil && t.provesNothing(outcome):
		sum.Unfired++
		return
	case failed:
		s.triage(ctx, t, outcome)
	case r.Failure != nil && r.Failure.Check != result.CheckUnfired:
		if sum.BrokenRuns++; len(sum.Broken) < result.MaxBroken {
			job := s.job(t, t.base.clock, t.title(), Shown)
			sum.Broken = append(sum.Broken, s.Observer.Broke(job, outcome))
		}
		return
	case len(fired) == 0: // the scenario's own do not count
		sum.Unfired++
		return
	case r.RecoverySeconds != nil:
		s.countRecovery(*r.RecoverySeconds)
	}
	for _, f := range fired {
		s.cover(t.base.name, f, failed)
	}
}

// provesNothing reports whether a failure is that of what the search has made of a scenario, and not of a controller:
// its clean runs do not all pass, or the server refuses the user for what a fault has done to the user's own objects.
func (t trial) provesNothing(outcome plan.Outcome) bool {
	made := t.base.origin != nil || t.upTo > 0
	return outcome.Unclean && made || outcome.Result.Failure.Check == result.CheckBadInput && (made || t.family() >= plan.Edit)
}

// tallyProbe counts the first run of a life, or of a recovery. One that fails was no way to go on, unless no input excuses that.
func (s *Search[J]) tallyProbe(ctx context.Context, t trial, outcome plan.Outcome) {
	o, failure := t.base.origin, outcome.Result.Failure
	failed := false
	if l := o.life; l != nil && outcome.Result.Verdict == result.Failed {
		_, _, latest := t.plan(t.base.clock)
		reached := outcome.StepsPassed >= slices.Index(latest, o.from) // or an earlier step has failed by chance
		failed = failure.Check.Rank() == result.RankUnstable || reached && (l.Owed && failure.Check.IsUnmetGoal() || l.Hostile && failure.Check == result.CheckInvariant)
	}
	if failed {
		t.probe, t.alone = false, true
		s.triage(ctx, t, outcome)
	}
	if !failed && (failure != nil || o.life == nil || o.label == "") {
		s.Result.Unfired++
		return
	}
	s.cover(t.base.name, &plan.Placed{Place: o.place, Label: o.label}, failed)
}

func (s *Search[J]) cover(scenario string, f *plan.Placed, failed bool) {
	key := result.Coverage{Scenario: scenario, Place: f.Place, Fault: f.Label}
	at, known := s.covered[key]
	if !known {
		at = len(s.Result.Coverage)
		s.covered[key], s.Result.Coverage = at, append(s.Result.Coverage, key)
	}
	cell := &s.Result.Coverage[at]
	if cell.Runs++; failed {
		cell.Failed++
	}
}

func (s *Search[J]) countRecovery(seconds float64) {
	bound, _ := slices.BinarySearch(recoveryBounds, seconds)
	s.Result.AddRecovery(result.Bucket{UpToSeconds: recoveryBounds[min(bound, len(recoveryBounds)-1)], Runs: 1})
}

// progress is the live line.
func (s *Search[J]) progress(doing string) string {
	elapsed, runs := time.Since(s.began), s.Result.Runs
	line := fmt.Sprintf("%s: %s, %.0f a minute, %s", doing, numbers.Count(runs, "run"), float64(runs)/elapsed.Minutes(), numbers.Count(len(s.findings), "finding"))
	var left []time.Duration
	if s.left() > 0 && runs > 0 && (s.For == 0 || s.Runs > 0 || s.Budget) {
		left = append(left, time.Duration(float64(elapsed)*float64(s.left())/float64(runs)))
	}
	if s.For > 0 {
		left = append(left, s.For-elapsed)
	}
	if len(left) > 0 {
		line += fmt.Sprintf(", %v left", max(slices.Min(left), 0).Round(time.Second))
	}
	return line
}
