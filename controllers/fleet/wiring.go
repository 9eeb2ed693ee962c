package fleet

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// gatherFor is how long a roll-up waits for more news. A roll-up reads every cluster, so one for each cluster's
// report would cost the square of their number.
const gatherFor = 500 * time.Millisecond

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// controllerOptions bounds each reconcile, and the back-off between failed ones.
func controllerOptions() controller.Options {
	return controller.Options{
		ReconciliationTimeout: time.Minute,
		RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](gatherFor, 30*time.Second),
	}
}

// rollingUp begins the controller of a kind's status. Its own objects' events are gathered too, or each status write
// would start the next pass at once.
func rollingUp(mgr manager.Manager, name string, kind client.Object) *builder.Builder {
	itself := func(_ context.Context, o client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(o)}}
	}
	return builder.ControllerManagedBy(mgr).Named(name).WithOptions(controllerOptions()).Watches(kind, gathered(itself))
}

// gathered enqueues what affected returns, after gatherFor. The queue folds the requests that arrive meanwhile.
func gathered(affected handler.MapFunc) handler.EventHandler {
	add := func(ctx context.Context, o client.Object, q queue) {
		for _, request := range affected(ctx, o) {
			q.AddAfter(request, gatherFor)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { add(ctx, e.Object, q) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { add(ctx, e.ObjectNew, q) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { add(ctx, e.Object, q) },
	}
}

// named maps an object to the cluster-scoped one that it names, if any.
func named[T client.Object](name func(T) string) handler.MapFunc {
	return func(_ context.Context, o client.Object) []reconcile.Request {
		if name := name(o.(T)); name != "" {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: name}}}
		}
		return nil
	}
}

// every returns a request for each object in a cached list.
func every(ctx context.Context, cache client.Reader, list client.ObjectList, options ...client.ListOption) []reconcile.Request {
	var requests []reconcile.Request
	err := cache.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(o runtime.Object) error {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(o.(client.Object))})
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot list what a change affects")
	}
	return requests
}

// standingChanged lets through the changes to a Cluster that matter to its bundles. Routine heartbeats do not.
var standingChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*api.Cluster), e.ObjectNew.(*api.Cluster)
	return presenceOf(before) != presenceOf(after) || !maps.Equal(before.Labels, after.Labels)
}}

// specChanged ignores status, but not an object that was replaced while the watch was down.
var specChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
}}

// saveStatus writes after's status if it differs from before's. The write fails if anyone else wrote in between.
func saveStatus(ctx context.Context, c client.Client, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	return c.Status().Update(ctx, after)
}
