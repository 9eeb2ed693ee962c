package core

import (
	"time"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
)

const writeRateSentence = `{actor} writes at most {count:int} time/times in any {span:duration}`

var writeRateKinds = []plan.Kind{{
	Topic: "Recovery and its checks", Role: plan.Assertion, Action: writeRate{},
	Sentence: writeRateSentence, Example: `"db" writes at most 20 times in any 1m`,
	Doc: "Bounds the write rate for the whole scenario, before this step and after it. Refused writes count; Events and Leases do not.",
}}

// writeRate is an action for the whole scenario, and a statement within a time frame.
type writeRate struct {
	Actor string
	Count int
	Span  time.Duration
}

func (a writeRate) Do(w *world.World) error {
	w.Judge.Invariants.Always(w.Step.Text, claim.WritesAtMost(w.Ledger, a.Actor, a.Count, a.Span, 0))
	return checkActor(w, a.Actor)
}

func (a writeRate) Claim(w *world.World) (claim.Claim, error) {
	return claim.WritesAtMost(w.Ledger, a.Actor, a.Count, a.Span, w.Trace.Now()), checkActor(w, a.Actor)
}
