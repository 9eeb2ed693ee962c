package search

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
)

// plainerTries bounds the runs that are spent on finding a plainer fault.
const plainerTries = 4

// failsAlike runs a candidate, and returns it if it leaves the same wrong as a failure. Otherwise it returns that failure.
func (s *Search[J]) failsAlike(ctx context.Context, f failed, candidate trial) (failed, bool) {
	if ctx.Err() != nil {
		return f, false
	}
	got := failed{candidate, s.try(ctx, candidate)}
	if got.outcome.Result.Verdict != result.Failed || got.outcome.Unclean != f.outcome.Unclean || !got.cause().like(f.cause()) {
		return f, false
	}
	return got, true
}

// dropFaults drops each fault that a failure does not need.
func (s *Search[J]) dropFaults(ctx context.Context, f failed) failed {
	for i := len(f.faults) - 1; i >= 0 && len(f.faults) > 1; i-- {
		s.Observer.Progress(s.progress(fmt.Sprintf("shrinking a failure of %s", numbers.Count(len(f.faults), "fault"))))
		// Without a fault the schedule shifts, so a second one gets a try too.
		candidate, dropped := f.without(i), false
		for _, candidate.seed = range slices.Compact([]uint64{f.seed, f.base.Seed}) {
			if f, dropped = s.failsAlike(ctx, f, candidate); dropped {
				i = len(f.faults) // the others may have been needed only for this one's sake
				break
			}
		}
	}
	return f
}

// shrink makes a failure as plain and as short as it can, until the search's time is up. It reports whether
// it saw the failure again.
func (s *Search[J]) shrink(ctx context.Context, f failed) (_ failed, repeats bool) {
	id := f.cause().id()
	adopt := func(candidate trial) (adopted bool) {
		if s.over(ctx) {
			return false
		}
		p, _, _ := f.plan(f.base.clock)
		s.Observer.Progress(s.progress(fmt.Sprintf("shrinking finding %s, now %s", id, numbers.Count(len(p.Steps), "step"))))
		// It must stay the same finding, whose ID has been printed.
		if got, alike := s.failsAlike(ctx, f, candidate); alike && got.cause().id() == id {
			f, adopted, repeats = got, true, true
		}
		return adopted
	}
	for i := range f.faults {
		_ = slices.ContainsFunc(f.plainer(i, s.swept), func(other *plan.Placed) bool { return adopt(f.with(i, other)) })
		if f.base.clock.virtual { // on a real clock they all last as long as the grace
			_ = slices.ContainsFunc(shorter(f.faults[i]), func(other *plan.Placed) bool { return adopt(f.with(i, other)) })
		}
	}
	if len(f.faults) > 0 {
		last := slices.MaxFunc(f.faults, func(a, b *plan.Placed) int { return a.Before - b.Before }).Before
		for end := f.base.endOf(last); end < f.end() && !adopt(f.endingAt(end)); {
			end = f.base.endOf(end)
		}
	}
	for _, steps := range f.needless() {
		candidate := f.trial
		candidate.skipped = slices.Concat(f.skipped, steps)
		// Without some steps, it might fail with no fault at all.
		clean := candidate
		clean.faults, clean.alone = nil, true
		if before := f; adopt(candidate) && f.base.Steps[steps[0]].Role != plan.Assertion && s.try(ctx, clean).Result.Failure != nil {
			f = before
		}
	}
	return f, repeats
}

// plainer lists the faults at the site of one of a trial's that are plainer: they are commoner, take no time, wait for
// no later request, or are of an earlier kind.
func (t trial) plainer(i int, swept map[*plan.Placed]bool) (found []*plan.Placed) {
	own := t.faults[i]
	if own.Meanwhile != nil {
		return nil
	}
	for _, other := range t.base.sweep {
		if other == own || len(found) == plainerTries {
			break
		}
		// One that has been tried alone would have been the finding.
		if (len(t.faults) > 1 || !swept[other]) && other.Meanwhile == nil &&
			other.Family == own.Family && other.Before == own.Before && siteOf(other.Place) == siteOf(own.Place) {
			found = append(found, other)
		}
	}
	return found
}

// shorter lists a long fault at shorter lengths. A brief one is left as it is, since that could make a race of it, and
// so is one whose length is the time that a check allows.
func shorter(f *plan.Placed) (found []*plan.Placed) {
	if f.Meanwhile != nil || !slices.Contains(plan.Find[time.Duration](f.Action), plan.Long) {
		return nil
	}
	for _, length := range []time.Duration{plan.Lasting, 15 * time.Minute} {
		other := *f
		other.Action = plan.Replace(f.Action, func(d time.Duration) time.Duration { return min(d, length) })
		found = append(found, &other)
	}
	return found
}

// needless lists groups of steps that a failure may not need: the invariants that held, and each later act of the
// user's, with its goals, that no fault is about.
func (f failed) needless() (groups [][]int) {
	var invariants []int
	for i, step := range f.base.Steps[:f.end()] {
		if step.Role == plan.Assertion && step.Keyword == plan.Given && step.Text != f.failure().Wanted {
			invariants = append(invariants, i)
		}
	}
	if len(invariants) > 0 && len(f.faults) > 0 {
		groups = append(groups, invariants)
	}
	for n, start := range f.base.starts {
		end := f.base.endOf(start)
		if n == 0 || end >= f.end() || slices.ContainsFunc(f.faults, func(p *plan.Placed) bool { return p.Before >= start && p.Before < end }) {
			continue
		}
		var steps []int
		for i := start; i < end; i++ {
			steps = append(steps, i)
		}
		groups = append(groups, steps)
	}
	return groups
}
