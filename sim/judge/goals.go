package judge

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// Goal is a claim in its time frame.
type Goal struct {
	Text  string
	Holds claim.Claim
	Limit time.Duration
	// Check is what its failure is called, if not the usual.
	Check result.Check
}

// Goals waits for goals, and remembers those that have been stated since the user last changed anything.
type Goals struct {
	*evaluator
	Provisional *Provisional
	// ReachedAt is when a goal that was false last came true. Only that is a recovery.
	ReachedAt time.Duration
	// Missed is the goal that ended the scenario, if one did.
	Missed claim.Claim

	forecasts *Forecasts
	stated    []Goal
	// frames are called after every change. A deferred step may open one inside another.
	frames []func()
	retry
}

// Forget drops the goals that have been stated.
func (gs *Goals) Forget() { gs.stated = nil }

// Within demands that a goal comes true in its time. One that is only still true becomes provisional.
func (gs *Goals) Within(g Goal) error {
	gs.stated = append(gs.stated, g)
	start, err := gs.Provisional.awaitTurn(g)
	if err == nil {
		err = gs.await(g, start)
	}
	if f := gs.forecasts.take(gs.run.Step.Index); err == nil && f != nil && !gs.run.Retrying {
		gs.Provisional.consider(g, start, f)
	}
	return err
}

// Now demands that a goal holds now, or once a fault has been recovered from.
func (gs *Goals) Now(g Goal) error {
	if gs.stated = append(gs.stated, g); gs.deadlines.Lenient() {
		return gs.Await(g)
	}
	return gs.throughout(g, 0)
}

// For demands that a goal holds for d from now, or from when a fault has been recovered from.
func (gs *Goals) For(g Goal, d time.Duration) error {
	if gs.stated = append(gs.stated, g); gs.deadlines.Lenient() {
		return gs.RecoversAndStays(g, d)
	}
	return gs.throughout(g, d)
}

// Await waits for a goal that no step states.
func (gs *Goals) Await(g Goal) error {
	holds, wasFalse := g.Holds, false
	g.Holds = func() error {
		found := holds()
		wasFalse = wasFalse || (found != nil && claim.ReasonOf(found) != claim.Stale)
		return found
	}
	err := gs.await(g, time.Now())
	if err == nil && wasFalse {
		gs.reached(g)
	}
	return err
}

// Blamed lists the objects that failures have been about.
func (gs *Goals) Blamed() []ref.Object { return gs.blamed }

func (gs *Goals) reached(g Goal) {
	gs.ReachedAt = gs.run.Trace.Add(trace.Event{Type: trace.Goal, Role: trace.Scenario, Text: g.Text}).At
}

// await waits for a goal. If it does not come, the user's declared retry is made, and the goal gets its time again.
func (gs *Goals) await(g Goal, start time.Time) error {
	for ; ; start = time.Now() {
		found, err := gs.reach(g, start)
		if err != nil || found == nil {
			return err
		}
		if !gs.mayRetry() {
			return gs.missed(g, found)
		}
		if err := gs.Retry(); err != nil {
			return err
		}
	}
}

// reach returns nil once a goal has held, or else what was found at its deadline.
func (gs *Goals) reach(g Goal, start time.Time) (found, err error) {
	gs.view.Refresh()
	found = errors.New("it was never evaluated")
	defer gs.openFrame(func() {
		if found == nil || gs.view.Err() != nil {
			return
		}
		if answer, sound := gs.evaluate(g.Holds); sound {
			found = answer
		}
	})()
	for first := true; found != nil && (first || time.Now().Before(gs.deadlines.Of(start, g.Limit))); first = false {
		if _, err := gs.run.Wait(time.Until(gs.deadlines.Of(start, g.Limit)), func() bool { return found == nil }); err != nil {
			return nil, err
		}
	}
	if found == nil {
		return nil, nil
	}
	gs.view.Refresh()
	return found, errors.Join(gs.run.Failed(), gs.view.Err())
}

func (gs *Goals) throughout(g Goal, d time.Duration) error {
	broken, err := gs.sustain(g, d, result.CheckStep)
	if broken != nil {
		return broken
	}
	return err
}

// sustain returns the failure at the first moment in d at which a goal does not hold.
func (gs *Goals) sustain(g Goal, d time.Duration, check result.Check) (broken *result.Failure, err error) {
	gs.view.Refresh()
	start := time.Now()
	if d > 0 {
		g.Holds = claim.AcceptingStale(g.Holds)
	}
	defer gs.openFrame(func() {
		if broken != nil {
			return
		}
		if found, sound := gs.evaluate(g.Holds); sound && found != nil {
			if d > 0 {
				found = fmt.Errorf("after %v, %w", time.Since(start).Round(time.Millisecond), found)
			}
			broken = gs.unmet(check, g.Text, g.Holds, found)
		}
	})()
	if _, err := gs.run.Wait(d, func() bool { return broken != nil }); err != nil {
		return nil, err
	}
	gs.view.Refresh()
	if err := gs.run.Failed(); err != nil || broken != nil {
		return broken, err
	}
	return nil, gs.view.Err()
}

func (gs *Goals) openFrame(onChange func()) (closeFrame func()) {
	gs.frames = append(gs.frames, onChange)
	return func() { gs.frames = gs.frames[:len(gs.frames)-1] }
}

func (gs *Goals) missed(g Goal, found error) error {
	check := result.CheckStep
	if gs.deadlines.Lenient() {
		check = result.CheckConverges
	}
	gs.Missed = g.Holds
	return gs.unmet(cmp.Or(g.Check, check), g.Text, g.Holds, found)
}
