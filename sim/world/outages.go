package world

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/wire"
)

// Outages are the links that faults have broken.
type Outages struct {
	parts
	deadlines *judge.Deadlines
	all       []*Outage
}

// Outage is a broken link, with whatever really takes its target away.
type Outage struct {
	wire.Link
	// For is 0 if only a step ends it.
	For time.Duration
	// TakeAway and BringBack may be nil.
	TakeAway, BringBack func() error
	// NodeLoss, if set, says where a node was lost. Nobody calls a node, so its link only keeps the time.
	NodeLoss string
}

// Begin makes the current step an outage.
func (os *Outages) Begin(o Outage) error {
	o.Fault = os.declare()
	if slices.ContainsFunc(os.all, func(other *Outage) bool { return other.lasts(o.Actor, o.Target) && other.BringBack != nil }) {
		return nil // it is away already, so this fault never fires
	}
	os.all = append(os.all, &o)
	o.Fault.Last(o.For, func() { os.run.Later(o.finish) })
	os.wire.Break(o.Link)
	if o.NodeLoss != "" {
		o.Fault.Fire(o.NodeLoss)
	}
	if o.TakeAway == nil {
		return nil
	}
	return o.TakeAway()
}

func (o *Outage) lasts(actor, target string) bool {
	return o.Actor == actor && o.Target == target && o.Fault.Lasts()
}

func (o *Outage) finish() error {
	if !o.Fault.Lasts() {
		return nil
	}
	defer o.Fault.End()
	if o.BringBack == nil {
		return nil
	}
	return o.BringBack()
}

// End ends the outages of exactly this actor and target.
func (os *Outages) End(actor, target string) error {
	ended := false
	for _, o := range os.all {
		if o.lasts(actor, target) {
			if err := o.finish(); err != nil {
				return err
			}
			ended = true
		}
	}
	if !ended && !os.deadlines.Lenient() {
		return result.BadInput("%q is not away, so it cannot come back; take it away in an earlier step", target)
	}
	return nil
}

// AnyNodeLost reports whether a node has ever been away.
func (os *Outages) AnyNodeLost() bool {
	return slices.ContainsFunc(os.all, func(o *Outage) bool { return o.NodeLoss != "" })
}

// lastNodeLoss is when the latest node that is still away went, or the zero time.
func (os *Outages) lastNodeLoss() (at time.Time) {
	for _, o := range os.all {
		if away := os.wire.AwayFor(o.Target); o.NodeLoss != "" && away > 0 {
			at = judge.Latest(at, time.Now().Add(-away))
		}
	}
	return at
}
