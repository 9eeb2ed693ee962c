package fault

import (
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
)

var endedWatchKinds = []plan.Kind{{
	Topic: inWatches, Action: EndedWatch{}, Sentence: `the watch of {actor} on {kind:kinds} is cut`,
	Example: `the watch of "db" on Pod is cut`, Doc: "The connection is reset.",
}, {
	Topic: inWatches, Action: EndedWatch{Expires: true}, Places: placeExpiries, Sentence: `the watch of {actor} on {kind:kinds} expires`,
	Example: `the watch of "db" on Pod expires`, Doc: "The watch ends with 410 Gone.",
}}

// EndedWatch ends the watches that are open.
type EndedWatch struct {
	Watch
	Expires bool
}

// Do implements plan.Action.
func (a EndedWatch) Do(w *world.World) error {
	match, err := a.match(w)
	if err == nil {
		w.Wire.EndWatches(match, a.Expires, w.DeclareFault())
	}
	return err
}

func placeExpiries(s *plan.Survey) {
	for _, p := range watchPhases(s) {
		s.Add(p.with(p.start+1, "expired", EndedWatch{p.Watch, true}))
	}
}
