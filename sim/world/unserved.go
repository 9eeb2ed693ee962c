package world

import (
	"slices"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
)

// UnlessUnserved takes the blame for an unmet goal off the controller, where the goal may have waited for something
// that no stand-in does. A scenario that a search wrote is exempt, since its goals were met without that.
func UnlessUnserved(w *World, err error) error {
	failure := result.FailureOf(err)
	if !failure.Check.IsUnmetGoal() || w.Deadlines.Grace > 0 {
		return err
	}
	for _, c := range w.View.Clusters() {
		for _, u := range c.Unserved() {
			id := ref.Object{Cluster: c.Name, Kind: u.Kind, Namespace: u.Namespace, Name: u.Name}
			if !isAbout(w, failure.Line, id, u) && !mayBeAwaited(w, id, u) {
				continue
			}
			what := w.View.Short(id).String()
			if u.What != "" {
				what = u.What + " of " + what
			}
			return result.Errorf(result.CheckUnmodelled, "nothing on %s acts on %s, and that may be why a goal was missed; have a step do what the cluster would, "+
				"or run this scenario on a more real backend. The goal: %s", w.Config.Backend.Traits().Name, what, failure.Message).At(failure.Line)
		}
	}
	return err
}

// isAbout reports whether the step at a line speaks of an unserved object, or of the kind that it would change.
func isAbout(w *World, line int, id ref.Object, u backend.Unserved) bool {
	return slices.ContainsFunc(w.View.Subjects, func(s view.Subject) bool {
		subject := w.View.Identify(s.Object)
		return s.Line == line && subject.Cluster == id.Cluster && (subject == id || (subject.Kind == id.Kind && subject.Name == "") || subject.Kind == u.Affects)
	})
}

// mayBeAwaited reports whether the run, rather than its installation, made an object, with no fault to blame instead.
func mayBeAwaited(w *World, id ref.Object, u backend.Unserved) bool {
	if w.Ledger.Record(id).Creation == nil {
		id.Kind, id.Name = u.RootKind, u.RootName
	}
	_, installed := w.installed.Load(id)
	return !installed && w.Wire.FaultState().Fired == 0
}
