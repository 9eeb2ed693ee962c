package steps

import (
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/wire"
)

func rivalStep() definition {
	return definition{
		pattern: `someone else changes {kind}( {string})( in cluster {cluster}) before its {nth} {word}( of( the) {word}) by {actor}`,
		example: `someone else changes Database "orders" before its next update by "db"`,
		doc: `A real write, of an annotation, lands just before that update, patch or delete, and the server answers: with a conflict, ` +
			`if the request names a resourceVersion. "Update of the status", "of the scale" or "of itself" picks among the updates.`,
		check: func(s *scope, a Args) error {
			calls, err := rivalledCalls(a)
			if err != nil {
				return err
			}
			return s.checkObject(calls.object)
		},
		act: func(w *World, a Args) error {
			calls, _ := rivalledCalls(a) // it has been checked
			match, err := w.matchOf(a.Text(6), calls)
			if err == nil {
				w.layer.AddRule(wire.Rule{Match: match, Fault: w.declareFault(), Effect: wire.Rival, Skip: a.Int(3), Count: 1})
			}
			return err
		},
	}
}

func rivalledCalls(a Args) (callsRef, error) {
	calls := callsRef{verb: a.Text(4), object: newObjectRef(a.Text(2), a.Text(0), a.Text(1))}
	if !slices.Contains([]string{"update", "patch", "delete"}, calls.verb) {
		return calls, fmt.Errorf("a change by someone else can come before an update, a patch or a delete, but not %q; name one of those", calls.verb)
	}
	switch part := a.Text(5); part {
	case "itself":
		calls.itself = true
	case "", "status", "scale":
		calls.subresource = part
	default:
		return calls, fmt.Errorf(`%q is no part of an object that is written alone; write "of the status", "of the scale" or "of itself"`, part)
	}
	return calls, nil
}
