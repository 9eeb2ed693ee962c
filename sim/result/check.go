package result

import (
	"errors"
	"fmt"
)

// Check names what a run fell foul of.
type Check string

// The checks that fail a controller.
const (
	CheckStep           Check = "step"
	CheckConverges      Check = "converges"
	CheckInvariant      Check = "invariant"
	CheckStaysRecovered Check = "stays-recovered"
	CheckPanic          Check = "no-panic"
	CheckHang           Check = "no-hang"
	CheckHotLoop        Check = "no-hot-loop"
	CheckExit           Check = "no-exit"
	CheckLeftovers      Check = "no-leftovers"
	CheckEndState       Check = "same-end-state"
	CheckHistory        Check = "same-history"
	CheckHonest         Check = "honest-status"
	CheckGoesOn         Check = "others-go-on"
	CheckKnownBug       Check = "known-bug"
)

// The reasons for a run that says nothing about the controller.
const (
	CheckBadInput    Check = "bad-input"
	CheckUnfired     Check = "fault-never-fired"
	CheckUnevaluated Check = "invariant-never-evaluated"
	CheckUntested    Check = "nothing-tested"
	CheckUnmodelled  Check = "not-modelled"
	CheckUnsupported Check = "unsupported"
	CheckHarness     Check = "harness"
)

// Waivable are the checks that a scenario can turn off.
var Waivable = []Check{
	CheckConverges, CheckInvariant, CheckStaysRecovered, CheckPanic, CheckHang, CheckHotLoop, CheckExit, CheckLeftovers, CheckEndState, CheckHistory, CheckHonest,
	CheckGoesOn,
}

// Verdict is the verdict of a run that fell foul of c.
func (c Check) Verdict() Verdict {
	switch c {
	case CheckUnsupported:
		return Skipped
	case CheckBadInput, CheckUnfired, CheckUnevaluated, CheckUntested, CheckUnmodelled, CheckHarness:
		return Inconclusive
	}
	return Failed
}

// Error makes a Failure an error, so that whoever meets a problem can say what it means for the verdict.
func (f *Failure) Error() string { return f.Message }

// Errorf returns a Failure of the given check.
func Errorf(check Check, format string, args ...any) *Failure {
	return &Failure{Check: check, Message: fmt.Sprintf(format, args...)}
}

// BadInput returns the Failure of a mistake in the user's input.
func BadInput(format string, args ...any) error { return Errorf(CheckBadInput, format, args...) }

// At blames a line of the feature file.
func (f *Failure) At(line int) *Failure {
	f.Line = line
	return f
}

// By blames a controller.
func (f *Failure) By(actor string) *Failure {
	f.Actor = actor
	return f
}

// FailureOf reads err as a Failure. An error that holds none is the harness's own.
func FailureOf(err error) *Failure {
	failure := Failure{Check: CheckHarness}
	if inner, ok := errors.AsType[*Failure](err); ok {
		failure = *inner
	}
	failure.Message = err.Error()
	return &failure
}

// IsUnmetGoal reports whether c says only that a goal did not hold, as many different bugs can cause.
func (c Check) IsUnmetGoal() bool {
	return c == CheckStep || c == CheckConverges || c == CheckStaysRecovered
}

// IsAssertion reports whether c is the failure of a scenario's own step, and not of a check that is always on.
func (c Check) IsAssertion() bool {
	return c.IsUnmetGoal() || c == CheckInvariant || c == CheckHonest || c.Compares()
}

// Compares reports whether c judges how a run has ended.
func (c Check) Compares() bool {
	return c == CheckLeftovers || c == CheckEndState || c == CheckHistory || c == CheckGoesOn
}
