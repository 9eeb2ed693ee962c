// Package autopilot registers the autopilot reference system: its defects, the machines and artifact server around
// it, and the steps and safety rules of its scenarios.
//
// It is internal to Righting: its exports are no promise.
package autopilot

import "github.com/righting-harness/righting"

const (
	planEditIgnored           = "autopilot/plan-edit-ignored"
	staleSignalAdopted        = "autopilot/stale-signal-adopted"
	resignalOnResourceVersion = "autopilot/resignal-on-resource-version"
)

// Register adds autopilot to a suite.
func Register(s *righting.Suite) {
	s.Defect(planEditIgnored, "A Plan is read once, so correcting a failed one does nothing")
	s.Defect(staleSignalAdopted, "A Plan takes an earlier attempt's reports for its own if spec.id is the same")
	s.Defect(resignalOnResourceVersion, "Each change of resourceVersion begins a new attempt, status writes included")

	registerSetup(s)
	registerArtifacts(s)
	registerUser(s)
	registerProgress(s)
	registerRules(s)
}
