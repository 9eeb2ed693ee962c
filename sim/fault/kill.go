package fault

import (
	"cmp"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var killKinds = []plan.Kind{{
	Topic: inProcesses, Action: Kill{}, Sentence: `{actor} is killed( for {for:duration})`, Example: `"db" is killed`,
	Doc: "It loses its connections first, writes nothing more, and restarts cold, after a second by default.",
}, {
	Topic: inProcesses, Action: KillLeader{}, Sentence: `the leader of {actor} is killed( for {for:duration})`, Example: `the leader of "db" is killed for 5m`,
	Doc: "Kills the replica that last wrote a Lease. It waits up to 1m for there to be one.",
}, {
	Topic: inProcesses, Action: KillAt{When: wire.KillBefore}, Places: placeKills, Sentence: `{actor} is killed before its {nth} {calls}`,
	Example: `"db" is killed before its next delete of StatefulSet "orders"`, Doc: "The request never arrives.",
}, {
	Topic: inProcesses, Action: KillAt{When: wire.KillAfter}, Sentence: `{actor} is killed after its {nth} {calls}`,
	Example: `"db" is killed after its next delete of StatefulSet "orders"`, Doc: "The server acts, and the reply never arrives.",
}}

// Kill kills a process now.
type Kill struct {
	Actor string
	For   time.Duration
}

// Do implements plan.Action.
func (a Kill) Do(w *world.World) error {
	p, err := w.Controllers.Get(a.Actor)
	if err == nil {
		kill(p, w.DeclareFault(), a.For)
	}
	return err
}

func kill(p *process.Process, fault *wire.Fault, down time.Duration) {
	if p == nil || !p.Running() {
		return
	}
	if down > 0 {
		fault.Last(down, fault.End)
	}
	fault.Fire(p.Life().Actor.String() + " was killed")
	p.Kill(cmp.Or(down, process.RestartDelay))
}

// KillLeader kills the replica that last wrote a Lease.
type KillLeader struct {
	Actor string
	For   time.Duration
}

// Do implements plan.Action.
func (a KillLeader) Do(w *world.World) error {
	if _, err := w.Controllers.Get(a.Actor); err != nil {
		return err
	}
	fault := w.DeclareFault()
	_, err := w.Wait(world.StartLimit, func() bool { return a.leader(w) != nil })
	if err == nil {
		kill(a.leader(w), fault, a.For)
	}
	return err
}

func (a KillLeader) leader(w *world.World) (leader *process.Process) {
	var latest time.Duration
	for _, p := range w.Controllers.Replicas(a.Actor) {
		if at := w.Ledger.LeasedAt(p.Name); at > latest && p.Running() {
			leader, latest = p, at
		}
	}
	return leader
}

// KillAt kills a process at one of its requests.
type KillAt struct {
	Actor string
	Nth   ref.Nth
	Calls ref.Calls
	When  wire.Effect
}

// Do implements plan.Action.
func (a KillAt) Do(w *world.World) error {
	return Requests{Nth: a.Nth, Calls: a.Calls, Actor: a.Actor}.arm(w, wire.Rule{Effect: a.When})
}

func placeKills(s *plan.Survey) {
	writes := s.Writes()
	for i, p := range writes {
		if s.Killable(p.Actor) {
			s.Add(p.With("kill after", KillAt{p.Actor, p.Nth, p.Calls, wire.KillAfter}).Rated(plan.Likely))
			if i > 0 && s.Adjacent(writes[i-1], p) {
				s.Dropped++ // it leaves what a kill after that one does
			} else {
				s.Add(p.With("kill before", KillAt{p.Actor, p.Nth, p.Calls, wire.KillBefore}))
			}
		}
		for _, other := range s.Controllers {
			s.Add(p.Randomly("down", rightAfter(p, Kill{other, plan.Brief})))
		}
	}
	for _, actor := range s.Controllers {
		for _, start := range s.Starts {
			s.Add(plan.Placed{
				Action: Kill{actor, plan.Brief}, Before: start, Immediate: true, Place: ref.Quote(actor), Label: "down meanwhile", Family: plan.Unseen, Odds: plan.Likely,
			})
		}
		s.Add(plan.Placed{Action: Kill{Actor: actor}, Before: s.End(), Immediate: true, Place: ref.Quote(actor), Label: "kill at rest"})
	}
	for _, p := range writes {
		if slices.Contains(s.Leaders, p.Actor) && p.Created {
			s.Add(p.With("leader killed", rightAfter(p, Kill{p.Actor, plan.Lasting})).Rated(plan.Rare))
		}
	}
}
