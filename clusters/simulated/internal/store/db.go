package store

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Events is the table of both Events APIs. It counts its own revisions, as when Events have an etcd to themselves,
// because recorders write from racing goroutines and must not shift any other object's resourceVersion.
const Events = "events"

// A table keeps its last hundred changes, like the watch cache, and more for as long as etcd would.
const (
	leastHistory  = 100
	mostHistory   = 10000
	recentHistory = 5 * time.Minute
)

// DB is the state of one cluster. Its lock is held only while it touches its own memory or tells a listener.
type DB struct {
	name string

	mu            sync.Mutex
	revision      uint64
	eventRevision uint64
	tables        map[string]*table
	counters      map[string]uint64
	closed        bool
}

type table struct {
	revision  *uint64
	changed   uint64
	records   []*Record // sorted by key
	history   []Change
	compacted uint64 // history holds every change after this revision
	listeners []func(Change)
	watches   []*Watch
}

// Change is one write. Before is nil for a creation. For a deletion, After is the last content at the new revision.
type Change struct {
	Before, After *Record
	Deleted       bool
}

// Seed is a record that a new cluster starts with.
type Seed struct {
	Table  string
	Record *Record
}

// NewDB returns the state of a new cluster. Seeds may be shared between clusters.
func NewDB(name string, seeds []Seed) *DB {
	db := &DB{name: name, revision: 1, eventRevision: 1, tables: map[string]*table{}, counters: map[string]uint64{}}
	for _, seed := range seeds {
		t := db.table(seed.Table)
		at, _ := t.find(seed.Record.Key)
		t.records = slices.Insert(t.records, at, seed.Record)
		t.changed = max(t.changed, seed.Record.Revision)
		db.revision, t.compacted = max(db.revision, t.changed), t.changed
	}
	return db
}

// Cluster returns the cluster's name, from which UIDs and generated names follow.
func (db *DB) Cluster() string { return db.name }

type dbKey struct{}

// WithDB says which cluster a request is for. Everything above the store is shared by all clusters of the process.
func WithDB(ctx context.Context, db *DB) context.Context { return context.WithValue(ctx, dbKey{}, db) }

// From returns the cluster that WithDB named.
func From(ctx context.Context) *DB { return ctx.Value(dbKey{}).(*DB) }

func (db *DB) table(name string) *table {
	t := db.tables[name]
	if t == nil {
		t = &table{revision: &db.revision}
		if name == Events {
			t.revision = &db.eventRevision
		}
		db.tables[name] = t
	}
	return t
}

func (t *table) find(key Key) (int, bool) {
	return slices.BinarySearchFunc(t.records, key, func(r *Record, key Key) int { return r.compare(key) })
}

// Get returns the current record, or nil.
func (db *DB) Get(table string, key Key) *Record {
	db.mu.Lock()
	defer db.mu.Unlock()
	if t := db.tables[table]; t != nil {
		if at, found := t.find(key); found {
			return t.records[at]
		}
	}
	return nil
}

// Changed returns the revision of a table's last change, or 0 if it has always been empty.
func (db *DB) Changed(table string) uint64 {
	db.mu.Lock()
	defer db.mu.Unlock()
	if t := db.tables[table]; t != nil {
		return t.changed
	}
	return 0
}

// Objects counts all but Events.
func (db *DB) Objects() (count int) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for name, t := range db.tables {
		if name != Events {
			count += len(t.records)
		}
	}
	return count
}

// Revision returns the newest of the revisions that a table shares.
func (db *DB) Revision(table string) uint64 {
	db.mu.Lock()
	defer db.mu.Unlock()
	return *db.table(table).revision
}

// Swap replaces before with after, unless another write came first. A nil before creates. It gives after its revision.
func (db *DB) Swap(table string, before, after *Record) bool {
	return db.commit(table, Change{Before: before, After: after})
}

// Delete removes a record, unless another write came first, and returns the revision of the deletion.
func (db *DB) Delete(table string, before *Record) (uint64, bool) {
	last := before.At(0)
	deleted := db.commit(table, Change{Before: before, After: last, Deleted: true})
	return last.Revision, deleted
}

func (db *DB) commit(table string, change Change) bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	t, before, after := db.table(table), change.Before, change.After
	at, found := t.find(after.Key)
	if found != (before != nil) || (found && t.records[at] != before) {
		return false
	}
	*t.revision++
	t.changed, after.Revision, after.Written = *t.revision, *t.revision, time.Now()
	switch {
	case before == nil:
		t.records = slices.Insert(t.records, at, after)
	case change.Deleted:
		t.records = slices.Delete(t.records, at, at+1)
		db.counters[uidCounterKey(table, before.Key)]++
	default:
		t.records[at] = after
	}
	if before != nil {
		before.dropEncodings()
	}
	t.publish(change)
	return true
}

func (t *table) publish(change Change) {
	t.history = append(t.history, change)
	for len(t.history) > mostHistory ||
		(len(t.history) > leastHistory && change.After.Written.Sub(t.history[0].After.Written) > recentHistory) {
		t.compacted = t.history[0].After.Revision
		t.history[0] = Change{}
		t.history = t.history[1:]
	}
	for _, listen := range t.listeners {
		listen(change)
	}
	for _, w := range t.watches {
		w.push(change)
	}
}

// Listen tells listen of each record as a creation, and then of each change. listen runs under the lock.
func (db *DB) Listen(table string, listen func(Change)) {
	db.mu.Lock()
	defer db.mu.Unlock()
	t := db.table(table)
	for _, r := range t.records {
		listen(Change{After: r})
	}
	if !db.closed {
		t.listeners = append(t.listeners, listen)
	}
}

// Close ends every watch and drops every listener.
func (db *DB) Close() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.closed = true
	for _, t := range db.tables {
		t.listeners = nil
		t.endWatches()
	}
}

// Closed reports whether Close has been called.
func (db *DB) Closed() bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.closed
}
