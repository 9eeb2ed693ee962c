package oracle

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// madeForWorkloads are the kinds that Kubernetes' own controllers make for workloads.
var madeForWorkloads = []string{"Job", "PersistentVolumeClaim", "Pod", "ReplicaSet"}

// idleController finds a controller that took no part in the scenario. Those that one step has started are one
// system, and so are the pods of one namespace. A scenario need not exercise every part of a system.
func idleController(w *world.World) Oracle {
	u := &usage{world: w, applied: sets.New[string](), read: map[string]sets.Set[string]{}, written: map[string]sets.Set[string]{}}
	return Oracle{Observe: u.observe, Verdict: func() *result.Failure {
		var idle []*process.Process
		tookPart := map[string]bool{}
		for _, p := range w.Controllers.All {
			if p.OneShot || w.Ledger.ControllerOf(p.Name) != p.Name {
				continue
			}
			if u.whyIdle(p.Name) != "" {
				idle = append(idle, p)
			} else {
				tookPart[systemOf(p)] = true
			}
		}
		if p := cmp.Or(slices.DeleteFunc(idle, func(p *process.Process) bool { return tookPart[systemOf(p)] })...); p != nil {
			return result.Errorf(result.CheckUntested, "%q %s", p.Name, u.whyIdle(p.Name)).At(p.Line)
		}
		return nil
	}}
}

func systemOf(p *process.Process) string {
	if own := p.Placement.Pod; own != nil {
		return p.Placement.Cluster + "/" + own.Live.Namespace
	}
	return fmt.Sprint(p.Line)
}

// usage is the kinds that the user has applied, other than by installing, and that each controller has read and written.
type usage struct {
	world *world.World

	mu      sync.Mutex
	applied sets.Set[string]
	// A controller that has made any request is in both.
	read, written map[string]sets.Set[string]
}

func (u *usage) observe(o wire.Observation) error {
	controller := u.world.Ledger.ControllerOf(o.Actor)
	u.mu.Lock()
	defer u.mu.Unlock()
	if o.Role == trace.Scenario {
		if o.IsWrite() && o.Kind != "" && !u.world.User.Installing.Load() {
			u.applied.Insert(o.Kind)
		}
		return nil
	}
	if u.read[controller] == nil {
		u.read[controller], u.written[controller] = sets.New[string](), sets.New[string]()
	}
	switch {
	case o.Kind == "", !o.Applied() && o.Status != http.StatusNotFound && o.Fault == 0:
	case !o.IsWrite():
		u.read[controller].Insert(o.Kind)
	case o.Kind != "Lease":
		u.written[controller].Insert(o.Kind)
	}
	return nil
}

func (u *usage) whyIdle(controller string) string {
	u.mu.Lock()
	defer u.mu.Unlock()
	read := u.read[controller]
	if read == nil {
		return "made no request, so the scenario proves nothing about it; check its command, and its log in the trace"
	}
	offered, unread := u.applied.Clone(), u.applied.Clone().Delete("Namespace", view.CRD.Kind)
	if offered.HasAny(endstate.WorkloadKinds...) {
		offered.Insert(madeForWorkloads...)
	}
	if u.world.Outages.AnyNodeLost() {
		offered.Insert("Node", "Pod")
	}
	for other, written := range u.written {
		if other != controller {
			offered = offered.Union(written)
		}
	}
	// A workload may be meant for Kubernetes alone, so a controller that is at work need not read it.
	if read.Clone().Delete("Lease").Len() > 0 {
		unread.Delete(endstate.WorkloadKinds...)
	}
	if unread.Len() == 0 || read.Intersection(offered).Len() > 0 {
		return ""
	}
	return fmt.Sprintf("read none of the kinds that the scenario applied (%s), so the scenario proves nothing about it; "+
		"check in its log that its controllers have started", strings.Join(sets.List(unread), ", "))
}
