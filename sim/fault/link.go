package fault

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var linkKinds = []plan.Kind{{
	Topic: outages, Action: ServiceOutage{}, Places: placeServiceOutages, Sentence: `service {target} goes offline( for {for:duration})`,
	Example: `service "vault" goes offline for 1m`, Doc: "Connections are refused.",
}, {
	Topic: outages, Action: ServiceOutage{Silent: true}, Sentence: `service {target} goes silent( for {for:duration})`,
	Example: `service "vault" goes silent`, Doc: "Calls hang until it comes back, or their callers give up.",
}, {
	Topic: outages, Action: ServiceBack{}, Sentence: `service {target} comes back`, Example: `service "vault" comes back`, Doc: "Ends any outage of the service.",
}, {
	Topic: outages, Action: BrokenLink{}, Places: placeCutLinks, Sentence: `the link from {actor} to {target} is cut( for {for:duration})`,
	Example: `the link from "db" to "main" is cut for 1m`, Doc: "One controller's connections to a cluster, service or datastore are reset and refused.",
}, {
	Topic: outages, Action: BrokenLink{Silent: true}, Sentence: `the link from {actor} to {target} is silent( for {for:duration})`,
	Example: `the link from "db" to "vault" is silent`, Doc: "One controller's traffic to it is dropped.",
}, {
	Topic: outages, Action: RestoredLink{}, Sentence: `the link from {actor} to {target} is restored`,
	Example: `the link from "db" to "vault" is restored`, Doc: "Ends any fault in that link.",
}}

// ServiceOutage takes a service away from everyone.
type ServiceOutage struct {
	Target string
	Silent bool
	For    time.Duration
}

// Do implements plan.Action.
func (a ServiceOutage) Do(w *world.World) error {
	if err := w.Targets.Check(world.ServiceTarget, a.Target); err != nil {
		return err
	}
	return w.Outages.Begin(world.Outage{Link: wire.Link{Target: a.Target, State: linkState(a.Silent)}, For: a.For})
}

func placeServiceOutages(s *plan.Survey) {
	for t, place := range targetsOf(s, world.ServiceTarget) {
		placeOutages(s, place, func(silent bool, d time.Duration) plan.Action { return ServiceOutage{t.Name, silent, d} })
	}
}

// ServiceBack ends that.
type ServiceBack struct{ Target string }

// Do implements plan.Action.
func (a ServiceBack) Do(w *world.World) error { return w.Outages.End("", a.Target) }

// BrokenLink keeps one actor from one target.
type BrokenLink struct {
	Actor, Target string
	Silent        bool
	For           time.Duration
}

// Do implements plan.Action.
func (a BrokenLink) Do(w *world.World) error {
	if err := w.Targets.Check(world.AnyTarget, a.Target); err != nil {
		return err
	}
	return w.Outages.Begin(world.Outage{Link: wire.Link{Actor: a.Actor, Target: a.Target, State: linkState(a.Silent)}, For: a.For})
}

func placeCutLinks(s *plan.Survey) {
	for _, p := range s.Writes() {
		s.Add(p.Randomly("link cut", rightAfter(p, BrokenLink{Actor: p.Actor, Target: p.Target, For: plan.Brief})))
		// To all others, a leader that is silent for longer than its lease is one that froze and woke.
		if slices.Contains(s.Leaders, p.Actor) && p.Created {
			s.Add(p.With("leader silent", rightAfter(p, BrokenLink{Actor: p.Actor, Target: p.Target, Silent: true, For: plan.Brief})).Rated(plan.Rare))
		}
	}
}

// RestoredLink ends that.
type RestoredLink struct{ Actor, Target string }

// Do implements plan.Action.
func (a RestoredLink) Do(w *world.World) error { return w.Outages.End(a.Actor, a.Target) }
