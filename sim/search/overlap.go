package search

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/plan"
)

// On a real clock a run takes seconds or minutes and no seed repeats it, so nothing is gained by taking outcomes in
// order. Each trial then has a goroutine, which goes on to shrink what it finds. Only the one that holds the baton
// touches the search, and it hands that on while it waits for a run.

// aside calls something that waits, and touches nothing of the search's.
func (s *Search[J]) aside(wait func()) {
	if s.Width != nil {
		s.baton.Unlock()
		defer s.baton.Lock()
	}
	wait()
}

// overlap is stream for a real clock.
func (s *Search[J]) overlap(ctx context.Context, doing string, next func() (trial, bool), take func(trial, plan.Outcome)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.baton.Lock()
	defer s.baton.Unlock()
	running, open := 0, 0
	first := make(chan struct{}, 1)
	follow := func(t trial, inTurn func()) {
		s.baton.Lock()
		defer s.baton.Unlock()
		defer func() { open-- }()
		outcome := s.try(ctx, t)
		running--
		if inTurn(); s.FailFast { // it wants one finding, not all that were seen while that was shrunk
			s.aside(func() { first <- struct{}{} })
			defer func() { <-first }()
		}
		if ctx.Err() == nil && !s.failed.Load() {
			take(t, outcome)
		}
	}
	lastLife := make(chan struct{})
	close(lastLife)
	for {
		for running < s.Width() && !s.over(ctx) {
			t, more := next()
			if !more {
				break
			}
			inTurn := func() {}
			// Of the lives that lead to the same writes, every shard must choose the same.
			if t.beginsLife() {
				before, own := lastLife, make(chan struct{})
				lastLife, inTurn = own, func() {
					s.aside(func() { <-before })
					close(own)
				}
			}
			running, open = running+1, open+1
			go follow(t, inTurn)
		}
		if open == 0 {
			return
		}
		if s.failed.Load() {
			cancel()
		}
		line := fmt.Sprintf("%s; %d under way", s.progress(doing), running)
		if len(s.shrinking) > 0 {
			line += fmt.Sprintf(", and %d being shrunk", len(s.shrinking))
		}
		s.Observer.Progress(line)
		s.aside(func() { time.Sleep(100 * time.Millisecond) })
	}
}

// runClean runs a scenario without faults so many times, and returns the outcomes up to the first that fails, with its job.
func (s *Search[J]) runClean(ctx context.Context, b *base, runs int) (last J, clean []plan.Outcome) {
	jobs, outcomes := make([]J, runs), make([]plan.Outcome, runs)
	var atOnce sync.WaitGroup
	for i := range runs {
		if jobs[i] = s.job(trial{base: b, seed: b.Seed + uint64(i), alone: s.Budget}, b.clock, b.name, Clean); s.Width != nil {
			atOnce.Go(func() { outcomes[i] = s.Run(ctx, jobs[i]) })
		}
	}
	atOnce.Wait()
	for i := 0; i < runs && ctx.Err() == nil; i++ {
		if s.Width == nil {
			outcomes[i] = s.Run(ctx, jobs[i])
		}
		if last, clean = jobs[i], outcomes[:i+1]; outcomes[i].Result.Failure != nil { // a @known-bug has one, though it passes
			break
		}
	}
	return last, clean
}
