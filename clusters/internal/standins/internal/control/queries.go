package control

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/backend"
)

// Get returns an object, or nil.
func (c *Cache) Get(kind schema.GroupKind, key string) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.tables[kind]; t != nil {
		return t.entries[key]
	}
	return nil
}

// ByID returns the object that Entry.ID names, or nil.
func (c *Cache) ByID(id string) *Entry {
	kind, key, _ := strings.Cut(id, " ")
	return c.Get(schema.ParseGroupKind(kind), key)
}

// ByUID returns an object, or nil.
func (c *Cache) ByUID(uid types.UID) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byUID[uid]
}

// Retired returns the last state of an owner that was seen to be deleted, or nil.
func (c *Cache) Retired(uid types.UID) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.retired[uid]
}

// List returns a kind's objects in a namespace, or with "" in all, in order.
func (c *Cache) List(kind schema.GroupKind, namespace string) []*Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return sorted(c.tables[kind].appendTo(nil, namespace))
}

// Subset picks objects by what they hold themselves. A cache keeps its members up to date from when it is first asked
// for them, so that finding a few among many does not cost a look at each.
type Subset struct{ Has func(*Entry) bool }

// Members is List for those in a subset.
func (c *Cache) Members(kind schema.GroupKind, namespace string, subset *Subset) []*Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.tables[kind]
	if t == nil {
		return nil
	}
	if t.subsets[subset] == nil {
		members := &table{entries: map[string]*Entry{}}
		for key, e := range t.entries {
			if subset.Has(e) {
				members.entries[key] = e
			}
		}
		t.subsets[subset] = members
	}
	return sorted(t.subsets[subset].appendTo(nil, namespace))
}

// Contents returns all that a namespace holds, in order.
func (c *Cache) Contents(namespace string) []*Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []*Entry
	for _, t := range c.tables {
		found = t.appendTo(found, namespace)
	}
	return sorted(found)
}

// Dependents returns the objects that name an owner, in order.
func (c *Cache) Dependents(owner types.UID) []*Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []*Entry
	for _, e := range c.dependents[owner] {
		found = append(found, e)
	}
	return sorted(found)
}

// Unserved describes an object of which a part is not acted on.
func (c *Cache) Unserved(e *Entry, what, affects string) backend.Unserved {
	const deepest = 8 // owners may form a circle
	root := e
	for range deepest {
		if ref := metav1.GetControllerOfNoCopy(root); ref != nil {
			root = cmp.Or(c.ByUID(ref.UID), root)
		}
	}
	return backend.Unserved{
		Kind: e.Kind.Kind, Namespace: e.GetNamespace(), Name: e.GetName(), What: what, Affects: affects, RootKind: root.Kind.Kind, RootName: root.GetName(),
	}
}

func (t *table) appendTo(found []*Entry, namespace string) []*Entry {
	if t == nil {
		return found
	}
	prefix := Key(namespace, "")
	for key, e := range t.entries {
		if namespace == "" || strings.HasPrefix(key, prefix) {
			found = append(found, e)
		}
	}
	return found
}

func sorted(entries []*Entry) []*Entry {
	slices.SortFunc(entries, func(a, b *Entry) int {
		if a.Key != b.Key {
			return strings.Compare(a.Key, b.Key)
		}
		return strings.Compare(a.ID(), b.ID())
	})
	return entries
}
