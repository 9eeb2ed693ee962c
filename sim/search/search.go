// Package search looks for faults that break recovery. It reads clean runs of a scenario for places where a fault
// could matter, and makes each trial that scenario plus steps of the public vocabulary. So a finding is its own
// reproduction, and the search needs to know nothing of any kind of fault, check, controller or backend.
//
// It is internal to Righting: its exports are no promise.
package search

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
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
	// Budget makes For only the time that the sweep may take. What it leaves untried is then no error, no random runs
	// follow, and each scenario is taken to be known to pass, and run once without faults.
	Budget bool
	// FailFast ends the search with the first finding that fails it.
	FailFast bool
	// Accept holds the reason for each finding that is to stand, by its ID.
	Accept map[string]string
	// Shard counts from 0, below Shards. With no Shards, the work is not split.
	Shard, Shards int
	// Grace is 0 for the clock's default.
	Grace time.Duration
	// Parallel is how many jobs may run at once.
	Parallel int
	// Width, if set, says how many may run just now. It is for a real clock: outcomes are then taken as they come.
	Width func() int
}

// Observer saves and shows what a search comes upon. No two calls are made at once, but for Reproduce, if the search has a Width.
type Observer[J any] interface {
	// Clean is given one run without faults of each scenario: the first that did not pass, if any.
	Clean(J, plan.Outcome)
	// Sighted is told of a new finding before it is shrunk, when it has no run yet.
	Sighted(result.Finding)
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

	starts []Start[J]
	began  time.Time
	// left counts the runs that are known to remain, or is 0.
	left func() int
	// turns has a place for each job that is running.
	turns    chan struct{}
	findings []finding
	// shrinking counts the further failures of each cause that has been sighted, and is not yet among the findings.
	shrinking map[string]int
	// baton is held by whoever acts for a search that has a Width.
	baton sync.Mutex
	// failed is set once FailFast has ended the search.
	failed atomic.Bool
	// causes holds those of failures that had to be run again to tell.
	causes map[string]cause
	// swept holds the faults that the sweep has tried.
	swept   map[*plan.Placed]bool
	covered map[result.Coverage]int
}

// Explore searches until its options are met or ctx ends. What one scenario applies is a source of changes for the others.
func (s *Search[J]) Explore(ctx context.Context, starts []Start[J]) {
	s.starts, s.began, s.covered, s.causes = starts, time.Now(), map[result.Coverage]int{}, map[string]cause{}
	s.turns, s.left, s.Result.Budgeted = make(chan struct{}, s.Parallel), func() int { return 0 }, s.Budget
	s.shrinking = map[string]int{}
	defer func() { s.Result.WallSeconds = time.Since(s.began).Seconds() }()
	if s.Shards > 0 {
		s.Result.Shards = []string{fmt.Sprintf("%d/%d", s.Shard, s.Shards)}
	}
	bases, surveys := s.establish(ctx)
	shards := max(s.Shards, 1)
	random := (s.Runs + shards - 1 - s.Shard) / shards
	endless := s.Runs == 0 && s.For > 0 && !s.Budget
	if s.Sweep {
		s.sweep(ctx, bases, surveys, random)
	}
	e := newExplorer(bases, s.Seed, s.Shard)
	s.left = func() int { return max(random-e.learnt, 0) }
	s.stream(ctx, "random", func(int) int { return window }, func() (trial, bool) {
		if len(e.bases) > 0 && (endless || e.drawn < random) {
			return e.draw(), true
		}
		return trial{}, false
	}, func(t trial, outcome plan.Outcome) {
		s.tally(ctx, t, outcome)
		e.learn(t, outcome.Moves)
		s.Result.States = len(e.states)
	})
	if s.Sweep && s.Shards <= 1 && s.Result.Untried == 0 && len(bases) == len(starts) && ctx.Err() == nil {
		s.noteUnmet()
	}
}

// sweep runs the sweep, which so many other runs are to follow.
func (s *Search[J]) sweep(ctx context.Context, bases []*base, surveys []*plan.Survey, more int) {
	w := newSweep(bases, surveys, func(b *base) string { return s.starts[b.start].Setting }, s.Shard, s.Shards)
	flying := 0
	s.swept = map[*plan.Placed]bool{}
	noteSwept := func(t trial) {
		for _, f := range t.faults {
			s.swept[f] = true
		}
	}
	s.left = func() int { return len(w.waiting) + flying + more }
	// At first, each outcome may change what is best to try next.
	s.stream(ctx, "sweep", func(drawn int) int { return min(4+drawn/8, window) }, func() (trial, bool) {
		t, more := w.next()
		if more {
			flying++
		}
		if s.Width != nil { // or shrinking would repeat runs that are under way
			noteSwept(t)
		}
		return t, more
	}, func(t trial, outcome plan.Outcome) {
		if flying--; w.reports(t) {
			s.tally(ctx, t, outcome)
		}
		noteSwept(t)
		w.learn(t, outcome)
	})
	s.Result.Untried, s.Result.Dropped = len(w.waiting)+flying, w.dropped
}

// cleanRuns is how many schedules a scenario must pass under, and in all of which a name must come up to be relied on.
const cleanRuns = 3

// establish runs the scenarios without faults, and returns those that pass.
func (s *Search[J]) establish(ctx context.Context) (bases []*base, surveys []*plan.Survey) {
	runs := cleanRuns
	if s.Budget {
		runs = 1
	}
	type attempt struct {
		base *base
		// job is the last that was run.
		job   J
		clean []plan.Outcome
		done  chan struct{}
	}
	attempts, next := make([]*attempt, len(s.starts)), make(chan *attempt, len(s.starts))
	for i, start := range s.starts {
		b := &base{start: i, name: start.Name, Plan: start.Plan, clock: newClock(start.VirtualTime, s.Grace)}
		b.Steps = fault.KeepAll(b.Steps) // so that runs without the search's faults keep the scenario's own
		attempts[i] = &attempt{base: b, done: make(chan struct{})}
		next <- attempts[i]
	}
	close(next)
	for range s.Parallel {
		go func() {
			for a := range next {
				a.job, a.clean = s.runClean(ctx, a.base, runs)
				close(a.done)
			}
		}()
	}
	for _, a := range attempts {
		s.Observer.Progress("running without faults: " + a.base.name)
		if <-a.done; ctx.Err() != nil {
			continue
		}
		last := a.clean[len(a.clean)-1]
		if last.Result.Failure != nil {
			last.Result.Notes = append(last.Result.Notes, "this is a run without faults, so nothing was searched from it")
		} else {
			bases, surveys = append(bases, a.base), append(surveys, a.base.survey(a.clean))
		}
		s.Observer.Clean(a.job, last)
	}
	return bases, surveys
}

func (s *Search[J]) noteUnmet() {
	for _, id := range slices.Sorted(maps.Keys(s.Accept)) {
		if !slices.ContainsFunc(s.Result.Findings, func(f result.Finding) bool { return f.ID == id }) {
			s.Result.Unmet = append(s.Result.Unmet, id)
		}
	}
}

func (s *Search[J]) over(ctx context.Context) bool {
	return ctx.Err() != nil || s.failed.Load() || s.For > 0 && time.Since(s.began) >= s.For
}

func (s *Search[J]) try(ctx context.Context, t trial) (outcome plan.Outcome) {
	purpose := Trial
	if t.probe {
		purpose = Probe
	}
	job := s.job(t, t.base.clock, t.base.name, purpose)
	s.aside(func() {
		s.turns <- struct{}{}
		defer func() { <-s.turns }()
		outcome = s.Run(ctx, job)
	})
	return outcome
}

func (s *Search[J]) job(t trial, c clock, name string, purpose Purpose) J {
	p, _, _ := t.plan(c)
	return s.starts[t.base.start].Job(p, name, purpose)
}

// window is the farthest that trials are drawn ahead of the outcomes that guide them. That does not depend on the
// workers, and outcomes are taken in order, so that a seed gives the same search with any number of them.
const window = 128

// overtime is how long a trial may go on once the search's time is up. One that has not ended then counts as untried.
const overtime = 30 * time.Second

// stream runs trials until next has no more, or time is up. ahead says how many may be under way once so many have been drawn.
func (s *Search[J]) stream(ctx context.Context, doing string, ahead func(drawn int) int, next func() (trial, bool), take func(trial, plan.Outcome)) {
	if s.Width != nil {
		s.overlap(ctx, doing, next, take)
		return
	}
	type flight struct {
		trial   trial
		outcome chan plan.Outcome
	}
	queue := make(chan flight, window)
	defer close(queue)
	running, cancel := ctx, func() {}
	if s.For > 0 {
		running, cancel = context.WithDeadline(ctx, s.began.Add(s.For+overtime))
	}
	defer cancel()
	for range s.Parallel {
		go func() {
			for f := range queue {
				if !s.over(ctx) {
					if outcome := s.try(running, f.trial); running.Err() == nil {
						f.outcome <- outcome
					}
				}
				close(f.outcome)
			}
		}()
	}
	var flying []flight
	for drawn := 0; ; flying = flying[1:] {
		for more := true; more && len(flying) < ahead(drawn) && !s.over(ctx); {
			f := flight{outcome: make(chan plan.Outcome, 1)}
			if f.trial, more = next(); more {
				drawn, flying = drawn+1, append(flying, f)
				queue <- f
			}
		}
		if len(flying) == 0 {
			return
		}
		if outcome, ran := <-flying[0].outcome; ran && !s.failed.Load() {
			take(flying[0].trial, outcome)
			s.Observer.Progress(s.progress(doing))
		}
	}
}
