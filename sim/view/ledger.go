package view

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
)

// Ledger remembers who has written what. It is safe for concurrent use.
type Ledger struct {
	mu sync.Mutex
	// written holds each object that a controller or the user wrote.
	written map[ref.Object]Record
	// writeTimes holds the times at which each controller, and each replica, tried to write.
	writeTimes map[string][]time.Duration
	// leasedAt is when each replica last held a Lease.
	leasedAt map[string]time.Duration
	// controllers has the controller of each replica.
	controllers map[string]string
	// fingerprints take in the stand-ins' writes too.
	fingerprints map[ref.Object]uint32
	activity     Activity
	growth       growth
	writes       []Write
	creations    int
}

// Record is what is known of the writes to one object.
type Record struct {
	// Creation is the request that last created it, or nil.
	Creation *trace.Event
	// Order counts the creations before that. Writer is the controller that last wrote it.
	Order  int
	Writer string
	// WrittenByController says that a controller has written it, and Removed that the scenario or one of its faults has deleted it.
	WrittenByController, Removed bool
}

// Activity says when things last happened.
type Activity struct {
	// ChangedAt is for a change of anything but a time, a Lease or an Event. RequestedAt is for a request by a controller or the user.
	ChangedAt, RequestedAt time.Time
	// DeletedAt is when a controller deleted something, if the scenario has not since.
	DeletedAt time.Time
}

// NewLedger returns an empty ledger.
func NewLedger() *Ledger {
	return &Ledger{
		written: map[ref.Object]Record{}, writeTimes: map[string][]time.Duration{}, leasedAt: map[string]time.Duration{},
		controllers: map[string]string{}, fingerprints: map[ref.Object]uint32{},
	}
}

// Add notes a request, and reports whether it changed anything but a time.
func (l *Ledger) Add(e trace.Event) (changed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Role != trace.StandIn {
		l.activity.RequestedAt = time.Now()
		l.addWrite(e)
		l.logWrite(e)
	}
	if e.Kind == "" && e.IsWrite() { // a service has changed
		l.growth = growth{}
	}
	if len(e.Object) == 0 || e.Kind == "Lease" || e.Kind == "Event" {
		return false
	}
	switch deletes := strings.HasPrefix(e.Verb, "delete"); {
	case deletes && e.Role == trace.Controller:
		l.activity.DeletedAt = time.Now()
	case deletes && e.Role == trace.Scenario:
		l.activity.DeletedAt = time.Time{}
	}
	id, sum := ref.ObjectOf(e.Call), fingerprint(e.Object)
	old, known := l.fingerprints[id]
	if l.fingerprints[id] = sum; known && old == sum && e.Verb != "delete" {
		return false
	}
	l.activity.ChangedAt = time.Now()
	l.growth.add(id, len(e.Object))
	return true
}

func (l *Ledger) addWrite(e trace.Event) {
	if e.Kind == "Lease" && len(e.Object) > 0 {
		l.leasedAt[e.Actor] = e.At
	}
	if e.Kind == "Lease" || !e.IsWrite() {
		return
	}
	l.writeTimes[e.Actor] = append(l.writeTimes[e.Actor], e.At)
	if controller := cmp.Or(l.controllers[e.Actor], e.Actor); controller != e.Actor {
		l.writeTimes[controller] = append(l.writeTimes[controller], e.At)
	}
	if len(e.Object) == 0 || e.Name == "" || e.Kind == "Event" || e.Kind == CRD.Kind {
		return
	}
	id := ref.ObjectOf(e.Call)
	record := l.written[id]
	if e.Created {
		record.Creation, record.Order = &e, l.creations
		l.creations++
	}
	if e.Role == trace.Controller {
		record.Writer = cmp.Or(l.controllers[e.Actor], e.Actor)
	}
	record.WrittenByController = record.WrittenByController || e.Role == trace.Controller
	record.Removed = record.Removed || (e.Role == trace.Scenario && e.Verb == "delete")
	l.written[id] = record
}

// fingerprint is the same for two versions of an object that differ only in times and resourceVersion, so that a
// heartbeat is no change.
func fingerprint(object []byte) (sum uint32) {
	skip, from, at := 0, 0, 0
	for part := range bytes.SplitSeq(object, []byte(`"`)) {
		isTime := len(part) >= len("2006-01-02T15:04:05Z") && part[4] == '-' && part[10] == 'T' && part[13] == ':'
		switch skip--; {
		case string(part) == "resourceVersion":
			skip = 2
		case skip == 0 || isTime:
			sum, from = crc32.Update(sum, crc32.IEEETable, object[from:at]), at+len(part)
		}
		at += len(part) + 1
	}
	return crc32.Update(sum, crc32.IEEETable, object[from:])
}

// AddReplica makes what a replica does count as its controller's too.
func (l *Ledger) AddReplica(replica, controller string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.controllers[replica] = controller
}

// ControllerOf returns the controller of a replica, or else the actor itself.
func (l *Ledger) ControllerOf(actor string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.controllers[actor], actor)
}

// Covers reports whether a step that names a controller or a replica means an actor.
func (l *Ledger) Covers(name, actor string) bool {
	return name == actor || name == l.ControllerOf(actor)
}

// Objects lists what controllers and the user have written, in order.
func (l *Ledger) Objects() []ref.Object {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Keys(l.written), ref.Object.Compare)
}

// Record takes an object as the trace spells it.
func (l *Ledger) Record(id ref.Object) Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.written[id]
}

// MadeByUser reports whether the scenario created an object.
func (l *Ledger) MadeByUser(id ref.Object) bool {
	creation := l.Record(id).Creation
	return creation != nil && creation.Role == trace.Scenario
}

// Keys lists the objects of a kind that anyone has written, the stand-ins too.
func (l *Ledger) Keys(cluster, kind string) (keys []Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id := range l.fingerprints {
		if id.Cluster == cluster && id.Kind == kind {
			keys = append(keys, Key{id.Namespace, id.Name})
		}
	}
	return keys
}

// WriteTimes lists when an actor has tried to write. The slice must not be changed.
func (l *Ledger) WriteTimes(actor string) []time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.writeTimes[actor]
}

// LeasedAt is when an actor last wrote a Lease, or 0.
func (l *Ledger) LeasedAt(actor string) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.leasedAt[actor]
}

// Activity says when things last happened.
func (l *Ledger) Activity() Activity {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.activity
}
