package steps

import (
	"errors"
	"fmt"
)

// doubt is a claim's answer that is less than a plain "false". No goal is met by it; what it means for an invariant
// depends on its sort.
type doubt struct {
	error
	sort doubtSort
}

type doubtSort int

const (
	// doubtAbsent says that there is nothing to judge: no object, an empty selection, or no status.
	doubtAbsent doubtSort = iota + 1
	// doubtNewcomer says that all is well, but for a new object that has no status yet.
	doubtNewcomer
	// doubtMissing is the "false" of "exists", for whose object an invariant waits.
	doubtMissing
	// doubtUnevaluable says that an expression has no answer.
	doubtUnevaluable
	// doubtUnseen says that a field is not there, and that no schema tells whether it ever could be.
	doubtUnseen
	// doubtStale says that it is true, but of a status that is left from an older spec.
	doubtStale
	// doubtMistyped says that the step can never be true as it is written, though what it means may be.
	doubtMistyped
)

func absent(format string, args ...any) error { return doubt{fmt.Errorf(format, args...), doubtAbsent} }

func unevaluable(format string, args ...any) error {
	return doubt{fmt.Errorf(format, args...), doubtUnevaluable}
}

func unseen(format string, args ...any) error { return doubt{fmt.Errorf(format, args...), doubtUnseen} }

func mistyped(format string, args ...any) error {
	return doubt{fmt.Errorf(format, args...), doubtMistyped}
}

// doubtOf returns 0 for a plain answer.
func doubtOf(answer error) doubtSort {
	d, _ := errors.AsType[doubt](answer)
	return d.sort
}
