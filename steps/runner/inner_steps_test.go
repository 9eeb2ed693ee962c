package runner_test

import (
	"testing"

	"github.com/righting-harness/righting/sim/result"
)

// What a step needs from before it must be there too when the step stands in a doc string.
func TestAStepInsideAnotherIsPreparedFor(t *testing.T) {
	const (
		retry = "\nAnd when it stops and waits, its user does this:"
		stale = `"db" is restarted onto a view of Database from 2 changes ago for 1s`
	)
	trials{
		"a comparison has its clean runs": {
			steps: running + retry + block("Then the end state is that of a run without faults <--") + `And "db" is stopped` + apply + ready,
			check: result.CheckEndState,
		},
		"a stale view has its history": {
			steps: installed + retry + block("When "+stale) + "And the controller \"db\" is running" + apply +
				"And I wait 1s\nAnd \"db\" is killed" + resize + "Then within 1m ConfigMap \"never\" exists",
			check: result.CheckStep, shows: []string{"db#2 killed"},
		},
	}.run(t)
}
