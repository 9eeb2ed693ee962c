package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/result"
)

// repeatAttempts gives a failure that depends on map order a fair chance to show again.
const repeatAttempts = 3

// finding is what the search keeps beside each result.Finding, at the same index.
type finding struct {
	cause cause
	trial trial
}

// triage counts a failure toward a known finding, or makes a new one of it.
func (s *Search[J]) triage(ctx context.Context, t trial, failure *result.Failure) {
	if s.attribute(causeOf(t, failure)) {
		return
	}
	s.Observer.Progress(s.progress("shrinking a failure"))
	again := s.fails(ctx, t, symptom(t, failure), repeatAttempts)
	if again != nil {
		t, failure = s.shrink(ctx, t, again)
	}
	cause := causeOf(t, failure)
	if s.attribute(cause) {
		return
	}
	found := result.Finding{Cause: cause.String(), Check: failure.Check, Count: 1, Faults: len(t.faults), Repeats: again != nil}
	found.Run = s.Observer.Reproduce(s.job(t, t.base.clock, t.title(), Shown), t.reproName(), failure, t.base.name)
	found.Repro = found.Run.Repro
	s.findings, s.Result.Findings = append(s.findings, finding{cause, t}), append(s.Result.Findings, found)
	s.Observer.Found(found)
}

func (s *Search[J]) attribute(c cause) bool {
	at := slices.IndexFunc(s.findings, func(known finding) bool { return known.cause.explains(c) })
	if at >= 0 {
		s.Result.Findings[at].Count++
	}
	return at >= 0
}

// fails runs a trial up to so many times, and returns its first failure with that symptom, or nil.
func (s *Search[J]) fails(ctx context.Context, t trial, wanted string, attempts int) *result.Failure {
	for range attempts {
		if r := s.try(ctx, t).Result; r.Verdict == result.Failed && symptom(t, r.Failure) == wanted {
			return r.Failure
		}
	}
	return nil
}

// shrink drops each fault that the failure does not need, and then swaps each for the plainest at its place that will do.
func (s *Search[J]) shrink(ctx context.Context, t trial, failure *result.Failure) (trial, *result.Failure) {
	wanted := symptom(t, failure)
	adopt := func(candidate trial) bool {
		// Without a fault the schedule shifts, so a second one gets a try too.
		for _, candidate.seed = range []uint64{t.seed, t.base.Seed} {
			if f := s.fails(ctx, candidate, wanted, 1); f != nil {
				t, failure = candidate, f
				return true
			}
		}
		return false
	}
	for i := len(t.faults) - 1; i >= 0; i-- {
		if adopt(t.without(i)) {
			i = len(t.faults) // the others may have been needed only for this one's sake
		}
	}
	for i := range t.faults {
		for _, plainer := range t.base.sweep {
			if plainer == t.faults[i] || (plainer.Place == t.faults[i].Place && adopt(t.with(i, plainer))) {
				break
			}
		}
	}
	return t, failure
}

// Confirm replays each finding on a real backend, with the timings of a real clock, and records its verdict there.
func (s *Search[J]) Confirm(ctx context.Context, backend string, run RunFunc[J]) {
	for i, f := range s.findings {
		s.Observer.Progress(fmt.Sprintf("confirming finding %d of %d on %s", i+1, len(s.findings), backend))
		r := run(ctx, s.job(f.trial, newClock(false, s.Grace), f.trial.base.name, Shown)).Result
		if ctx.Err() != nil {
			return
		}
		// Some other failure confirms nothing.
		if r.Verdict == result.Failed && symptom(f.trial, r.Failure) != f.cause.symptom {
			r.Verdict = result.Inconclusive
		}
		s.Result.Findings[i].Confirmed = map[string]result.Verdict{backend: r.Verdict}
		s.Observer.Confirmed(s.Result.Findings[i], r)
	}
}
