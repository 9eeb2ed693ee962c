// Package search looks for faults that break recovery. It reads clean runs of a scenario for places where a fault
// could matter, and makes each trial that scenario plus steps of the public vocabulary. So a finding is its own
// reproduction, and the search needs to know nothing of any kind of fault, check, controller or backend.
//
// It is internal to Righting: its exports are no promise.
package search

import (
	"context"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/plan"

	"github.com/righting-harness/righting/sim/result"
)

// RunFunc runs a job. It is called concurrently.
type RunFunc[J any] func(context.Context, J) plan.Outcome

// Options says how far to search.
type Options struct {
	Seed  uint64
	Sweep bool
	// Runs is the number of random runs, over all shards. For ends the search, and with no Runs asks for as many as fit.
	Runs int
	For  time.Duration
	// Shard counts from 0, below Shards. With no Shards, the work is not split.
	Shard, Shards int
	// Grace is 0 for the clock's default.
	Grace time.Duration
	// Parallel is how many jobs may run at once.
	Parallel int
}

// Observer saves and shows what a search comes upon. It is called on the searching goroutine.
type Observer[J any] interface {
	// Clean is given one run without faults of each scenario: the first that did not pass, if any.
	Clean(J, plan.Outcome)
	// Reproduce saves a failing job of a scenario under a name, and returns its run in full.
	Reproduce(job J, name string, failure *result.Failure, scenario string) result.Scenario
	Found(result.Finding)
	// Broke saves a run that could not be judged.
	Broke(J, plan.Outcome) result.Scenario
	Confirmed(result.Finding, result.Scenario)
	Progress(line string)
}

// Search is one search. Set its exported fields, and call Explore.
type Search[J any] struct {
	Options
	Run      RunFunc[J]
	Observer Observer[J]
	// Result is kept up to date as the search goes.
	Result *result.Chaos

	starts   []Start[J]
	began    time.Time
	planned  int
	findings []finding
	covered  map[result.Coverage]int
}

// Explore searches until its options are met or ctx ends.
func (s *Search[J]) Explore(ctx context.Context, starts []Start[J]) {
	s.starts, s.began, s.covered = starts, time.Now(), map[result.Coverage]int{}
	defer func() { s.Result.WallSeconds = time.Since(s.began).Seconds() }()
	if s.Shards > 0 {
		s.Result.Shards = []string{fmt.Sprintf("%d/%d", s.Shard, s.Shards)}
	}
	var bases []*base
	for start := range starts {
		if b := s.establish(ctx, start); b != nil {
			bases = append(bases, b)
		}
	}
	sweep := s.sweepOf(bases)
	shards := max(s.Shards, 1)
	random := (s.Runs + shards - 1 - s.Shard) / shards
	endless := s.Runs == 0 && s.For > 0
	if !endless {
		s.planned = len(sweep) + random
	}
	s.stream(ctx, "sweep", func(i int) (trial, bool) {
		if i < len(sweep) {
			return sweep[i], true
		}
		return trial{}, false
	}, func(trial, plan.Outcome) {})
	s.Result.Untried = len(sweep) - s.Result.Runs
	e := newExplorer(bases, s.Seed, s.Shard)
	s.stream(ctx, "random", func(i int) (trial, bool) {
		if len(e.bases) > 0 && (endless || i < random) {
			return e.draw(), true
		}
		return trial{}, false
	}, func(t trial, outcome plan.Outcome) {
		e.learn(t, outcome.Moves)
		s.Result.States = len(e.states)
	})
}

// cleanRuns is how many schedules a scenario must pass under, and in all of which a name must come up to be relied on.
const cleanRuns = 3

// establish runs a scenario without faults, and returns nil unless it passes.
func (s *Search[J]) establish(ctx context.Context, index int) *base {
	start := s.starts[index]
	b := &base{start: index, name: start.Name, Plan: start.Plan, clock: newClock(start.VirtualTime, s.Grace)}
	b.Steps = fault.KeepAll(b.Steps) // so that runs without the search's faults keep the scenario's own
	s.Observer.Progress("running without faults: " + b.name)
	var clean []plan.Outcome
	for i := range uint64(cleanRuns) {
		job := s.job(trial{base: b, seed: b.Seed + i}, b.clock, b.name, Clean)
		outcome := s.Run(ctx, job)
		if ctx.Err() != nil {
			return nil
		}
		if outcome.Result.Failure != nil { // as a @known-bug has, though it passes
			outcome.Result.Notes = append(outcome.Result.Notes, "this is a run without faults, so nothing was searched from it")
			s.Observer.Clean(job, outcome)
			return nil
		}
		if clean = append(clean, outcome); len(clean) == cleanRuns {
			s.Observer.Clean(job, outcome)
		}
	}
	b.survey(clean)
	return b
}

// sweepOf is this shard's part of the sweep. It splits by the faults' places, which shards agree on even where their
// clean runs differ in order.
func (s *Search[J]) sweepOf(bases []*base) []trial {
	if !s.Sweep {
		return nil
	}
	var trials []trial
	for _, b := range bases {
		s.Result.Dropped += b.dropped
		for _, f := range b.sweep {
			if int(crc32.ChecksumIEEE(fmt.Append(nil, f.Before, f.Place, f.Label)))%max(s.Shards, 1) == s.Shard {
				trials = append(trials, trial{base: b, faults: []*plan.Placed{f}, seed: b.Seed})
			}
		}
	}
	return trials
}

func (s *Search[J]) try(ctx context.Context, t trial) plan.Outcome {
	return s.Run(ctx, s.job(t, t.base.clock, t.base.name, Trial))
}

func (s *Search[J]) job(t trial, c clock, name string, purpose Purpose) J {
	p, _ := t.plan(c)
	return s.starts[t.base.start].Job(p, name, purpose)
}

// window is how far trials are drawn ahead of the outcomes that guide them. It is fixed, and outcomes are taken in
// order, so that a seed gives the same search with any number of workers.
const window = 128

// stream runs trials until next has no more, or time is up.
func (s *Search[J]) stream(ctx context.Context, doing string, next func(i int) (trial, bool), learn func(trial, plan.Outcome)) {
	type flight struct {
		trial   trial
		outcome chan plan.Outcome
	}
	over := func() bool { return ctx.Err() != nil || s.For > 0 && time.Since(s.began) >= s.For }
	queue := make(chan flight, window)
	defer close(queue)
	for range s.Parallel {
		go func() {
			for f := range queue {
				if !over() {
					if outcome := s.try(ctx, f.trial); ctx.Err() == nil {
						f.outcome <- outcome
					}
				}
				close(f.outcome)
			}
		}()
	}
	var flying []flight
	for drawn, more := 0, true; ; flying = flying[1:] {
		for more && len(flying) < window && !over() {
			f := flight{outcome: make(chan plan.Outcome, 1)}
			if f.trial, more = next(drawn); more {
				drawn, flying = drawn+1, append(flying, f)
				queue <- f
			}
		}
		if len(flying) == 0 {
			return
		}
		if outcome, ran := <-flying[0].outcome; ran {
			s.tally(ctx, flying[0].trial, outcome)
			learn(flying[0].trial, outcome)
			s.Observer.Progress(s.progress(doing))
		}
	}
}
