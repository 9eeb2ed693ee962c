// Package fault holds the kinds of fault, one to a file: its sentence, what it does, and where a search should try it.
//
// It is internal to Righting: its exports are no promise.
package fault

import (
	"cmp"
	"slices"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// The topics of the manual.
const (
	inRequests  = "Faults in requests"
	inProcesses = "Faults in processes"
	inWatches   = "Faults in watches"
	byTheUser   = "What the user does"
	byOthers    = "What others do"
)

// Kinds lists them. Of the faults at one place, a search prefers the earlier.
var Kinds = asFaults(slices.Concat(
	passing(errorKinds, concurrentWriteKinds, lostReplyKinds, delayKinds),
	childDeletionKinds,
	afterKinds,
	passing(killKinds, stopKinds, endedWatchKinds, heldWatchKinds, staleRestartKinds, discoveryKinds, slowToGoKinds),
	othersEditKinds,
	missingKinds,
	machineKinds,
	linkKinds,
	datastoreKinds,
	passwordKinds,
	podKinds,
	mishapKinds,
	claimKinds,
	drainKinds,
	mistakeKinds,
	detourKinds,
	keptKinds,
))

func asFaults(kinds []plan.Kind) []plan.Kind {
	for i := range kinds {
		kinds[i].Role = plan.Fault
	}
	return kinds
}

func passing(groups ...[]plan.Kind) []plan.Kind {
	kinds := slices.Concat(groups...)
	for i := range kinds {
		kinds[i].Passing = true
	}
	return kinds
}

// someRequests is the part of a sentence that fills Requests.
const someRequests = `the {nth}( {count:int}) {calls} by {actor}`

// Requests picks some of an actor's requests.
type Requests struct {
	Nth ref.Nth
	// Count is nil for one.
	Count *int
	Calls ref.Calls
	Actor string
}

func requestAt(p plan.Place) Requests { return Requests{Nth: p.Nth, Calls: p.Calls, Actor: p.Actor} }

// arm makes the current step a fault that these requests meet.
func (r Requests) arm(w *world.World, rule wire.Rule) (err error) {
	if rule.Match, err = w.Targets.Match(r.Actor, r.Calls); err == nil {
		rule.Fault, rule.Skip, rule.Count = w.DeclareFault(), int(r.Nth), *cmp.Or(r.Count, new(1))
		w.Wire.AddRule(rule)
	}
	return err
}
