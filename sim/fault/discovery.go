package fault

import (
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
)

var discoveryKinds = []plan.Kind{{
	Topic: inProcesses, Action: PartialDiscovery{}, Places: placePartialDiscovery,
	Sentence: `{actor} is restarted while an unrelated API is down for {for:duration}`,
	Example:  `"db" is restarted while an unrelated API is down for 1h`,
	Doc:      "It is killed, and its discovery then lists a group that does not answer, as when a metrics server is broken.",
}}

// PartialDiscovery restarts a controller into a cluster with a broken APIService.
type PartialDiscovery struct {
	Actor string
	For   time.Duration
}

// Do implements plan.Action.
func (a PartialDiscovery) Do(w *world.World) error {
	p, err := w.Controllers.Get(a.Actor)
	if err != nil {
		return err
	}
	fault := w.DeclareFault()
	w.Wire.BreakDiscovery(a.Actor, fault)
	fault.Last(a.For, fault.End)
	p.Kill(process.RestartDelay)
	return nil
}

func placePartialDiscovery(s *plan.Survey) {
	for _, actor := range s.Controllers {
		s.Add(plan.Placed{
			Action: PartialDiscovery{actor, plan.Lasting}, Before: s.Starts[0], Immediate: true, Place: ref.Quote(actor), Label: "partial discovery", Odds: plan.Rare,
		})
	}
}
