// Package agent is the part of the fleet reference system that runs in each downstream cluster. It pulls its
// BundleDeployments from the management cluster, deploys them, reports on them, and checks in.
//
// It is internal to Righting: its exports are no promise.
package agent

import (
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// Upstream's timings.
const (
	DefaultFirstCheckIn    = 15 * time.Second
	DefaultCheckInInterval = 15 * time.Minute
)

// Config configures one agent.
type Config struct {
	// Cluster is the name of the agent's Cluster in the management cluster.
	Cluster string
	// Downstream reaches the cluster that it deploys to.
	Downstream *rest.Config
	// FirstCheckIn is the time from its start to its first heartbeat, and CheckInInterval that between later ones.
	FirstCheckIn, CheckInInterval time.Duration
	// Now is the agent's clock.
	Now func() time.Time
}

// Options returns the options of the manager that Setup expects. That manager talks to the management cluster, and
// sees only one cluster's namespace there.
func Options(cluster string) manager.Options {
	return manager.Options{
		Scheme: api.NewScheme(),
		Cache:  cache.Options{DefaultNamespaces: map[string]cache.Config{api.ClusterNamespace(cluster): {}}},
	}
}

// Setup adds an agent to mgr.
func Setup(mgr manager.Manager, config Config) error {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.ConfigMap{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	downstream, err := client.NewWithWatch(config.Downstream, client.Options{Scheme: scheme})
	if err != nil {
		return fmt.Errorf("connecting to cluster %s: %w", config.Cluster, err)
	}
	triggers := &triggers{client: downstream, namespace: api.ClusterNamespace(config.Cluster)}
	// A report must not trigger the next attempt, or an error whose text varies would escape the back-off.
	specChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
	}}
	return errors.Join(
		mgr.Add(&heartbeat{management: mgr.GetClient(), config: config}),
		builder.ControllerManagedBy(mgr).Named("agent").
			WithOptions(controller.Options{
				RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, time.Minute),
			}).
			For(&api.BundleDeployment{}, builder.WithPredicates(specChanged)).
			WatchesRawSource(triggers).
			Complete(&reconciler{management: mgr.GetClient(), live: mgr.GetAPIReader(), downstream: downstream, triggers: triggers}),
	)
}
