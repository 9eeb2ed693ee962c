// Package fleet registers the fleet reference system: its clusters, its Git server, its steps and its safety rules.
//
// It is internal to Righting: its exports are no promise.
package fleet

import "github.com/righting-harness/righting"

const (
	staleError           = "fleet/stale-error"
	staleDetails         = "fleet/stale-details"
	noOfflineDetection   = "fleet/no-offline-detection"
	offlineBlocksRollout = "fleet/offline-blocks-rollout"
)

// Register adds the fleet system to s.
func Register(s *righting.Suite) {
	s.Defect(staleError, "an offline cluster's old error is shown for every later commit, and hides the healthy clusters")
	s.Defect(staleDetails, "an offline cluster's old Modified details are still quoted after the field has left Git")
	s.Defect(noOfflineDetection, "a cluster that dies while Ready stays Ready")
	s.Defect(offlineBlocksRollout, "a cluster that was already offline takes up maxUnavailable, and the rollout stops")
	registerSetup(s)
	registerGit(s)
	registerStatements(s)
	registerSafety(s)
}
