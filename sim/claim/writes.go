package claim

import (
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/view"
)

// NothingRemains holds once a controller has created something, and all of that is gone.
func NothingRemains(v *view.View, ledger *view.Ledger, actor string) Claim {
	return func() error {
		made := 0
		var remains []string
		for _, id := range ledger.Objects() {
			if creation := ledger.Record(id).Creation; creation != nil && ledger.Covers(actor, creation.Actor) {
				made++
				if object := v.LookUp(v.Short(id)).Object; object != nil && object.GetUID() == uidOf(creation.Object) {
					remains = append(remains, v.Short(id).String())
				}
			}
		}
		switch {
		case made == 0:
			return Absent.errorf("%q has made nothing", actor)
		case len(remains) > 0:
			return fmt.Errorf("there remain: %v", remains)
		}
		return nil
	}
}

func uidOf(object json.RawMessage) types.UID {
	var decoded struct{ Metadata struct{ UID types.UID } }
	_ = json.Unmarshal(object, &decoded) // the server sent it
	return decoded.Metadata.UID
}

// WritesAtMost holds while a controller's writes since a moment keep within a limit in every span.
func WritesAtMost(ledger *view.Ledger, actor string, limit int, span, since time.Duration) Claim {
	var excess error
	next := 0 // the first write not yet judged
	return func() error {
		for times := ledger.WriteTimes(actor); next < len(times) && excess == nil; next++ {
			if first := next - limit; first >= 0 && times[first] >= since && times[next]-times[first] < span {
				excess = fmt.Errorf("%q wrote %s in %v", actor, numbers.Count(limit+1, "time"), (times[next] - times[first]).Round(time.Millisecond))
			}
		}
		return excess
	}
}

// WroteSince holds once a cluster has taken a write of a controller's since an object was created.
func WroteSince(v *view.View, ledger *view.Ledger, recorder *trace.Recorder, actor string, o ref.Object) Claim {
	return func() error {
		if v.LookUp(o).Object == nil {
			return Absent.errorf("%s does not exist", o)
		}
		creation := ledger.Record(v.Identify(o)).Creation
		if creation == nil {
			return Absent.errorf("neither a step nor a controller created %s", o)
		}
		if !recorder.Since(creation.At, func(e trace.Event) bool {
			return len(e.Object) > 0 && e.Kind != "Event" && e.Kind != "Lease" && ledger.Covers(actor, e.Actor)
		}) {
			return fmt.Errorf("%q has written nothing since then", actor)
		}
		return nil
	}
}

// Abstains holds until a controller makes a forbidden write to a kind. about may have a namespace.
func Abstains(v *view.View, ledger *view.Ledger, actor string, about ref.Object, forbidden func(view.Write) bool) Claim {
	var breach error
	var id ref.Object
	next := 0 // the first write not yet judged
	return func() error {
		if id.Kind == "" {
			if id = v.Identify(about); id.Kind == "" || id.Cluster == "" {
				id.Kind = ""
				return Absent.errorf("there is no kind %s", about.Kind)
			}
		}
		for writes := ledger.Writes(); next < len(writes) && breach == nil; next++ {
			w := writes[next]
			if w.Cluster == id.Cluster && w.Kind == id.Kind && (about.Name == "" || id.Namespace == "" || w.Namespace == id.Namespace) &&
				ledger.Covers(actor, w.Actor) && forbidden(w) {
				breach = fmt.Errorf("%q %s %s at %v", w.Actor, w.Deed(), v.Short(w.Object), w.At.Round(time.Millisecond))
			}
		}
		return breach
	}
}
