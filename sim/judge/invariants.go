package judge

import (
	"errors"
	"time"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/result"
)

// Invariants are the claims that must keep their answer to the end of the scenario.
type Invariants struct {
	*evaluator
	all []*invariant
}

type invariant struct {
	text  string
	line  int
	holds claim.Claim
	// never turns the claim round.
	never bool
	// inForce is set while there is something to judge, and evaluated once there has been.
	inForce, evaluated bool
	awaitsNewObject    bool
}

// Always demands that a claim holds from now on.
func (is *Invariants) Always(text string, holds claim.Claim) {
	is.all = append(is.all, &invariant{text: text, line: is.run.Step.Line, holds: holds})
}

// Never demands that it does not.
func (is *Invariants) Never(text string, holds claim.Claim) {
	is.all = append(is.all, &invariant{text: text, line: is.run.Step.Line, holds: holds, never: true})
}

// Any reports whether there is one.
func (is *Invariants) Any() bool { return len(is.all) > 0 }

// Unevaluated reports one that never had anything to judge.
func (is *Invariants) Unevaluated() *result.Failure {
	for _, i := range is.all {
		if !i.evaluated || i.awaitsNewObject {
			return result.Errorf(result.CheckUnevaluated, "this invariant was never evaluated, so it proves nothing: %s (%v); check its names and fields",
				i.text, i.holds()).At(i.line)
		}
	}
	return nil
}

// judge reports whether the view was sound.
func (is *Invariants) judge() bool {
	for _, i := range is.all {
		answer, sound := is.evaluate(i.holds)
		if !sound {
			return false
		}
		reason := claim.ReasonOf(answer)
		// What a search's own fault has taken away is waited for again.
		if (reason == claim.Absent || reason == claim.NotFound) && is.deadlines.Lenient() && time.Since(is.ledger.Activity().DeletedAt) >= time.Minute {
			i.inForce = false
		}
		if i.never && reason == claim.Mistyped {
			is.run.FailAt(i.line, result.BadInput("as written, this can never happen: %v", answer))
		} else if found := i.breach(answer); found != nil {
			is.run.FailAt(i.line, is.unmet(result.CheckInvariant, i.text, i.holds, found))
		}
	}
	return true
}

// breach returns what breaks the invariant in a claim's answer, or nil. It waits for something to judge, and from
// then on nothing spares it.
func (i *invariant) breach(answer error) error {
	reason, waits := claim.ReasonOf(answer), false
	switch reason {
	case claim.Absent, claim.Unevaluable:
		waits = true
	case claim.NotFound:
		waits = !i.never
	case claim.UnknownField, claim.Stale:
		waits = i.never
	}
	if i.awaitsNewObject = reason == claim.NewObject; i.awaitsNewObject || (waits && !i.inForce) {
		return nil
	}
	i.inForce, i.evaluated = true, true
	switch {
	case reason == claim.Stale:
	case !i.never, reason == claim.Unevaluable:
		return answer
	case answer == nil:
		return errors.New("it happened")
	}
	return nil
}
