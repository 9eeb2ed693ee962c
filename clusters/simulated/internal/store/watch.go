package store

import (
	"context"
	"slices"

	"k8s.io/apiserver/pkg/storage"
)

// Watch is a queue of one table's changes. It has no bound, so a slow reader misses nothing.
type Watch struct {
	db        *DB
	table     *table
	namespace string
	wake      chan struct{}
	queue     []Change
	ended     bool
}

// Watch starts a watch on the changes after a revision, in one namespace or with "" in all.
func (db *DB) Watch(table, namespace string, after uint64) (*Watch, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	t := db.table(table)
	if after < t.compacted {
		return nil, t.expired(after)
	}
	if after > *t.revision {
		return nil, storage.NewTooLargeResourceVersionError(after, *t.revision, 1)
	}
	w := &Watch{db: db, table: t, namespace: namespace, wake: make(chan struct{}, 1), ended: db.closed}
	if after < t.changed {
		for _, change := range t.history {
			if change.After.Revision > after {
				w.push(change)
			}
		}
	}
	t.watches = append(t.watches, w)
	return w, nil
}

// EndWatches ends the watches of a table, once their readers have had what is queued.
func (db *DB) EndWatches(table string) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.table(table).endWatches()
}

func (t *table) endWatches() {
	for _, w := range t.watches {
		w.ended = true
		w.signal()
	}
	t.watches = nil
}

func (w *Watch) push(change Change) {
	if w.namespace == "" || w.namespace == change.After.Namespace {
		w.queue = append(w.queue, change)
		w.signal()
	}
}

func (w *Watch) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Next waits for a change. It reports false once the watch or ctx has ended.
func (w *Watch) Next(ctx context.Context) (Change, bool) {
	// The select only waits. What happens next is decided in a fixed order, whichever case was chosen.
	for ctx.Err() == nil {
		change, found, ended := w.pop()
		if found || ended {
			return change, found
		}
		select {
		case <-w.wake:
		case <-ctx.Done():
		}
	}
	return Change{}, false
}

func (w *Watch) pop() (change Change, found, ended bool) {
	w.db.mu.Lock()
	defer w.db.mu.Unlock()
	if len(w.queue) == 0 {
		return Change{}, false, w.ended
	}
	change, w.queue[0] = w.queue[0], Change{}
	w.queue = w.queue[1:]
	return change, true, false
}

// Stop ends the watch at once. It may be called during Next, and more than once.
func (w *Watch) Stop() { w.end(false) }

// End ends the watch once its reader has had what is queued.
func (w *Watch) End() { w.end(true) }

func (w *Watch) end(drain bool) {
	w.db.mu.Lock()
	defer w.db.mu.Unlock()
	w.table.watches = slices.DeleteFunc(w.table.watches, func(other *Watch) bool { return other == w })
	if w.ended = true; !drain {
		w.queue = nil
	}
	w.signal()
}
