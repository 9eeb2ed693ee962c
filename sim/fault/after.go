package fault

import (
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var afterKinds = []plan.Kind{{
	Topic: inRequests, Action: After{}, Sentence: `right after the {nth} {calls} by {actor}, {step}`,
	Example: `right after the next create of Pod by "db", cluster "main" goes offline for 1m`,
	Doc:     "Takes another step once that request has succeeded, to place a fault exactly.",
}}

// afterPatience frees a caller whose deferred step is itself waiting for that caller.
const afterPatience = 5 * time.Second

// After takes a step once a request has succeeded, and before its caller hears so.
type After struct {
	Nth   ref.Nth
	Calls ref.Calls
	Actor string
	Step  plan.Action
}

func rightAfter(p plan.Place, step plan.Action) After { return After{p.Nth, p.Calls, p.Actor, step} }

// Do implements plan.Action.
func (a After) Do(w *world.World) error {
	match, err := w.Targets.Match(a.Actor, a.Calls)
	if err != nil {
		return err
	}
	fault, own := w.DeclareFault(), w.Step
	w.Wire.AddTrigger(wire.Trigger{Match: match, Skip: int(a.Nth), Act: func(trace.Event) {
		taken := make(chan struct{})
		w.Later(func() error {
			defer close(taken)
			interrupted := w.Step
			defer func() { w.Step = interrupted }()
			w.Step = own
			fault.Withdraw()
			return a.Step.Do(w)
		})
		// The request's caller waits, so that the step lands before whatever it does next.
		select {
		case <-taken:
		case <-time.After(afterPatience):
		case <-w.Ctx.Done():
		}
		_ = sched.Sleep(w.Ctx, w.Sched, 0, own.Text) // an error means that the scenario is over
	}})
	return nil
}
