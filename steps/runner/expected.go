package runner

import (
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/plan"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
)

// failsTag names the check by which a scenario is expected to fail.
const failsTag = "@fails:"

// Unexpected says why a failure is not the one that a scenario was written to show, or returns nil. Without a @fails
// tag, that is any that comes after the set-up.
func (j Job) Unexpected(o plan.Outcome) error {
	failure, named := o.Result.Failure, j.Scenario.TagValues(failsTag)
	switch {
	case slices.Contains(named, string(failure.Check)):
		return nil
	case len(named) > 0:
		return fmt.Errorf("it fails the check %s, and not %s", failure.Check, named[0])
	case o.StepsPassed < setUpOf(j.Scenario):
		return fmt.Errorf("it fails in its set-up, by the check %s", failure.Check)
	}
	return nil
}

// setUpOf counts the steps before the first When or Then.
func setUpOf(scenario feature.Scenario) int {
	return max(0, slices.IndexFunc(scenario.Steps, func(step feature.Step) bool { return step.Keyword != "Given" }))
}

// allowForKnownBug turns round the verdict of a job that is expected to fail. No run without the bug vouches for it,
// so the failure must also be of the scenario's own words, and after its last When.
func (j Job) allowForKnownBug(o *plan.Outcome) {
	switch {
	case !j.Scenario.HasTag("@known-bug"):
	case o.Result.Verdict == result.Passed:
		o.Fail(result.Errorf(result.CheckKnownBug, "it is tagged @known-bug, but now passes; remove the tag"))
	case o.Result.Verdict == result.Failed:
		failure, why := *o.Result.Failure, j.Unexpected(*o)
		if why == nil && len(j.Scenario.TagValues(failsTag)) == 0 {
			later := j.Scenario.Steps[min(o.StepsPassed+1, len(j.Scenario.Steps)):]
			if !failure.Check.IsAssertion() {
				why = fmt.Errorf("it fails the check %s, which none of its steps states", failure.Check)
			} else if failure.Check != result.CheckInvariant && slices.ContainsFunc(later, func(step feature.Step) bool { return step.Keyword == "When" }) {
				why = fmt.Errorf("it fails before its last When, by the check %s", failure.Check)
			}
		}
		if why == nil {
			o.Result.Verdict = result.Passed
			return
		}
		failure.Message = fmt.Sprintf("it is tagged @known-bug, but %v; if that is the bug, add the tag %s%s. The failure: %s", why, failsTag, failure.Check, failure.Message)
		failure.Check = result.CheckUntested
		o.Fail(&failure)
	}
}
