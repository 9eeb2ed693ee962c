package manager

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/righting-harness/righting/sim/process"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/wire"
)

// gatedCache makes each read a step, and hands out informers whose notifications are steps too.
type gatedCache struct {
	cache.Cache
	life     *process.Life
	source   string
	handlers *atomic.Int32
}

func typeName(object runtime.Object) string {
	return reflect.TypeOf(object).Elem().Name() + object.GetObjectKind().GroupVersionKind().Kind
}

func objectKey(object any) string {
	key, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(object) // informers hold only what has a key
	return key
}

func (c *gatedCache) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	c.life.Park(wire.CallerOf(ctx) + " get " + typeName(object) + " " + key.String())
	return c.Cache.Get(ctx, key, object, options...)
}

// List replaces the cache's map order with one drawn from the seed: repeatable, and still no order to rely on.
func (c *gatedCache) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	virtual, isVirtual := c.life.Sched().(*sched.Virtual)
	if !isVirtual || c.life.Dead() {
		return c.Cache.List(ctx, list, options...)
	}
	var asked client.ListOptions
	asked.ApplyOptions(options)
	limit := int(asked.Limit)
	asked.Limit = 0
	raw := asked.AsListOptions()
	c.life.Park(wire.CallerOf(ctx) + " list " + typeName(list) + " " + asked.Namespace + " " + raw.LabelSelector + " " + raw.FieldSelector)
	if err := c.Cache.List(ctx, list, &asked); err != nil || meta.LenList(list) < 2 || c.life.Dead() {
		return err
	}
	items, err := meta.ExtractListWithAlloc(list) // ExtractList would alias the slice that SetList overwrites
	if err != nil {
		return err
	}
	slices.SortFunc(items, func(a, b runtime.Object) int { return strings.Compare(objectKey(a), objectKey(b)) })
	virtual.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	if limit > 0 && limit < len(items) {
		items = items[:limit]
	}
	return meta.SetList(list, items)
}

// WaitForCacheSync gives way once the process is ending: a manager spins for ever if it is cancelled before this
// reports true.
func (c *gatedCache) WaitForCacheSync(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life.Running(), cancel)()
	return c.Cache.WaitForCacheSync(ctx) || c.life.Running().Err() != nil
}

func (c *gatedCache) GetInformer(ctx context.Context, object client.Object, options ...cache.InformerGetOption) (cache.Informer, error) {
	return c.gate(ctx, typeName(object), func() (cache.Informer, error) { return c.Cache.GetInformer(ctx, object, options...) })
}

func (c *gatedCache) GetInformerForKind(ctx context.Context, gvk schema.GroupVersionKind, options ...cache.InformerGetOption) (cache.Informer, error) {
	return c.gate(ctx, gvk.String(), func() (cache.Informer, error) { return c.Cache.GetInformerForKind(ctx, gvk, options...) })
}

func (c *gatedCache) gate(ctx context.Context, kind string, get func() (cache.Informer, error)) (cache.Informer, error) {
	id := c.source + " " + kind
	// A source's last try falls at the very instant of its deadline, so whether it comes at all is a race.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life.Actor.Alive(), cancel)()
	c.life.ParkWhile(ctx, id+" informer")
	informer, err := get()
	if err != nil {
		return nil, err
	}
	return &gatedInformer{Informer: informer, cache: c, id: id}, nil
}
