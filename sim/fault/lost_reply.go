package fault

import (
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var lostReplyKinds = []plan.Kind{{
	Topic: inRequests, Action: LostReply{}, Places: placeLostReplies,
	Sentence: `the reply/replies to ` + someRequests + ` is/are lost`,
	Example:  `the reply to the next create of Pod by "db" is lost`,
	Doc:      "The server acts, and the caller gets a network error.",
}}

// LostReply lets requests reach the server, and keeps its answers from their caller.
type LostReply struct{ Requests }

// Do implements plan.Action.
func (a LostReply) Do(w *world.World) error { return a.arm(w, wire.Rule{Effect: wire.LoseReply}) }

func placeLostReplies(s *plan.Survey) {
	for _, p := range s.Writes() {
		s.Add(p.With("lost reply", LostReply{requestAt(p)}))
	}
}
