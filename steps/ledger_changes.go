package steps

import (
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/trace"
)

// changes is the part of the ledger that tells when a run is at rest. It takes in the stand-ins' requests too.
type changes struct {
	fingerprints map[endstate.Identity]uint32
	// perKind counts the objects that controllers and the user have made.
	perKind                map[string]int
	changedAt, requestedAt time.Time
	// deletedAt is when a controller deleted something, if the scenario has not since.
	deletedAt time.Time
}

// noteChange reports whether a request changed anything but a time.
func (l *ledger) noteChange(e trace.Event) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Role != trace.StandIn {
		l.requestedAt = time.Now()
	}
	if len(e.Object) == 0 || e.Kind == "Lease" || e.Kind == "Event" {
		return false
	}
	switch deletes := strings.HasPrefix(e.Verb, "delete"); {
	case deletes && e.Role == trace.Controller:
		l.deletedAt = time.Now()
	case deletes && e.Role == trace.Scenario:
		l.deletedAt = time.Time{}
	}
	id, sum := endstate.Identity{Cluster: e.Target, Kind: e.Kind, Namespace: e.Namespace, Name: e.Name}, fingerprint(e.Object)
	old, known := l.fingerprints[id]
	if !known && e.Created && e.Role != trace.StandIn && !l.installing {
		l.perKind[e.Kind]++
	}
	if l.fingerprints[id] = sum; known && old == sum && e.Verb != "delete" {
		return false
	}
	l.changedAt = time.Now()
	return true
}

func (l *ledger) lastChange() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.changedAt
}

func (l *ledger) lastRequest() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.requestedAt
}

// controllerDeletedLast reports whether what has just gone went by a controller's wish, and not by a fault.
func (l *ledger) controllerDeletedLast() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Since(l.deletedAt) < time.Minute
}

// largestKind is the most objects that the run has made of any one kind.
func (l *ledger) largestKind() (most int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, count := range l.perKind {
		most = max(most, count)
	}
	return most
}

// keysOf lists the objects of a kind that anyone has written.
func (l *ledger) keysOf(cluster, kind string) (keys []objectKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id := range l.fingerprints {
		if id.Cluster == cluster && id.Kind == kind {
			keys = append(keys, objectKey{id.Namespace, id.Name})
		}
	}
	return keys
}
