// Package controllers holds twelve small controllers. Each has the mechanism of one reported bug, which it links to,
// and a switch between the bug and its correction. Like your own, they import nothing of Righting.
//
// It is internal to Righting: its exports are no promise.
package controllers

import (
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Setup adds a controller to a manager. The client is for its calls to anything but Kubernetes.
type Setup func(mgr manager.Manager, outside *http.Client, bug bool) error

// ByName has each controller under the name of its file, which is also that of its feature.
var ByName = map[string]Setup{
	"abandoned_lock":     releases,
	"duplicate_request":  certificates,
	"failed_job":         databases,
	"fatal_conflict":     rollouts,
	"forgotten_resize":   brokers,
	"lost_lease":         machines,
	"missing_deadline":   tenants,
	"orphaned_phase":     backups,
	"recreated_children": jobSets,
	"refused_prune":      kustomizations,
	"stale_deletion":     ensembles,
	"status_hot_loop":    externalSecrets,
}
