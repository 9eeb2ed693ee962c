package steps

import (
	"encoding/json"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/hotloop"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

// checkLoop is the check no-hot-loop for one request of a controller's, on the goroutine that made it.
func (w *World) checkLoop(o wire.Observation) {
	// Status and main writes loop together.
	asked := o.Call
	asked.Name, asked.Subresource = o.Asked, ""
	rule, did := hotloop.Reads, "called"
	switch {
	case isLastingError(o.Event):
		rule, did = hotloop.Retries, "retried"
		if !o.IsWrite() || o.Kind == "" {
			rule = rule.SharedBy(w.ledger.largestKind())
		}
	case o.IsWrite():
		rule, did = hotloop.Writes, "wrote"
	}
	key := o.Actor + did + o.Target + asked.Subject()
	if owner := ownerOfNew(o.Event); owner != "" { // each child of a runaway has a name of its own
		asked.Name, key = "", o.Actor+o.Target+o.Kind+owner
	}
	if o.Applied() {
		w.loops.Reset(o.Actor + "retried" + o.Target + asked.Subject())
	}
	// An old cache explains needless writes and conflicts, and no other error.
	lagging := (did != "retried" || o.Status == http.StatusConflict) && w.layer.Lags(o.From)
	switch loop := w.loops.Add(o.At, key, rule, lagging); {
	case loop.Excused:
		_ = sched.Sleep(o.From.Alive(), w.sched, hotloop.LagPause, o.From.String()+" slowed "+key) // it ends early only with the process
	case loop.Endless:
		failure := result.Errorf(result.CheckHotLoop, "a controller must not loop without back-off, but %q %s %s %d times in %v, and did not stop",
			o.Actor, did, asked.Subject(), loop.Repeats, loop.Lasted.Round(time.Millisecond))
		failure.Controllers = []result.ControllerState{{Name: o.Actor, State: "looping", Detail: "on " + asked.Subject()}}
		if o.Kind != "" && asked.Name != "" {
			failure.Objects = []result.Object{{Name: SpellObject("", o.Kind, o.Namespace, o.Name)}}
		}
		w.fail(failure)
	}
}

// isLastingError leaves out "not found" and "already exists", which are how a controller asks whether a thing is there.
func isLastingError(e trace.Event) bool {
	if e.Fault == 0 && (e.Status == http.StatusNotFound || e.Status == http.StatusConflict && e.Verb == "create") {
		return false
	}
	return e.Status == 0 || e.Status >= http.StatusBadRequest
}

// ownerOfNew is the UID of the first owner of an object that a request has just made, or "".
func ownerOfNew(e trace.Event) string {
	var object struct {
		Metadata struct{ OwnerReferences []metav1.OwnerReference }
	}
	if !e.Created || json.Unmarshal(e.Object, &object) != nil || len(object.Metadata.OwnerReferences) == 0 {
		return ""
	}
	return string(object.Metadata.OwnerReferences[0].UID)
}
