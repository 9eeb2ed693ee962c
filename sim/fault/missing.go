package fault

import (
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

var missingKinds = []plan.Kind{{
	Topic: byOthers, Action: Missing{}, Places: placeAbsences, Sentence: `{object} goes missing for {for:duration}`,
	Example: `Secret "db-login" goes missing for 2m`, Doc: "A fault. Someone deletes it, and makes it again as it was.",
}, {
	Topic: byTheUser, Action: Late{}, Sentence: `I am {by:duration} late with {object}`,
	Example: `I am 2m late with Secret "db-login"`, Doc: "A fault. The next step that applies the object leaves it out, and it follows that much later.",
}}

// Missing takes away, for a while, an object that others refer to.
type Missing struct {
	Object ref.Object
	For    time.Duration
}

// Do implements plan.Action.
func (a Missing) Do(w *world.World) error {
	c, err := w.View.Cluster(a.Object.Cluster)
	if err != nil {
		return err
	}
	fault := w.DeclareFault()
	w.View.Refresh()
	if old := w.View.Peek(a.Object); old != nil && w.User.DeleteAtOnce(c, old) {
		w.User.ApplyAfter(a.For, fault, c.Name, change.Fresh(old))
		fault.Fire(a.Object.String() + " was deleted")
	}
	return nil
}

// Late has the user apply an object after those that need it.
type Late struct {
	By     time.Duration
	Object ref.Object
}

// Do implements plan.Action.
func (a Late) Do(w *world.World) error {
	w.Mistakes.ArmLate(a.Object, a.By)
	return nil
}

// placeAbsences leaves alone what the user comes back to, who would not find it.
func placeAbsences(s *plan.Survey) {
	for _, d := range s.Dependencies() {
		if slices.ContainsFunc(s.Requests, func(r plan.Request) bool { return r.Role == trace.Scenario && r.Step > d.Step && r.Is(d.Object) }) {
			continue
		}
		add := func(before int, label string, action plan.Action, odds plan.Odds) {
			s.Add(plan.Placed{Action: action, Before: before, Immediate: before > d.Step, Place: d.Object.String(), Label: label, Family: plan.Absence, Odds: odds})
		}
		if d.Step >= s.Starts[0] {
			add(d.Step, "late", Late{plan.Lasting, d.Object}, plan.Likely)
		}
		for _, before := range append(slices.Clone(s.Starts), s.End()) {
			if before > d.Step {
				add(before, "missing", Missing{d.Object, plan.Lasting}, plan.Usual)
			}
		}
	}
}
