package control

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/backend"
)

// Key names an object within its kind.
func Key(namespace, name string) string { return namespace + "/" + name }

// KeyOf is Key for an object.
func KeyOf(o metav1.Object) string { return Key(o.GetNamespace(), o.GetName()) }

// Entry is one version of an object of any kind. It is shared and must not be changed.
type Entry struct {
	*unstructured.Unstructured
	Kind     backend.Kind
	Key      string
	Owners   []metav1.OwnerReference
	Deleting bool

	version uint64
	convert sync.Once
	typed   Object
}

// ID names the object within its cluster.
func (e *Entry) ID() string { return e.Kind.Kind + "." + e.Kind.Group + " " + e.Key }

// Is reports whether the object is of a kind, in any version.
func (e *Entry) Is(kind backend.Kind) bool {
	return e.Kind.Kind == kind.Kind && e.Kind.Group == kind.Group
}

// Cache holds every object of the kinds that it follows. It shows the stand-ins' own writes at once.
type Cache struct {
	cluster backend.APIServer
	changed func(before, after *Entry)

	mu         sync.Mutex
	tables     map[schema.GroupKind]*table
	byUID      map[types.UID]*Entry
	dependents map[types.UID]map[types.UID]*Entry
	// retired holds the deleted owners that left dependents behind.
	retired map[types.UID]*Entry
}

type table struct {
	kind    backend.Kind
	entries map[string]*Entry
	subsets map[*Subset]*table
	// delivered is the newest version that the subscription has brought.
	delivered uint64
}

// NewCache returns an empty cache. changed must not block; before is nil for a new object, and after for one that is gone.
func NewCache(cluster backend.APIServer, changed func(before, after *Entry)) *Cache {
	return &Cache{
		cluster: cluster, changed: changed,
		tables: map[schema.GroupKind]*table{}, byUID: map[types.UID]*Entry{}, dependents: map[types.UID]map[types.UID]*Entry{},
		retired: map[types.UID]*Entry{},
	}
}

// Follow subscribes to a kind.
func (c *Cache) Follow(ctx context.Context, kind backend.Kind) error {
	t := &table{kind: kind, subsets: map[*Subset]*table{}}
	c.mu.Lock()
	c.tables[kind.GroupKind()] = t
	c.mu.Unlock()
	if err := c.cluster.Subscribe(ctx, kind, func(change backend.Change) { c.store(t, change, true) }); err != nil {
		c.Forget(kind.GroupKind())
		return fmt.Errorf("watching %s: %w", kind.Plural, err)
	}
	return nil
}

// Forget drops a kind that the cluster no longer serves.
func (c *Cache) Forget(kind schema.GroupKind) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.tables, kind)
}

// Kind returns the followed version of a kind.
func (c *Cache) Kind(kind schema.GroupKind) (backend.Kind, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.tables[kind]; t != nil {
		return t.kind, true
	}
	return backend.Kind{}, false
}

// CatchUp returns once the cache shows every change made before the call.
func (c *Cache) CatchUp(ctx context.Context) error {
	c.mu.Lock()
	kinds := make([]backend.Kind, 0, len(c.tables))
	for _, t := range c.tables {
		kinds = append(kinds, t.kind)
	}
	c.mu.Unlock()
	return c.cluster.Sync(ctx, kinds)
}

// awaiting returns the table of a kind if its subscription has yet to bring a version.
func (c *Cache) awaiting(kind backend.Kind, version string) *table {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.tables[kind.GroupKind()]; t != nil && t.delivered < parseVersion(version) {
		return t
	}
	return nil
}

func parseVersion(text string) uint64 {
	version, _ := strconv.ParseUint(text, 10, 64) // only a Status has none
	return version
}

// store files a change that a subscription delivered, or else the reply to a write. Whichever comes second is dropped.
func (c *Cache) store(t *table, change backend.Change, delivered bool) {
	o := change.Object
	after := &Entry{
		Unstructured: o, Kind: t.kind, Key: KeyOf(o), Owners: o.GetOwnerReferences(),
		Deleting: o.GetDeletionTimestamp() != nil, version: parseVersion(o.GetResourceVersion()),
	}
	c.mu.Lock()
	before := t.entries[after.Key]
	stale := (!delivered && after.version <= t.delivered) ||
		(before != nil && (after.version < before.version || (after.version == before.version && !change.Deleted)))
	if delivered {
		t.delivered = max(t.delivered, after.version)
	}
	if stale || (before == nil && change.Deleted) {
		c.mu.Unlock()
		return
	}
	if before != nil {
		c.remove(t, before)
	}
	if change.Deleted {
		after = nil
		if len(c.dependents[o.GetUID()]) > 0 {
			c.retired[o.GetUID()] = before
		}
	} else {
		c.insert(t, after)
	}
	c.mu.Unlock()
	if before != nil && after != nil && before.GetUID() != after.GetUID() {
		c.changed(before, nil)
		before = nil
	}
	c.changed(before, after)
}

func (c *Cache) insert(t *table, e *Entry) {
	if t.entries == nil {
		t.entries = map[string]*Entry{}
	}
	t.entries[e.Key], c.byUID[e.GetUID()] = e, e
	for subset, members := range t.subsets {
		if subset.Has(e) {
			members.entries[e.Key] = e
		}
	}
	for _, owner := range e.Owners {
		if c.dependents[owner.UID] == nil {
			c.dependents[owner.UID] = map[types.UID]*Entry{}
		}
		c.dependents[owner.UID][e.GetUID()] = e
	}
}

func (c *Cache) remove(t *table, e *Entry) {
	delete(t.entries, e.Key)
	for _, members := range t.subsets {
		delete(members.entries, e.Key)
	}
	delete(c.byUID, e.GetUID())
	for _, owner := range e.Owners {
		delete(c.dependents[owner.UID], e.GetUID())
		if len(c.dependents[owner.UID]) == 0 {
			delete(c.dependents, owner.UID)
		}
	}
}
