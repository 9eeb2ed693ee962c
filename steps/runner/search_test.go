package runner_test

import (
	"slices"
	"testing"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/result"
)

// A random run has several faults, and the first to fire often keeps the controller from ever meeting the rest.
func TestAFaultThatNeverFiredDoesNotExcuseTheMissedGoalOfASearch(t *testing.T) {
	harness, job, _ := trial{steps: running + `And the next delete of Pod by "db" fails with 500
		And "db" is stopped` + apply + ready}.prepare(t)
	for isTrial, want := range map[bool]result.Check{false: result.CheckUnfired, true: result.CheckStep} {
		job.Trial = isTrial
		if got := harness.Run(t.Context(), job).Result.Failure; got == nil || got.Check != want {
			t.Errorf("in a search: %v; got %+v, want the check %s", isTrial, got, want)
		}
	}
}

func TestASearchKeepsTheWordsOfTheScenariosOwnFaults(t *testing.T) {
	// Its action has no other spelling: without the name, it would be of every namespace.
	const own = `the next create of ConfigMap "shop/" by "db" fails with 500`
	harness, job, _ := trial{steps: running + "And " + own + apply + ready}.prepare(t)
	checked, err := harness.Check(job.Scenario)
	if err != nil {
		t.Fatal(err)
	}
	written := harness.Vocabulary.Write(job.Scenario, fault.KeepAll(checked.Steps))
	if !slices.ContainsFunc(written.Steps, func(step feature.Step) bool { return step.Text == "in every run, "+own }) {
		t.Errorf("got\n%s", written.Gherkin())
	}
}
