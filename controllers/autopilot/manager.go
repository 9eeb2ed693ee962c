package autopilot

import (
	"embed"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// CRDs holds the definitions of Plan and ControlNode, under crds/.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// Timings holds autopilot's intervals and time limits.
type Timings struct {
	// Poll is how often a Plan under way looks at its nodes.
	Poll time.Duration
	// Ready bounds the readiness probes made before a controller is signalled.
	Ready time.Duration
	// Download bounds one download.
	Download time.Duration
	// Lease is how long a leader that has died keeps its lease.
	Lease time.Duration
}

// DefaultTimings returns upstream's timings, except for Download, which upstream did not bound.
func DefaultTimings() Timings {
	return Timings{Poll: 5 * time.Second, Ready: time.Minute, Download: 5 * time.Minute, Lease: time.Minute}
}

// Scheme holds the only kinds that autopilot uses. It is shared, and must not be changed.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	api.AddToScheme(scheme)
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Node{}, &corev1.NodeList{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	return scheme
})

// PlanOptions configures the manager of a PlanReconciler. Replicas need leader election.
func PlanOptions(timings Timings, leaderElection bool) manager.Options {
	options := watchOnly(api.PlanName)
	options.LeaderElection = leaderElection
	options.LeaderElectionNamespace = metav1.NamespaceSystem
	options.LeaderElectionID = "autopilot-controller"
	options.LeaseDuration = new(timings.Lease)
	options.RenewDeadline = new(timings.Lease / 4)
	options.RetryPeriod = new(timings.Lease / 12)
	return options
}

// AgentOptions configures the manager of a node's Agent.
func AgentOptions(node string) manager.Options { return watchOnly(node) }

func watchOnly(name string) manager.Options {
	return manager.Options{
		Scheme: Scheme(),
		Cache:  cache.Options{DefaultFieldSelector: fields.OneTermEqualSelector("metadata.name", name)},
	}
}

// retrying gives a reconcile a minute beyond the time that its work may take, so that a request which hangs is tried
// again. It also caps the back-off, whose default would leave an update half done for 16 minutes after an outage.
func retrying(work time.Duration) controller.Options {
	return controller.Options{
		ReconciliationTimeout: work + time.Minute,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](
			200*time.Millisecond, 15*time.Second),
	}
}
