package fault

import (
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var concurrentWriteKinds = []plan.Kind{{
	Topic: inRequests, Action: ConcurrentWrite{}, Places: placeConcurrentWrites,
	Sentence: `someone else changes {object:objects} before its {nth} {verb:word}( of {part}) by {actor}`,
	Example:  `someone else changes Database "orders" before its next update by "db"`,
	Doc: `A real write, of an annotation, lands just before that update, patch or delete, and the server answers: with a conflict, ` +
		`if the request names a resourceVersion. "Update of the status", "of the scale" or "of itself" picks among the updates.`,
}}

const itself = "itself"

// ConcurrentWrite has someone else change an object just before a write to it.
type ConcurrentWrite struct {
	Object ref.Object
	Nth    ref.Nth
	// Part is a subresource, or "itself".
	Verb, Part, Actor string
}

// Validate refuses what cannot conflict.
func (a ConcurrentWrite) Validate() error {
	if !slices.Contains([]string{"update", "patch", "delete"}, a.Verb) {
		return fmt.Errorf("a change by someone else can come before an update, a patch or a delete, but not %q; name one of those", a.Verb)
	}
	if !slices.Contains([]string{"", "status", "scale", itself}, a.Part) {
		return fmt.Errorf(`%q is no part of an object that is written alone; write "of the status", "of the scale" or "of itself"`, a.Part)
	}
	return nil
}

// Do implements plan.Action.
func (a ConcurrentWrite) Do(w *world.World) error {
	calls := ref.Calls{Verb: a.Verb, Object: a.Object, Itself: a.Part == itself}
	if !calls.Itself {
		calls.Subresource = a.Part
	}
	return Requests{Nth: a.Nth, Calls: calls, Actor: a.Actor}.arm(w, wire.Rule{Effect: wire.ConcurrentWrite})
}

func placeConcurrentWrites(s *plan.Survey) {
	for _, p := range s.Writes() {
		write := ConcurrentWrite{Object: p.Calls.Object, Nth: p.Nth, Verb: p.Calls.Verb, Part: p.Calls.Subresource, Actor: p.Actor}
		if p.Calls.Itself {
			write.Part = itself
		}
		if p.Conditional {
			conflict := p.With("conflict", write).Rated(plan.Likely)
			conflict.Routine = true
			s.Add(conflict)
		}
	}
}
