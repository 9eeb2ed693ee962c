package fleet

import (
	"context"
	"errors"
	"net/http"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// Config configures the management controllers.
type Config struct {
	// Git reaches the Git servers.
	Git *http.Client
	// OfflineAfter is how long a cluster may go without a heartbeat.
	OfflineAfter time.Duration
	// Grace is how much of that silence the controller must have witnessed itself. It must be long enough for a
	// live agent to retry a failed check-in.
	Grace   time.Duration
	Defects Defects
}

// Defects switch historical bugs back on. The zero value is the correct controller.
type Defects struct {
	// StaleError takes an agent's error to be about whichever deployment is wanted now.
	StaleError bool
	// StaleDetails does the same with its lines on modified and unready objects.
	StaleDetails bool
	// NoOfflineDetection never ages a heartbeat.
	NoOfflineDetection bool
	// OfflineBlocksRollout gives every offline cluster one of the maxUnavailable slots.
	OfflineBlocksRollout bool
}

// Cache indexes of BundleDeployments. The API server understands the first as a field selector too.
const (
	byBundle  = "metadata.name"
	byGitRepo = "spec.gitRepo"
)

// Options returns the options of the manager that Setup expects.
func Options() manager.Options { return manager.Options{Scheme: api.NewScheme()} }

// Setup adds the management controllers to mgr.
func Setup(mgr manager.Manager, config Config) error {
	ctx, indexer := context.Background(), mgr.GetFieldIndexer()
	cached, live := mgr.GetClient(), mgr.GetAPIReader()
	return errors.Join(
		indexer.IndexField(ctx, &api.BundleDeployment{}, byBundle, func(o client.Object) []string {
			return []string{o.GetName()}
		}),
		indexer.IndexField(ctx, &api.BundleDeployment{}, byGitRepo, func(o client.Object) []string {
			return []string{o.(*api.BundleDeployment).Spec.GitRepo}
		}),
		(&gitPoller{client: cached, live: live, git: newGitClient(config.Git)}).setup(mgr),
		(&gitRepoReconciler{client: cached, defects: config.Defects}).setup(mgr),
		(&bundleReconciler{client: cached, live: live, defects: config.Defects}).setup(mgr),
		(&deploymentReconciler{client: cached, defects: config.Defects}).setup(mgr),
		(&clusterReconciler{client: cached, monitor: newMonitor(live, config), defects: config.Defects}).setup(mgr),
		(&groupReconciler{client: cached}).setup(mgr),
	)
}
