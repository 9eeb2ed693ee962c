// Operator runs the controller that $CONTROLLER names: one of examples/bugs, of test/miniatures or of quirks.go. With
// BUG=true it has its bug. It is wired as any operator is, and imports nothing of the harness.
package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"

	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	bugs "github.com/righting-harness/righting/examples/bugs/controllers"
	miniatures "github.com/righting-harness/righting/test/miniatures/controllers"
)

func main() {
	elect := flag.Bool("leader-elect", false, "work only while holding the lease")
	probes := flag.String("health-probe-bind-address", ":8081", "where to serve probes")
	metrics := flag.String("metrics-bind-address", ":8080", "where to serve metrics")
	flag.Parse()
	ctrl.SetLogger(klog.NewKlogr())
	options := ctrl.Options{LeaderElection: *elect, LeaderElectionID: "operator", HealthProbeBindAddress: *probes}
	options.Metrics.BindAddress = *metrics
	if err := run(os.Getenv("CONTROLLER"), os.Getenv("BUG") == "true", options); err != nil {
		ctrl.Log.Error(err, "The operator failed")
		os.Exit(1)
	}
}

func run(name string, bug bool, options ctrl.Options) error {
	ctx, config := ctrl.SetupSignalHandler(), ctrl.GetConfigOrDie()
	var setup func(ctrl.Manager) error
	switch {
	case bugs.ByName[name] != nil:
		options.Scheme = bugs.Scheme
		setup = func(mgr ctrl.Manager) error { return bugs.ByName[name](mgr, http.DefaultClient, bug) }
	case miniatures.ByName[name] != nil:
		options.Scheme = miniatures.NewScheme()
		setup = func(mgr ctrl.Manager) error {
			return miniatures.ByName[name](miniatures.NewEnv(mgr, http.DefaultClient, bug), mgr)
		}
	case name == "reconciler":
		setup = addReconciler
	case name == "workqueue":
		return runWorker(ctx, config)
	default:
		return fmt.Errorf("there is no controller %q", name)
	}
	mgr, err := ctrl.NewManager(config, options)
	if err != nil {
		return err
	}
	if err := setup(mgr); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
