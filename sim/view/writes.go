package view

import (
	"encoding/json"
	"time"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
)

// Write is a controller's write that a cluster took.
type Write struct {
	At    time.Duration
	Actor string
	ref.Object
	// Creates and Deletes are both false for a change. OfStatus marks a write to that subresource.
	Creates, Deletes, OfStatus bool
}

// Deed is its verb, in the past.
func (w Write) Deed() string {
	switch {
	case w.Creates:
		return "created"
	case w.Deletes:
		return "deleted"
	}
	return "wrote"
}

// logWrite takes the deletion of a collection for one of each object in it, and an eviction for a deletion.
func (l *Ledger) logWrite(e trace.Event) {
	if e.Role != trace.Controller || len(e.Object) == 0 || e.Kind == "" {
		return
	}
	write := Write{e.At, e.Actor, ref.ObjectOf(e.Call), e.Created, e.Verb == "delete" || e.Subresource == "eviction", e.Subresource == "status"}
	if e.Verb != "deletecollection" {
		l.writes = append(l.writes, write)
		return
	}
	var list struct{ Items []struct{ Metadata Key } }
	_ = json.Unmarshal(e.Object, &list) // the server sent it
	for _, item := range list.Items {
		write.Namespace, write.Name, write.Deletes = item.Metadata.Namespace, item.Metadata.Name, true
		l.writes = append(l.writes, write)
	}
}

// Writes lists them in order. The slice must not be changed.
func (l *Ledger) Writes() []Write {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.writes
}
