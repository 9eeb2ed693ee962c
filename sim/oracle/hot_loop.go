package oracle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/hotloop"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// hotLoop finds requests that repeat without back-off, and do not stop.
func hotLoop(w *world.World) Oracle {
	l := &loops{world: w, made: map[ref.Object]bool{}, perKind: map[string]int{}}
	w.Rest.Loops = append(w.Rest.Loops, &l.counter)
	remakes := &remakes{world: w, going: map[string]time.Time{}, children: map[string]int{}}
	return Oracle{Observe: func(o wire.Observation) error { return cmp.Or(remakes.observe(o), l.observe(o)) }}
}

type loops struct {
	world   *world.World
	counter hotloop.Counter

	mu      sync.Mutex
	made    map[ref.Object]bool
	perKind map[string]int
	most    int
}

// largestKind notes a creation, and returns the most objects that the run has made of any one kind.
func (l *loops) largestKind(e trace.Event) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if id := ref.ObjectOf(e.Call); e.Created && !l.made[id] && e.Kind != "Lease" && !l.world.User.Installing.Load() {
		l.made[id] = true
		l.perKind[e.Kind]++
		l.most = max(l.most, l.perKind[e.Kind])
	}
	return l.most
}

func (l *loops) observe(o wire.Observation) error {
	objects := l.largestKind(o.Event)
	if o.Role != trace.Controller || o.Verb == "watch" {
		return nil
	}
	// Status and main writes loop together.
	asked := o.Call
	asked.Name, asked.Subresource = o.Asked, ""
	rule, did := hotloop.Reads, "called"
	switch {
	case o.Kind == "Lease": // it is renewed, and tried for, at whatever pace the controller has chosen
	case isLastingError(o.Event):
		if rule, did = hotloop.Retries, "retried"; !o.IsWrite() || o.Kind == "" {
			rule = rule.SharedBy(objects)
		}
	case o.IsWrite():
		rule, did = hotloop.Writes.Growing(l.world.Ledger.Growth(ref.ObjectOf(o.Call))), "wrote"
	}
	key := o.Actor + did + o.Target + asked.Subject()
	// Only the same call, once it succeeds, ends its retries. A read or a status write in between does not.
	retries := fmt.Sprint(o.Actor, " retried ", o.Target, asked.Subject(), o.Subresource, o.IsWrite())
	if did == "retried" {
		key = retries
	}
	if owner := string(ownerOfNew(o.Event).UID); owner != "" { // each child of a runaway has a name of its own
		asked.Name, key = "", o.Actor+o.Target+o.Kind+owner
	}
	if o.Applied() {
		l.counter.Reset(retries)
	}
	// An old cache explains needless writes and conflicts, and no other error.
	loop := l.counter.Add(o.At, key, rule, (did != "retried" || o.Status == http.StatusConflict) && l.world.Wire.Lags(o.From))
	if loop.Excused {
		_ = sched.Sleep(o.From.Alive(), l.world.Sched, hotloop.LagPause, o.From.String()+" slowed "+key) // it ends early only with the process
	}
	if !loop.Endless {
		return nil
	}
	failure := result.Errorf(result.CheckHotLoop, "a controller must not loop without back-off, but %q %s %s %d times in %v, and did not stop",
		o.Actor, did, asked.Subject(), loop.Repeats, loop.Lasted.Round(time.Millisecond))
	failure.Actor, failure.Controllers = o.Actor, []result.ControllerState{{Name: o.Actor, State: "looping", Detail: "on " + asked.Subject()}}
	if o.Kind != "" && asked.Name != "" {
		failure.Objects = []result.Object{{Name: ref.Object{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}.String()}}
	}
	return failure
}

// isLastingError leaves out "not found" and "already exists", which are how a controller asks whether a thing is there.
func isLastingError(e trace.Event) bool {
	if e.Fault == 0 && (e.Status == http.StatusNotFound || (e.Status == http.StatusConflict && e.Verb == "create")) {
		return false
	}
	return e.Status == 0 || e.Status >= http.StatusBadRequest
}

// ownerOfNew is the first owner of an object that a controller has just made, if any.
func ownerOfNew(e trace.Event) metav1.OwnerReference {
	var object struct {
		Metadata struct{ OwnerReferences []metav1.OwnerReference }
	}
	if !e.Created || e.Role != trace.Controller || json.Unmarshal(e.Object, &object) != nil || len(object.Metadata.OwnerReferences) == 0 {
		return metav1.OwnerReference{}
	}
	return object.Metadata.OwnerReferences[0]
}
