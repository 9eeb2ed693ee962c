// Package bootstrap registers the bootstrap reference system: its defects, and the steps and safety rules of its
// scenarios.
//
// It is internal to Righting: its exports are no promise.
package bootstrap

import (
	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/bootstrap"
)

const (
	noDatastoreCheck      = "bootstrap/no-datastore-check"
	unboundedWait         = "bootstrap/unbounded-wait"
	noCleanupOnInterrupt  = "bootstrap/no-cleanup-on-interrupt"
	cleanupLeavesService  = "bootstrap/cleanup-leaves-service"
	resetBlocked          = "bootstrap/reset-blocked"
	noControllerPreflight = "bootstrap/no-controller-preflight"
)

// Register adds bootstrap to a suite.
func Register(s *righting.Suite) {
	s.Defect(noDatastoreCheck, "A wrong datastore password passes validation, so the API never answers")
	s.Defect(unboundedWait, "One stuck command on a host outlasts every time limit")
	s.Defect(noCleanupOnInterrupt, "Ctrl-C skips the clean-up and leaves the locks")
	s.Defect(cleanupLeavesService, "The clean-up leaves the service unit, and the next apply refuses the host")
	s.Defect(resetBlocked, "Reset refuses a half-installed host")
	s.Defect(noControllerPreflight, "A joining controller is installed without trying the API address")

	registerConfiguration(s)
	registerRuns(s)
	registerHosts(s)
}

func defectsOf(w *righting.World) bootstrap.Defects {
	return bootstrap.Defects{
		NoDatastoreCheck:      w.Defect(noDatastoreCheck),
		UnboundedWait:         w.Defect(unboundedWait),
		NoCleanupOnInterrupt:  w.Defect(noCleanupOnInterrupt),
		CleanupLeavesService:  w.Defect(cleanupLeavesService),
		ResetBlocked:          w.Defect(resetBlocked),
		NoControllerPreflight: w.Defect(noControllerPreflight),
	}
}
