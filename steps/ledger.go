package steps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

// ledger is what the checks remember of the requests of controllers and the user.
type ledger struct {
	mu sync.Mutex
	// writes holds the times at which each controller tried to write.
	writes map[string][]time.Duration
	// written holds each object that was written, and the event that created it, if any did.
	written map[endstate.Identity]*trace.Event
	// leased is when each controller last held a Lease.
	leased map[string]time.Duration
	// moves holds a hash of each pair of successive requests by one controller.
	moves    map[uint32]bool
	lastMove map[string]string
	// controllers has the controller of each further replica.
	controllers map[string]string
	changes
	reads
}

func newLedger() *ledger {
	return &ledger{
		writes: map[string][]time.Duration{}, written: map[endstate.Identity]*trace.Event{},
		leased: map[string]time.Duration{}, moves: map[uint32]bool{}, lastMove: map[string]string{}, controllers: map[string]string{},
		changes: changes{fingerprints: map[endstate.Identity]uint32{}, perKind: map[string]int{}},
		reads:   reads{byController: map[string]sets.Set[string]{}, applied: sets.New[string](), writers: map[string]sets.Set[string]{}},
	}
}

// observeRequest is told of each request, on the goroutine that made it.
func (w *World) observeRequest(o wire.Observation) {
	changed := w.ledger.noteChange(o.Event)
	if o.Role == trace.StandIn {
		if changed {
			w.sched.Wake()
		}
		return
	}
	w.limitPods(o.Event)
	w.ledger.record(o.Event)
	w.noteWrite(o.Event)
	w.sched.Wake()
	if o.Role == trace.Controller && o.Verb != "watch" {
		w.checkLoop(o)
	}
}

// addReplica makes what a replica does count as its controller's too.
func (l *ledger) addReplica(replica, controller string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.controllers[replica] = controller
}

func (l *ledger) controllerOf(actor string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.controllers[actor], actor)
}

func (l *ledger) record(e trace.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	controller := cmp.Or(l.controllers[e.Actor], e.Actor)
	l.reads.note(controller, e)
	if e.Kind == "Lease" {
		if len(e.Object) > 0 {
			l.leased[e.Actor] = e.At
		}
		return
	}
	move := e.Verb + e.Kind + e.Subresource + strconv.Itoa(e.Status)
	l.moves[crc32.ChecksumIEEE([]byte(e.Actor+l.lastMove[e.Actor]+move))] = true
	l.lastMove[e.Actor] = move
	if !e.IsWrite() {
		return
	}
	l.writes[e.Actor] = append(l.writes[e.Actor], e.At)
	if controller != e.Actor {
		l.writes[controller] = append(l.writes[controller], e.At)
	}
	if len(e.Object) == 0 || e.Name == "" || e.Kind == "Event" || e.Kind == crdKind.Kind {
		return
	}
	id := endstate.Identity{Cluster: e.Target, Kind: e.Kind, Namespace: e.Namespace, Name: e.Name}
	if e.Created {
		l.written[id] = &e
	} else if _, known := l.written[id]; !known {
		l.written[id] = nil
	}
}

// objects returns each written object, with the event that created it or nil.
func (l *ledger) objects() ([]endstate.Identity, map[endstate.Identity]*trace.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Keys(l.written), endstate.Identity.Compare), maps.Clone(l.written)
}

func refOf(id endstate.Identity) objectRef {
	return objectRef{id.Cluster, id.Kind, id.Namespace, id.Name}
}

func uidOf(object json.RawMessage) types.UID {
	var decoded struct{ Metadata struct{ UID types.UID } }
	_ = json.Unmarshal(object, &decoded) // the server sent it
	return decoded.Metadata.UID
}

// nothingRemains is the claim that all that a controller created is gone.
func (w *World) nothingRemains(actor string) error {
	ids, creations := w.ledger.objects()
	made := 0
	var remains []string
	for _, id := range ids {
		if creation := creations[id]; creation != nil && (creation.Actor == actor || w.ledger.controllerOf(creation.Actor) == actor) {
			made++
			if object := w.lookUp(w.short(refOf(id))).object; object != nil && object.GetUID() == uidOf(creation.Object) {
				remains = append(remains, w.short(refOf(id)).String())
			}
		}
	}
	switch {
	case made == 0:
		return absent("%q has made nothing", actor)
	case len(remains) > 0:
		return fmt.Errorf("there remain: %v", remains)
	}
	return nil
}

// short leaves the first cluster's name out of a reference.
func (w *World) short(ref objectRef) objectRef {
	if ref.cluster == w.clusters[0].name {
		ref.cluster = ""
	}
	return ref
}

const writeRatePattern = `{actor} writes at most {int} time(s) in any {duration}`

// writeRate makes the claim that a controller's writes since a moment keep within a bound.
func (w *World) writeRate(a Args, since time.Duration) (claim, error) {
	actor, limit, span := a.Text(0), a.Int(1), a.Duration(2)
	var excess error
	next := 0 // the first write not yet judged
	return func() error {
		w.ledger.mu.Lock()
		defer w.ledger.mu.Unlock()
		times := w.ledger.writes[actor]
		for ; next < len(times) && excess == nil; next++ {
			if first := next - limit; first >= 0 && times[first] >= since && times[next]-times[first] < span {
				excess = fmt.Errorf("%q wrote %s in %v", actor, numbers.Count(limit+1, "time"), (times[next] - times[first]).Round(time.Millisecond))
			}
		}
		return excess
	}, w.checkActor(actor)
}
