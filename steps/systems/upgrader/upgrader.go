// Package upgrader registers the upgrader reference system: its defects, the hosts that it upgrades, and the steps
// and safety rules of its scenarios.
//
// It is internal to Righting: its exports are no promise.
package upgrader

import "github.com/righting-harness/righting"

const (
	deletedTaskReruns   = "upgrader/deleted-task-reruns"
	unsupportedSucceeds = "upgrader/unsupported-succeeds"
	unsupportedPanics   = "upgrader/unsupported-panics"
	planErrorSwallowed  = "upgrader/plan-error-swallowed"
	replanDrift         = "upgrader/replan-drift"
)

// Register adds the upgrader to a suite.
func Register(s *righting.Suite) {
	s.Defect(deletedTaskReruns, "A task that is deleted is made again, and runs from its first command")
	s.Defect(unsupportedSucceeds, "An unsupported version gets an empty plan, and so succeeds at once")
	s.Defect(unsupportedPanics, "An unsupported version gets a nil plan, and the controller panics")
	s.Defect(planErrorSwallowed, "A failed look-up gets an empty plan, and so succeeds at once")
	s.Defect(replanDrift, "The plan is made afresh at each reconcile, so a finished group drops out of it")

	registerSetup(s)
	registerUser(s)
	registerProgress(s)
	registerRules(s)
}
