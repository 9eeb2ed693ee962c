package steps

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/predicate"
)

// syncTimeout is how long a real API server may take to say what it holds.
const syncTimeout = 30 * time.Second

// view is the scenario's copy of the kinds that it has asked about. It moves forward one change at a time, in the
// cluster's own order across kinds, so that whatever is judged between two changes did exist.
type view struct {
	tables map[string]*table // by each spelling of the kind
	kinds  []backend.Kind
	// ragged is set while a newly added kind is ahead of the others.
	ragged bool
	// syncErr is why the view may be out of date.
	syncErr error

	// owing is set while there may be pending changes, so that a change in one cluster costs nothing in the others.
	owing     atomic.Bool
	pendingMu sync.Mutex
	pending   []pendingChange
}

type pendingChange struct {
	backend.Change
	table    *table
	revision uint64
}

// table holds the objects of one kind.
type table struct {
	kind   backend.Kind
	memory predicate.Memory
	rows   []row // sorted by namespace and name
	// objects is what List last returned, until the next change.
	objects []*unstructured.Unstructured
	// revisions are those of its changes, oldest first.
	revisions []uint64
	// changed has the object of each change.
	changed []objectKey
	// uids has the last UID of each object that it has held.
	uids   map[objectKey]types.UID
	loaded bool // guarded by view.pendingMu
}

type objectKey struct{ namespace, name string }

type row struct {
	objectKey
	age       statusAge
	object    *unstructured.Unstructured
	changedAt time.Time
}

func (t *table) find(namespace, name string) (int, bool) {
	if !t.kind.Namespaced {
		namespace = ""
	}
	return slices.BinarySearchFunc(t.rows, name, func(r row, name string) int {
		return cmp.Or(strings.Compare(r.namespace, namespace), strings.Compare(r.name, name))
	})
}

func (t *table) apply(change backend.Change) {
	namespace, name := change.Object.GetNamespace(), change.Object.GetName()
	t.objects = nil
	at, found := t.find(namespace, name)
	var old row
	if found {
		old = t.rows[at]
	}
	key := objectKey{namespace, name}
	t.changed, t.uids[key] = append(t.changed, key), change.Object.GetUID()
	switch next := (row{key, ageAfter(old.age, old.object, change.Object), change.Object, time.Now()}); {
	case change.Deleted && found:
		t.rows = slices.Delete(t.rows, at, at+1)
	case change.Deleted:
	case found:
		t.rows[at] = next
	default:
		t.rows = slices.Insert(t.rows, at, next)
	}
}

// table returns a cluster's objects of a kind, and follows them from now on.
func (w *World) table(clusterName, word string) (*table, error) {
	c, err := w.cluster(clusterName)
	if err != nil {
		return nil, err
	}
	if t := c.tables[word]; t != nil {
		return t, nil
	}
	kind, err := c.resolve(w.ctx, word)
	if err != nil {
		return nil, err
	}
	if !kind.Watchable {
		return nil, badInput("no %s is ever stored, so nothing can be said of one; name another kind", kind.Kind)
	}
	if c.tables == nil {
		c.tables = map[string]*table{}
	}
	id := kind.String()
	if c.tables[id] == nil {
		if c.tables[id], err = w.subscribe(c, kind); err != nil {
			return nil, fmt.Errorf("watching %s in cluster %q: %w", kind.Kind, c.name, err)
		}
	}
	c.tables[word] = c.tables[id]
	return c.tables[id], nil
}

func (w *World) subscribe(c *cluster, kind backend.Kind) (*table, error) {
	t := &table{kind: kind, uids: map[objectKey]types.UID{}}
	err := c.Subscribe(w.ctx, kind, func(change backend.Change) {
		if kind.Kind == "Secret" {
			encoded, _ := change.Object.MarshalJSON() // it was decoded from JSON
			w.trace.Secrets.AddSecret(encoded)
		}
		revision, _ := strconv.ParseUint(change.Object.GetResourceVersion(), 10, 64)
		c.pendingMu.Lock()
		if t.loaded {
			c.pending = append(c.pending, pendingChange{change, t, revision})
			c.owing.Store(true)
		} else {
			t.apply(change)
		}
		c.pendingMu.Unlock()
		w.changed.Store(true)
		w.sched.Wake()
	})
	if err != nil {
		return nil, err
	}
	c.pendingMu.Lock()
	t.loaded = true
	c.ragged = len(c.kinds) > 0 && (len(c.pending) > 0 || !w.sched.Virtual())
	c.pendingMu.Unlock()
	c.kinds = append(c.kinds, kind)
	w.ragged = w.ragged || c.ragged
	return t, nil
}

// advance applies a cluster's pending changes, and calls judge after each. With force it first fetches all that has
// happened so far.
func (w *World) advance(c *cluster, force bool, judge func()) {
	if force || c.ragged {
		w.sync(c)
	}
	c.pendingMu.Lock()
	var upTo uint64
	for _, change := range c.pending {
		upTo = max(upTo, change.revision)
	}
	waiting := len(c.pending) > 0
	c.pendingMu.Unlock()
	if waiting && len(c.kinds) > 1 {
		w.sync(c) // each kind has a watch of its own, and another may still owe an earlier change
	}
	c.pendingMu.Lock()
	slices.SortStableFunc(c.pending, func(a, b pendingChange) int { return cmp.Compare(a.revision, b.revision) })
	count := len(c.pending)
	if later := slices.IndexFunc(c.pending, func(p pendingChange) bool { return p.revision > upTo }); later >= 0 {
		count = later
	}
	due := c.pending[:count:count]
	c.pending = c.pending[count:]
	c.owing.Store(len(c.pending) > 0)
	c.pendingMu.Unlock()
	ragged := c.ragged
	c.ragged = false
	for _, change := range due {
		change.table.apply(change.Change)
		change.table.revisions = append(change.table.revisions, change.revision)
		if !ragged {
			judge()
		}
	}
}

func (w *World) sync(c *cluster) {
	if w.sched.Virtual() || c.unreachable.Load() > 0 {
		return
	}
	ctx, cancel := context.WithTimeout(w.ctx, syncTimeout)
	defer cancel()
	c.syncErr = c.Sync(ctx, c.kinds)
}

// viewErr says why the view may be out of date, through no fault that the scenario asked for.
func (w *World) viewErr() error {
	if w.sched.Virtual() {
		return nil
	}
	for _, c := range w.clusters {
		if c.syncErr != nil && c.unreachable.Load() == 0 {
			return fmt.Errorf("the API server of cluster %q does not answer: %w", c.name, c.syncErr)
		}
	}
	return nil
}

// lookUp returns an object's row, whose object is nil if it is absent. Bad input ends the scenario.
func (w *World) lookUp(ref objectRef) row {
	t, err := w.table(ref.cluster, ref.kind)
	if err == nil && ref.namespace != "" && !t.kind.Namespaced {
		err = badInput("a %s has no namespace; write %q", t.kind.Kind, ref.name)
	}
	if err != nil {
		w.reject(err)
		return row{}
	}
	if w.consulted != nil {
		*w.consulted = append(*w.consulted, suspect{ref: ref, kind: t.kind.Kind})
	}
	if at, found := t.find(cmp.Or(ref.namespace, defaultNamespace), ref.name); found {
		return t.rows[at]
	}
	return row{}
}

// Get returns an object as the scenario sees it, or nil. It must not be changed.
func (w *World) Get(cluster, kind, name string) *unstructured.Unstructured {
	return w.lookUp(newObjectRef(cluster, kind, name)).object
}

// List returns the objects of a kind as the scenario sees them, in order. Neither they nor the slice may be changed.
func (w *World) List(cluster, kind string) []*unstructured.Unstructured {
	objects := w.list(cluster, kind)
	if w.consulted != nil {
		for _, object := range objects {
			ref := objectRef{cluster, kind, object.GetNamespace(), object.GetName()}
			*w.consulted = append(*w.consulted, suspect{ref: ref, kind: object.GetKind(), inCrowd: len(objects) > maxStuckObjects})
		}
	}
	return objects
}

// list is List for a claim that says itself which objects it blames.
func (w *World) list(cluster, kind string) []*unstructured.Unstructured {
	t, err := w.table(cluster, kind)
	if err != nil {
		w.reject(err)
		return nil
	}
	if t.objects == nil {
		t.objects = make([]*unstructured.Unstructured, len(t.rows))
		for i, r := range t.rows {
			t.objects[i] = r.object
		}
	}
	return t.objects
}
