package upgrader

import (
	"embed"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// CRDs holds the definitions of Operation, RuntimeTaskGroup and RuntimeTask, under crds/.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// requestTimeout is when a request that hangs is given up, to be tried again.
const requestTimeout = time.Minute

// Timings holds the upgrader's intervals and time limits.
type Timings struct {
	// Command bounds one command.
	Command time.Duration
	// Poll is how often to look again where no event can be relied on: for an Operation's turn, or for a new child.
	Poll time.Duration
}

// DefaultTimings gives every command the five minutes that upstream gives a download.
func DefaultTimings() Timings { return Timings{Command: 5 * time.Minute, Poll: 5 * time.Second} }

// Scheme holds the only kinds that the upgrader uses. It is shared, and must not be changed.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	api.AddToScheme(scheme)
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Node{}, &corev1.NodeList{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	return scheme
})

// Options configures the manager of the OperationReconciler and the GroupReconciler.
func Options() manager.Options { return manager.Options{Scheme: Scheme()} }

// AgentOptions configures the manager of a node's Agent, which sees only that node's tasks.
func AgentOptions(node string) manager.Options {
	return manager.Options{
		Scheme: Scheme(),
		Cache:  cache.Options{DefaultLabelSelector: labels.SelectorFromSet(labels.Set{api.NodeLabel: node})},
	}
}

// retrying caps the back-off, whose default would leave an upgrade half done for 16 minutes after an outage. A
// timeout of zero is none.
func retrying(timeout time.Duration) controller.Options {
	return controller.Options{
		ReconciliationTimeout: timeout,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](
			200*time.Millisecond, 15*time.Second),
	}
}
