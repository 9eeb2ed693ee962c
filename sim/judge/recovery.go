package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
)

// maxRetries bounds the user's patience, should each retry meet a new fault.
const maxRetries = 10

// retry is what the scenario's user does when the system stops and waits.
type retry struct {
	steps     func() error
	retries   int
	retriedAt time.Time
}

// OnStall declares the user's retry. It is made when a goal times out after a fault has fired.
func (gs *Goals) OnStall(steps func() error) { gs.steps = steps }

// mayRetry counts a retry, if a fault has fired since the last.
func (gs *Goals) mayRetry() bool {
	faults := gs.deadlines.Wire.FaultState()
	if gs.steps == nil || gs.run.Retrying || faults.Fired == 0 || !faults.Last.After(gs.retriedAt) || gs.retries == maxRetries {
		return false
	}
	gs.retries, gs.retriedAt = gs.retries+1, time.Now()
	return true
}

// StartedOver says that the user has made an object anew, and so has nothing to retry for the faults so far.
func (gs *Goals) StartedOver() { gs.retriedAt = time.Now() }

// Retry makes the declared retry now.
func (gs *Goals) Retry() error {
	step, stated := gs.run.Step, gs.stated
	gs.run.Retrying = true
	defer func() { gs.run.Step, gs.stated, gs.run.Retrying = step, stated, false }()
	return gs.steps()
}

// All is the goals that have been stated, as one.
func (gs *Goals) All() Goal {
	stated := slices.Clone(gs.stated)
	all := Goal{Text: "the scenario's last goals hold once the faults have stopped", Check: result.CheckConverges}
	for _, g := range stated {
		all.Limit += g.Limit
	}
	all.Holds = func() error {
		if len(stated) == 0 {
			return result.BadInput("there is no goal to recover to; put a Then step between the last When and this one")
		}
		for _, g := range stated {
			if found := g.Holds(); found != nil {
				return unmetGoal{g.Text, found}
			}
		}
		return nil
	}
	return all
}

// unmetGoal says which of several goals does not hold.
type unmetGoal struct {
	text string
	error
}

func (u unmetGoal) Unwrap() error { return u.error }

// RecoversAndStays demands that a goal comes to hold for d on end. Until its deadline, a relapse is still recovery.
func (gs *Goals) RecoversAndStays(g Goal, d time.Duration) error {
	over := func() bool { return !gs.deadlines.Wire.FaultState().Temporary }
	for start := time.Now(); ; {
		if _, err := gs.run.Wait(run.Forever, over); err != nil {
			return err
		}
		retries := gs.retries
		if err := gs.Await(g); err != nil {
			return err
		}
		if gs.retries != retries {
			start = gs.retriedAt
		}
		broken, err := gs.sustain(allowingRechecks(g), d, result.CheckStaysRecovered)
		if err == nil && broken == nil && g.Holds() != nil {
			err = gs.Await(g)
		}
		switch {
		case err != nil:
			return err
		case broken == nil && over():
			return nil
		case broken != nil && !time.Now().Before(gs.deadlines.Of(start, g.Limit)):
			broken.Message = "once recovered it must stay so, but it did not: " + broken.Message
			return broken
		}
	}
}

// longestRecheck is how long a condition may be Unknown while its controller looks again, as many do at each resync.
const longestRecheck = 30 * time.Second

// allowingRechecks does not take such a moment for a relapse.
func allowingRechecks(g Goal) Goal {
	var since time.Time
	holds := g.Holds
	g.Holds = func() error {
		found := holds()
		_, unknown := errors.AsType[predicate.UnknownCondition](found)
		if unknown && since.IsZero() {
			since = time.Now()
		}
		if !since.IsZero() && time.Since(since) > longestRecheck {
			return cmp.Or(found, fmt.Errorf("a condition was Unknown for more than %v", longestRecheck))
		}
		if unknown {
			return nil
		}
		since = time.Time{}
		return found
	}
	return g
}
