package agent

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	// gatherFor folds the burst of changes that one rolling update makes.
	gatherFor = 250 * time.Millisecond
	// renewWatchAfter bounds the harm of a connection that died without a word.
	renewWatchAfter = 30 * time.Minute
	maxWatchBackoff = 30 * time.Second
)

// triggers is a source that enqueues a bundle whenever one of its downstream objects changes. The kinds come from
// Git, so watches start as they are needed. They are bare watches: the agent reads live, and needs no cache.
type triggers struct {
	client    client.WithWatch
	namespace string

	mu sync.Mutex
	// start begins a watch that lasts as long as the controller.
	start   func(schema.GroupVersionKind)
	kinds   map[schema.GroupVersionKind]bool
	bundles map[string]bool
}

// Start implements source.Source.
func (t *triggers) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	enqueue := func(bundle string) {
		queue.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: t.namespace, Name: bundle}}, gatherFor)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kinds, t.bundles = map[schema.GroupVersionKind]bool{}, map[string]bool{}
	t.start = func(kind schema.GroupVersionKind) {
		if !t.kinds[kind] {
			t.kinds[kind] = true
			go t.keepWatching(ctx, kind, enqueue)
		}
	}
	// The release records bring up bundles that were withdrawn while the agent was not running.
	t.start(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	return nil
}

// follow watches the kinds of a bundle's objects.
func (t *triggers) follow(bundle string, objects []*unstructured.Unstructured) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bundles[bundle] = true
	for _, o := range objects {
		t.start(o.GroupVersionKind())
	}
}

func (t *triggers) forget(bundle string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.bundles, bundle)
}

func (t *triggers) followed() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Sorted(maps.Keys(t.bundles))
}

func (t *triggers) keepWatching(ctx context.Context, kind schema.GroupVersionKind, enqueue func(string)) {
	for backoff := time.Second; ; backoff = min(2*backoff, maxWatchBackoff) {
		if err := t.watch(ctx, kind, enqueue); err == nil {
			backoff = time.Second
		} else if ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot watch", "kind", kind.Kind)
		}
		if !sleep(ctx, backoff) {
			return
		}
	}
}

// watch passes on the events of one connection, which begins with one for each object that exists.
func (t *triggers) watch(ctx context.Context, kind schema.GroupVersionKind, enqueue func(string)) error {
	ctx, cancel := context.WithTimeout(ctx, renewWatchAfter)
	defer cancel()
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	watcher, err := t.client.Watch(ctx, list, client.HasLabels{managedLabel})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	// No event will tell of what was deleted while there was no watch.
	for _, bundle := range t.followed() {
		enqueue(bundle)
	}
	for event := range watcher.ResultChan() {
		o, isObject := event.Object.(client.Object)
		if !isObject {
			return apierrors.FromObject(event.Object)
		}
		if bundle := bundleOf(o); bundle != "" {
			enqueue(bundle)
		}
	}
	return nil
}
