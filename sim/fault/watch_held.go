package fault

import (
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var heldWatchKinds = []plan.Kind{{
	Topic: inWatches, Action: HeldWatch{}, Places: placeHolds, Sentence: `{actor} sees no changes to {kind:kinds} for {for:duration}`,
	Example: `"db" sees no changes to Pod for 2m`, Doc: "Its watch events are held, and then all delivered. Its writes still succeed.",
}, {
	Topic: inWatches, Action: HeldWatch{Lose: true}, Sentence: `{actor} sees the changes to {kind:kinds} in the next {for:duration} as one`,
	Example: `"db" sees the changes to Pod in the next 10s as one`, Doc: "Its watch events are lost, and it then lists again.",
}}

// HeldWatch keeps events back for a time, and then delivers or loses them.
type HeldWatch struct {
	Watch
	For  time.Duration
	Lose bool
}

// Do implements plan.Action.
func (a HeldWatch) Do(w *world.World) error {
	match, err := a.match(w)
	if err == nil {
		fault := w.DeclareFault()
		w.Wire.AddHold(wire.Hold{Match: match, Fault: fault, Lose: a.Lose})
		fault.Last(a.For, fault.End)
	}
	return err
}

func placeHolds(s *plan.Survey) {
	for _, p := range watchPhases(s) {
		if p.changes == 0 {
			s.Dropped++
			continue
		}
		s.Add(p.with(p.start, "held", HeldWatch{p.Watch, plan.Lasting, false}))
		lost := p.with(p.start, "changes as one", HeldWatch{p.Watch, plan.Brief, true})
		lost.Family = plan.Unseen
		s.Add(lost)
	}
}
