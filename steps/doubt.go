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
	// doubtAbsent says that there is nothing to judge: no object, an empty selection, or no status yet.
	doubtAbsent doubtSort = iota + 1
	// doubtUnevaluable says that an expression has no answer.
	doubtUnevaluable
	// doubtUnseen says that a field is not there, and that no schema tells whether it ever could be.
	doubtUnseen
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
