package search

import (
	"context"
	"fmt"

	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
)

// Confirm replays each finding that fails the search on a real backend, with the timings of a real clock, and records
// its verdict there. It asks for all the runs at once, so run must make those wait for which it has no room.
func (s *Search[J]) Confirm(ctx context.Context, backend string, run RunFunc[J]) {
	type replay struct {
		finding int
		result  result.Scenario
	}
	replays, asked := make(chan replay), 0
	for i, f := range s.findings {
		if s.Result.Findings[i].Fails() {
			asked++
			job := s.job(f.trial, newClock(false, s.Grace), f.trial.base.name, Shown)
			go func() { replays <- replay{i, run(ctx, job).Result} }()
		}
	}
	for done := range asked {
		s.Observer.Progress(fmt.Sprintf("confirming %s on %s: %d done", numbers.Count(asked, "finding"), backend, done))
		got := <-replays
		if ctx.Err() != nil {
			continue
		}
		i, r := got.finding, got.result
		// Some other failure confirms nothing.
		if r.Verdict == result.Failed && symptom(r.Failure) != s.findings[i].symptom {
			r.Verdict = result.Inconclusive
		}
		s.Result.Findings[i].Confirmed = map[string]result.Verdict{backend: r.Verdict}
		s.Observer.Confirmed(s.Result.Findings[i], r)
	}
}
