package manager

import (
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/process"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/righting-harness/righting/sim/sched"
)

type gatedInformer struct {
	cache.Informer
	cache *gatedCache
	id    string
}

type registration = toolscache.ResourceEventHandlerRegistration

func (i *gatedInformer) AddEventHandler(h toolscache.ResourceEventHandler) (registration, error) {
	return i.AddEventHandlerWithOptions(h, toolscache.HandlerOptions{})
}

func (i *gatedInformer) AddEventHandlerWithResyncPeriod(h toolscache.ResourceEventHandler, period time.Duration) (registration, error) {
	return i.AddEventHandlerWithOptions(h, toolscache.HandlerOptions{ResyncPeriod: &period})
}

func (i *gatedInformer) AddEventHandlerWithOptions(h toolscache.ResourceEventHandler, options toolscache.HandlerOptions) (registration, error) {
	life := i.cache.life
	life.Park(i.id + " register")
	id := i.id + " " + strconv.Itoa(int(i.cache.handlers.Add(1)))
	added, err := i.Informer.AddEventHandlerWithOptions(&gatedHandler{life: life, id: id, inner: h}, options)
	life.Park(id + " registered") // settles the race between the listener and the first poll of HasSynced
	return added, err
}

// gatedHandler makes each notification a step. Those that arrive within one step, as a list's or a resync's do in
// map order, are sorted first. On the real clock it only catches panics.
type gatedHandler struct {
	life  *process.Life
	id    string
	inner toolscache.ResourceEventHandler

	mu         sync.Mutex
	batch      []notification
	queue      []notification
	delivering bool
}

type notification struct {
	key     string
	deliver func()
}

func (g *gatedHandler) OnAdd(object any, initial bool) {
	g.notify(object, func() { g.inner.OnAdd(object, initial) })
}

func (g *gatedHandler) OnUpdate(old, object any) {
	g.notify(object, func() { g.inner.OnUpdate(old, object) })
}

func (g *gatedHandler) OnDelete(object any) { g.notify(object, func() { g.inner.OnDelete(object) }) }

func (g *gatedHandler) notify(object any, deliver func()) {
	virtual, isVirtual := g.life.Sched().(*sched.Virtual)
	if !isVirtual {
		g.guard(deliver)
		return
	}
	g.mu.Lock()
	g.batch = append(g.batch, notification{objectKey(object), deliver})
	first := len(g.batch) == 1
	g.mu.Unlock()
	if first {
		virtual.WhenSettled(g.flush)
	}
}

func (g *gatedHandler) flush() {
	g.mu.Lock()
	defer g.mu.Unlock()
	slices.SortStableFunc(g.batch, func(a, b notification) int { return strings.Compare(a.key, b.key) })
	g.queue, g.batch = append(g.queue, g.batch...), nil
	if !g.delivering {
		g.delivering = true
		go g.deliverAll() // on a goroutine of its own, because a map function may read the cache, and so park
	}
}

func (g *gatedHandler) deliverAll() {
	for {
		g.mu.Lock()
		if len(g.queue) == 0 || g.life.Dead() {
			g.queue, g.delivering = nil, false
			g.mu.Unlock()
			return
		}
		next := g.queue[0]
		g.queue = g.queue[1:]
		g.mu.Unlock()
		if g.life.Park(g.id); !g.life.Dead() {
			g.guard(next.deliver)
		}
	}
}

func (g *gatedHandler) guard(deliver func()) {
	defer func() {
		if r := recover(); r != nil {
			g.life.Panicked(r, string(debug.Stack()))
		}
	}()
	deliver()
}
