package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
)

// syncTimeout is how long a real API server may take to say what it holds.
const syncTimeout = 30 * time.Second

// Cluster is a running cluster, and the tables that follow it.
type Cluster struct {
	backend.Cluster
	Name  string
	Nodes int
	// KindsMayCome is set once an operator is installed that may make CRDs as it runs.
	KindsMayCome bool
	// Outages counts those that really stop its API server.
	Outages atomic.Int32

	run       *run.Run
	kindNames sync.Map          // schema.GroupResource to kind
	tables    map[string]*Table // by each spelling of the kind
	kinds     []backend.Kind
	// skewed is set while a newly added kind is ahead of the others.
	skewed  bool
	syncErr error

	// hasPending lets a change in one cluster cost nothing in the others.
	hasPending atomic.Bool
	mu         sync.Mutex
	pending    []pendingChange
}

type pendingChange struct {
	backend.Change
	table    *Table
	revision uint64
}

// KindOf names the kind of a resource. Any goroutine may call it.
func (c *Cluster) KindOf(group, resource string) string {
	key := schema.GroupResource{Group: group, Resource: resource}
	if name, known := c.kindNames.Load(key); known {
		return name.(string)
	}
	kinds, _ := c.Served() // with no answer, the resource's own name will do
	for _, k := range kinds {
		if k.Group == group && k.Plural == resource {
			c.kindNames.Store(key, k.Kind)
			return k.Kind
		}
	}
	return resource
}

// Served lists the kinds that the cluster serves now. Any goroutine may call it.
func (c *Cluster) Served() (backend.Kinds, error) {
	kinds, err := c.Kinds(c.run.Ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the kinds of cluster %q: %w", c.Name, err)
	}
	return kinds, nil
}

// Resolve finds a kind as a step spells it.
func (c *Cluster) Resolve(word string) (backend.Kind, error) {
	kinds, err := c.Served()
	if err != nil {
		return backend.Kind{}, err
	}
	if kind, found := kinds.Resolve(word); found {
		return kind, nil
	}
	if kind, builtin := BuiltinKinds().Resolve(word); builtin {
		return kind, result.Errorf(result.CheckUnmodelled, "this backend does not serve the kind %s; run this scenario on another", kind.Kind)
	}
	return backend.Kind{}, UnknownKind(word, kinds)
}

// Followed returns the table of a kind as it was asked for, or nil if it never was.
func (c *Cluster) Followed(word string) *Table { return c.tables[word] }

func (c *Cluster) follow(word string, notify func()) (*Table, error) {
	kind, err := c.Resolve(word)
	if err != nil {
		return nil, err
	}
	if !kind.Watchable {
		return nil, result.BadInput("no %s is ever stored, so nothing can be said of one; name another kind", kind.Kind)
	}
	id := kind.String()
	if c.tables[id] == nil {
		if c.tables[id], err = c.subscribe(kind, notify); err != nil {
			return nil, fmt.Errorf("watching %s in cluster %q: %w", kind.Kind, c.Name, err)
		}
	}
	c.tables[word] = c.tables[id]
	return c.tables[id], nil
}

func (c *Cluster) subscribe(kind backend.Kind, notify func()) (*Table, error) {
	t, loaded := &Table{Kind: kind, UIDs: map[Key]types.UID{}}, false
	err := c.Subscribe(c.run.Ctx, kind, func(change backend.Change) {
		if kind.Kind == "Secret" {
			encoded, _ := change.Object.MarshalJSON() // it was decoded from JSON
			c.run.Trace.Secrets.AddSecret(encoded)
		}
		revision, _ := strconv.ParseUint(change.Object.GetResourceVersion(), 10, 64)
		c.mu.Lock()
		if loaded {
			c.pending = append(c.pending, pendingChange{change, t, revision})
			c.hasPending.Store(true)
		} else {
			t.apply(change)
		}
		c.mu.Unlock()
		notify()
	})
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	loaded = true
	c.skewed = len(c.kinds) > 0 && (len(c.pending) > 0 || !c.run.Sched.Virtual())
	c.mu.Unlock()
	c.kinds = append(c.kinds, kind)
	return t, nil
}

// advance applies the pending changes, and calls onChange after each. With force it first fetches all that has
// happened so far.
func (c *Cluster) advance(force bool, onChange func()) {
	if force || c.skewed {
		c.sync()
	}
	c.mu.Lock()
	var upTo uint64
	for _, change := range c.pending {
		upTo = max(upTo, change.revision)
	}
	waiting := len(c.pending) > 0
	c.mu.Unlock()
	if waiting && len(c.kinds) > 1 {
		c.sync() // each kind has a watch of its own, and another may still owe an earlier change
	}
	c.mu.Lock()
	slices.SortStableFunc(c.pending, func(a, b pendingChange) int { return cmp.Compare(a.revision, b.revision) })
	count := len(c.pending)
	if later := slices.IndexFunc(c.pending, func(p pendingChange) bool { return p.revision > upTo }); later >= 0 {
		count = later
	}
	due := c.pending[:count:count]
	c.pending = c.pending[count:]
	c.hasPending.Store(len(c.pending) > 0)
	c.mu.Unlock()
	skewed := c.skewed
	c.skewed = false
	for _, p := range due {
		p.table.apply(p.Change)
		p.table.Revisions = append(p.table.Revisions, p.revision)
		if !skewed {
			onChange()
		}
	}
}

func (c *Cluster) sync() {
	if c.run.Sched.Virtual() || c.Outages.Load() > 0 {
		return
	}
	ctx, cancel := context.WithTimeout(c.run.Ctx, syncTimeout)
	defer cancel()
	c.syncErr = c.Sync(ctx, c.kinds)
}
