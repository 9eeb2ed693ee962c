// Package claim turns statements about a run's objects into functions that can be asked after every change.
//
// It is internal to Righting: its exports are no promise.
package claim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/result"
)

// Claim returns nil if something holds now, and else what was found instead.
type Claim func() error

// Reason says why an answer is less than a plain "false". No goal is met by such an answer; what it means for an
// invariant depends on the reason.
type Reason int

// The reasons. Of several, the last in this list wins.
const (
	// Absent says that there is nothing to judge: no object, an empty selection, or no status.
	Absent Reason = iota + 1
	// NewObject says that all is well, but for a new object that has no status yet.
	NewObject
	// NotFound is the "false" of "exists", for whose object an invariant waits.
	NotFound
	// Unevaluable says that an expression has no answer.
	Unevaluable
	// UnknownField says that a field is not there, and that no schema tells whether it ever could be.
	UnknownField
	// Stale says that it is true, but of a status that is left from an older spec.
	Stale
	// Mistyped says that the step can never be true as it is written, though what it means may be.
	Mistyped
)

type qualified struct {
	error
	reason Reason
}

func (q qualified) Unwrap() error { return q.error }

func (r Reason) errorf(format string, args ...any) error {
	return qualified{fmt.Errorf(format, args...), r}
}

// ReasonOf returns 0 for a plain answer.
func ReasonOf(answer error) Reason {
	q, _ := errors.AsType[qualified](answer)
	return q.reason
}

// AcceptingStale makes a claim take a stale status at its word.
func AcceptingStale(holds Claim) Claim {
	return func() error {
		if found := holds(); ReasonOf(found) != Stale {
			return found
		}
		return nil
	}
}

// Either holds if any of the alternatives does.
func Either(alternatives []Claim) Claim {
	return func() error {
		var found []string
		held, reasons := false, []Reason(nil)
		for _, holds := range alternatives { // every one, so that bad input in the last is not hidden by the first
			err := holds()
			if _, broken := errors.AsType[*result.Failure](err); broken {
				return err
			}
			if held = held || err == nil; err != nil && !slices.Contains(found, err.Error()) {
				found = append(found, err.Error())
			}
			reasons = append(reasons, ReasonOf(err))
		}
		if held {
			return nil
		}
		// One plain "false" is an answer, unless another alternative might be true for all that can be told.
		reason := slices.Max(reasons)
		switch {
		case reason >= Stale:
		case slices.Contains(reasons, NewObject):
			reason = NewObject
		case slices.Contains(reasons, 0) && !slices.Contains(reasons, Unevaluable):
			reason = 0
		}
		return reason.errorf("%s", strings.Join(found, ", and "))
	}
}
