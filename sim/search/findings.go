package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
)

// repeatAttempts gives a failure that depends on map order a fair chance to show again.
const repeatAttempts = 3

// finding is what the search keeps beside each result.Finding, at the same index.
type finding struct {
	cause   cause
	trial   trial
	symptom string
}

// failed is a trial, and how it failed.
type failed struct {
	trial
	outcome plan.Outcome
}

func (f failed) cause() cause { return causeOf(f.trial, f.outcome) }

func (f failed) failure() *result.Failure { return f.outcome.Result.Failure }

// triage counts a failure toward a known finding, or makes a new one of it.
func (s *Search[J]) triage(ctx context.Context, t trial, outcome plan.Outcome) {
	f := failed{t, outcome}
	// What a run has left wrong shows only beside clean runs that end where it did.
	if cut, early := f.cutShort(); early {
		key := fmt.Sprintf("%p %d %v %s", t.base, cut.upTo, f.cause(), withoutNumbers(f.failure().Found, ""))
		if known, seen := s.causes[key]; seen && s.attribute(known) {
			return
		}
		if again := s.try(ctx, cut); again.Result.Verdict == result.Failed && !again.Unclean {
			f = failed{cut, again}
			s.causes[key] = f.cause()
		}
	}
	if s.attribute(f.cause()) {
		return
	}
	if len(f.faults) > 1 {
		if f = s.dropFaults(ctx, f); s.attribute(f.cause()) {
			return
		}
	}
	if f.outcome.Harm.BesideGoal {
		f, _ = s.failsAlike(ctx, f, f.withoutMissedGoals())
	}
	c := f.cause()
	found := result.Finding{ID: c.id(), Rank: c.rank, Cause: c.String(), Check: f.failure().Check, Count: 1, Accepted: s.Accept[c.id()]}
	s.shrinking[found.Cause] = 0
	s.Observer.Sighted(found)
	if found.Fails() {
		f, found.Repeats = s.shrink(ctx, f)
	}
	shrunk := f
	f.only, f.mayGiveUp = f.failure().Check, found.Rank == result.RankStuck && f.outcome.Harm.Phased && f.outcome.Harm.Admitted == "" && f.excuses() && c.after != ""
	f.butForDetails = found.Rank != result.RankCosmetic
	found.Check, found.Faults = f.failure().Check, len(f.faults)
	labels := append([]string{"no fault"}, f.labels()...)
	job := s.job(f.trial, f.base.clock, f.title(), Shown)
	s.aside(func() {
		found.Run = s.Observer.Reproduce(job, c.subject()+" "+labels[len(labels)-1], f.failure(), f.base.name)
	})
	found.Repeats = found.Repeats || found.Run.Trace != ""
	// Where runs are scarce, that of the reproduction is the only repeat.
	for i := 0; i < repeatAttempts && !found.Repeats && !s.Budget; i++ {
		_, found.Repeats = s.failsAlike(ctx, shrunk, shrunk.trial)
	}
	found.Count += s.shrinking[found.Cause]
	delete(s.shrinking, found.Cause)
	if found.Repro = found.Run.Repro; f.outcome.Harm.Detail != "" {
		found.Run.Notes = append(found.Run.Notes, "beside a run without faults, "+f.outcome.Harm.Detail)
	}
	s.findings, s.Result.Findings = append(s.findings, finding{c, f.trial, symptom(f.failure())}), append(s.Result.Findings, found)
	if s.FailFast && found.Fails() {
		s.failed.Store(true)
		s.Result.Budgeted = true
	}
	s.Observer.Found(found)
}

// withoutMissedGoals returns the trial in which only the comparison with clean runs follows the step that failed.
func (f failed) withoutMissedGoals() trial {
	t := f.trial
	_, _, latest := f.plan(f.base.clock)
	t.goalless, t.skipped = true, slices.Clone(t.skipped)
	for _, i := range latest[min(f.outcome.StepsPassed, len(latest)):] {
		if i < f.end() && f.base.Steps[i].Role == plan.Goal {
			t.skipped = append(t.skipped, i)
		}
	}
	return t
}

// cutShort returns the trial that ends with the goals at which this one failed, if it has more to come.
func (f failed) cutShort() (trial, bool) {
	_, _, latest := f.plan(f.base.clock)
	if f.outcome.StepsPassed >= len(latest) || !f.failure().Check.IsUnmetGoal() || f.outcome.Unclean {
		return trial{}, false
	}
	cut := f.endingAt(f.base.endOf(latest[f.outcome.StepsPassed]))
	return cut, cut.end() < f.end()
}

func (s *Search[J]) attribute(c cause) bool {
	if _, sighted := s.shrinking[c.String()]; sighted {
		s.shrinking[c.String()]++
		return true
	}
	at := slices.IndexFunc(s.findings, func(known finding) bool { return known.cause.String() == c.String() })
	if at >= 0 {
		s.Result.Findings[at].Count++
	}
	return at >= 0
}
