package fault

import (
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var delayKinds = []plan.Kind{{
	Topic: inRequests, Action: Delay{}, Places: placeDelays, Sentence: someRequests + ` is/are delayed by {by:duration}`,
	Example: `the next update of Database by "db" is delayed by 10s`, Doc: "The request reaches the server late.",
}, {
	Topic: inRequests, Action: Hang{}, Sentence: someRequests + ` hangs/hang`,
	Example: `the next get of service "vault" by "db" hangs`, Doc: "The request is never answered.",
}}

// Delay holds requests up.
type Delay struct {
	Requests
	By time.Duration
}

// Do implements plan.Action.
func (a Delay) Do(w *world.World) error { return a.arm(w, wire.Rule{Effect: wire.Delay, Delay: a.By}) }

func placeDelays(s *plan.Survey) {
	for _, p := range s.Places {
		s.Add(p.Randomly("delay", Delay{requestAt(p), 5 * time.Second}))
		// An API server ends a request after a minute. Nothing ends a call to any other service.
		if p.Kind == "" {
			s.Add(p.With("hang", Hang{requestAt(p)}))
		} else if p.Created {
			s.Add(p.With("slow", Delay{requestAt(p), time.Minute}).Rated(plan.Rare))
		}
	}
}

// Hang holds requests until their caller gives up.
type Hang struct{ Requests }

// Do implements plan.Action.
func (a Hang) Do(w *world.World) error { return a.arm(w, wire.Rule{Effect: wire.Hang}) }
