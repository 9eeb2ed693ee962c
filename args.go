package righting

import (
	"time"

	"github.com/righting-harness/righting/steps/vocab"

	"github.com/righting-harness/righting/sim/result"
)

// Args are the values of a step's placeholders, counted from 0. One in an optional part that was left out is zero.
type Args struct{ args vocab.Args }

// String returns a {string}, without its quotes, or a {word}.
func (a Args) String(i int) string { return a.args.Text(i) }

// Int returns an {int}.
func (a Args) Int(i int) int { return a.args.Int(i) }

// Duration returns a {duration}.
func (a Args) Duration(i int) time.Duration { return a.args.Duration(i) }

// DocString returns the step's doc string, or "".
func (a Args) DocString() string { return a.args.Block.Content }

// Table returns the rows of the step's table, or nil.
func (a Args) Table() [][]string { return a.args.Table }

// BadInput marks a step's or a check's error as a mistake in the scenario. It is reported with its file and line.
// For nil it returns nil.
func BadInput(err error) error {
	if err == nil {
		return nil
	}
	return result.Errorf(result.CheckBadInput, "%v", err)
}
